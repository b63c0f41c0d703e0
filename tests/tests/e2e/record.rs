//! What the client remembers of its player: the record, and the menu's choices.

use std::fs;

use serde_json::{Value, json};

use crate::support::{Person, Program, Server, X_WINS, play};

const FIXTURES: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/fixtures/v2");
/// Loses to `perfect` with seed 1, and leaves.
const LOSS: &str = "2\n4\n6\n8\n1\n3\n7\n9\nn\n";

fn record(person: &Person) -> Value {
    serde_json::from_str(&person.run(&["record", "--json"]).wait().out.concat()).unwrap()
}

fn against_perfect(person: &Person) -> Program {
    person.play(&["computer", "--level", "perfect", "--seed", "1"])
}

#[test]
fn friends_who_take_turns_hosting_see_one_score_and_a_host_keeps_a_leaderboard() {
    let (flor, karla) = (Person::new("Flor"), Person::new("Karla"));
    let all_time = ["", "All time: Karla 1, Flor 1, draws 0", "All time: Flor 2, Karla 1, draws 0"];
    for ((host, friend), line) in
        [(&flor, &karla), (&karla, &flor), (&flor, &karla)].into_iter().zip(all_time)
    {
        let mut host = host.play(&["host", "--listen", "127.0.0.1:0"]);
        let address = Server::address_of(&mut host);
        host.expect(&["Waiting for an opponent."]);
        let mut friend = friend.join(&address);
        play(&mut host, &mut friend, X_WINS);
        for exit in [friend.finish(), host.finish()] {
            assert!(line.is_empty() || exit.count(line) == 1, "{:#?}", exit.out);
        }
    }
    assert_eq!(record(&flor), json!([{"opponent": "Karla", "wins": 2, "draws": 0, "losses": 1}]));
    assert_eq!(record(&karla), json!([{"opponent": "Flor", "wins": 1, "draws": 0, "losses": 2}]));
    let dir = tictactoe_protocol::files::DataDir::new(Some(flor.dir().into()));
    let rows = tictactoe_server::stored_leaderboard(
        &dir,
        20,
        tictactoe_protocol::tls::Fingerprint([0; 32]),
    );
    assert_eq!(rows.unwrap().unwrap().iter().map(|row| row.wins).collect::<Vec<_>>(), [2, 0]);
}

#[test]
fn clients_that_share_a_folder_lose_no_result_and_help_keeps_a_round_out() {
    let flor = Person::new("Flor");
    let mut games: Vec<_> = (0..8).map(|_| against_perfect(&flor)).collect();
    for game in &mut games {
        game.feed(LOSS);
    }
    games.iter_mut().for_each(|game| assert_eq!(game.finish().count("Computer wins."), 1));
    for help in ["hint\n", "2\nundo\n"] {
        assert_eq!(
            against_perfect(&flor).feed(help).feed(LOSS).finish().count("Rounds played: 1"),
            1
        );
    }
    assert_eq!(
        record(&flor),
        json!([{"opponent": "Computer (perfect)", "wins": 0, "draws": 0, "losses": 8}])
    );
}

#[test]
fn a_damaged_record_stops_no_game_and_is_kept() {
    let (flor, damaged) = (Person::new("Flor"), "format = 1\nperfect = lots\n");
    fs::write(flor.dir().join("record.txt"), damaged).unwrap();
    let exit = against_perfect(&flor).feed(LOSS).finish();
    assert_eq!(
        (exit.code, exit.count("Your record cannot be kept. Check record.txt and its folder.")),
        (Some(0), 1)
    );
    flor.run(&["record"]).wait().fails_with(&["record.txt", "line 2"]);
    assert_eq!(fs::read_to_string(flor.dir().join("record.txt")).unwrap(), damaged);
}

#[test]
fn the_first_format_opens_as_written_and_as_editors_save_it() {
    let edits: [fn(String) -> String; 2] =
        [|text| text, |text| format!("\u{FEFF}{}", text.replace('\n', " \r\n\r\n"))];
    for edit in edits {
        let flor = Person::new("Flor");
        for name in ["record.txt", "choices.txt"] {
            fs::write(
                flor.dir().join(name),
                edit(fs::read_to_string(format!("{FIXTURES}/{name}")).unwrap()),
            )
            .unwrap();
        }
        flor.run(&["record", "--screen-reader"]).wait().ends_with(&[
            "Against Guests: won 2, drawn 1, lost 0.",
            "Against Computer (perfect): won 0, drawn 0, lost 1.",
            "Against Karla: won 1, drawn 0, lost 0.",
        ]);
        flor.run(&[]).feed("3\n\n\n").expect(&["Round 1: Ana [X] vs Bo [O]"]);
        flor.run(&[]).feed("4\n\n").out.containing("Enter for hard");
    }
}

#[test]
#[cfg_attr(windows, ignore = "needs a Unix pseudo-terminal")]
fn the_menu_opens_on_the_stored_entry_with_or_without_a_comment() -> anyhow::Result<()> {
    let stored = fs::read_to_string(format!("{FIXTURES}/choices.txt"))?;
    for text in [stored.replace("computer", "computer # my usual"), stored] {
        let flor = Person::new("Flor");
        fs::write(flor.dir().join("choices.txt"), text)?;
        let mut menu = flor.at_terminal(&[]);
        menu.press("\r")?;
        menu.wait_for("[hard]")?;
    }
    Ok(())
}

#[test]
fn the_menu_offers_the_last_names_and_level() {
    let flor = Person::new("Flor");
    flor.run(&[]).feed("3\nhelp\nAna\nBo\n").finish();
    flor.run(&[]).feed("4\nFlor\nhard\n").finish();
    flor.run(&[]).feed("3\n\n\n").expect(&["Round 1: Ana [X] vs Bo [O]"]);
    flor.run(&[]).feed("4\n\n").out.containing("Enter for hard");
}

#[test]
fn offline_play_starts_though_the_settings_cannot_be_read() {
    let flor = Person::new("Flor");
    fs::create_dir(flor.dir().join("settings.txt")).unwrap();
    let exit = flor.run(&["computer"]).finish();
    assert_eq!((exit.code, exit.count("Rounds played: 0")), (Some(0), 1));
    assert!(exit.err.starts_with("warning:") && exit.err.contains("settings.txt"), "{}", exit.err);
}

#[cfg(unix)]
#[test]
fn the_card_has_the_all_time_score_and_the_menu_opens_on_the_last_entry() -> anyhow::Result<()> {
    let flor = Person::new("Flor");
    against_perfect(&flor).feed(LOSS).finish();
    let mut screen =
        flor.at_terminal(&["computer", "--level", "perfect", "--seed", "1", "--name", "Flor"]);
    screen.press(&LOSS.replace('\n', ""))?;
    screen.wait_for("Computer  O   1         2")?;
    let mut menu = flor.at_terminal(&[]);
    menu.press("8")?;
    menu.wait_for("Computer (perfect)")?;
    flor.at_terminal(&[]).wait_for("› 8")
}

#[cfg(unix)]
#[test]
fn a_mistake_in_another_choice_does_not_turn_the_screen_reader_off() -> anyhow::Result<()> {
    let flor = Person::new("Flor");
    fs::write(flor.dir().join("choices.txt"), "level = hrad\nscreen reader = on # please\n")?;
    let mut terminal = flor.at_terminal(&["computer", "--name", "Flor"]);
    terminal.press("5\r")?;
    terminal.wait_for("That is 5, centre.")
}
