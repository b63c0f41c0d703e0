//! What the client remembers of its player: the record, and the menu's choices.

use std::{fmt::Write, fs};

use serde_json::{Value, json};

use crate::support::{Person, Program, Server, X_WINS, play};

const FIXTURES: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/fixtures/v2");
/// Loses to `perfect` with seed 1, and leaves.
const LOSS: &str = "2\n4\n6\n8\n1\n3\n7\n9\nn\n";

fn record(person: &Person) -> Value {
    serde_json::from_str(&person.run(&["record", "--json"]).wait().out.concat()).unwrap()
}

/// `WINS-DRAWS-LOSSES` against the latest opponent.
fn latest(person: &Person) -> String {
    let row = &record(person)[0];
    format!("{}-{}-{}", row["wins"], row["draws"], row["losses"])
}

/// Flor hosts a match of one round, and wins it. Returns the last `All time` line that each saw.
fn host_and_win(flor: &Person, karla: &Person) -> [Option<String>; 2] {
    let mut host = flor.play(&["host", "--listen", "127.0.0.1:0"]);
    let address = Server::address_of(&mut host);
    host.expect(&["Waiting for an opponent."]);
    // An earlier host with another key may have had this port.
    let _ = fs::remove_file(karla.dir().join("servers.txt"));
    let mut friend = karla.join(&address);
    play(&mut host, &mut friend, X_WINS);
    [friend.finish(), host.finish()]
        .map(|exit| exit.out.into_iter().rfind(|line| line.starts_with("All time")))
}

/// Does what a client does that is suspended in the middle of a write.
fn hold_lock(person: &Person) -> fs::File {
    let lock = fs::File::create(person.dir().join("client.lock")).unwrap();
    lock.lock().unwrap();
    lock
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
        (
            exit.code,
            exit.count("Your record cannot be saved for now. Check record.txt and its folder.")
        ),
        (Some(0), 1)
    );
    flor.run(&["record"]).wait().fails_with(&["record.txt", "line 2"]);
    assert_eq!(fs::read_to_string(flor.dir().join("record.txt")).unwrap(), damaged);
}

/// The limit on a file's size stands in for a full disk, since it can be lifted from outside.
#[cfg(target_os = "linux")]
#[test]
fn rounds_played_on_a_full_disk_are_recorded_once_it_has_room() {
    use rustix::process::{Pid, Resource, Rlimit, prlimit};

    let flor = Person::new("Flor");
    let mut game = flor.play(&["computer", "--level", "perfect"]);
    let pid = Pid::from_raw(game.id() as i32);
    for round in 1..=8 {
        let limit = (3..=5).contains(&round).then_some(0);
        prlimit(pid, Resource::Fsize, Rlimit { current: limit, maximum: None }).unwrap();
        // What is left of the squares is no answer to `Play again?`.
        game.feed("1\n2\n3\n4\n5\n6\n7\n8\n9\n").out.containing("Score: ");
        game.feed(if round < 8 { "y\n" } else { "n\n" });
    }
    let exit = game.finish();
    assert_eq!((exit.code, exit.count("Rounds played: 8"), &*exit.err), (Some(0), 1, ""));
    assert_eq!(exit.out.iter().filter(|line| line.contains("cannot be saved")).count(), 1);
    let row = &record(&flor)[0];
    assert_eq!(row["draws"].as_u64().unwrap() + row["losses"].as_u64().unwrap(), 8);
}

#[test]
fn the_first_format_opens_as_written_and_as_editors_save_it() {
    let edits: [fn(String) -> String; 3] = [
        |text| text,
        |text| text.replace(" at ", "\u{A0}at\u{A0}"),
        |text| format!("\u{FEFF}{}", text.replace('\n', " \r\n\r\n")),
    ];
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
        flor.run(&[]).feed("4\n\n\n").expect(&["Round 1: Ana [X] vs Bo [O]"]);
        flor.run(&[]).feed("3\n\n").out.containing("Enter for hard");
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
    flor.run(&[]).feed("4\nhelp\nAna\nBo\n").finish();
    flor.run(&[]).feed("3\nFlor\nhard\n").finish();
    flor.run(&[]).feed("4\n\n\n").expect(&["Round 1: Ana [X] vs Bo [O]"]);
    flor.run(&[]).feed("3\n\n").out.containing("Enter for hard");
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
fn the_menu_has_the_record_and_opens_on_the_last_entry() -> anyhow::Result<()> {
    let flor = Person::new("Flor");
    against_perfect(&flor).feed(LOSS).finish();
    let mut menu = flor.at_terminal(&[]);
    menu.press("6")?;
    menu.wait_for("Computer (perfect)")?;
    flor.at_terminal(&[]).wait_for("› 6")
}

#[test]
fn a_restored_backup_a_lost_key_and_a_lost_store_change_neither_players_record() {
    let flor = Person::new("Flor");
    let karla = Person::new("Karla");
    let [store, backup, key] =
        ["scores.db", "backup", "server.key"].map(|name| flor.dir().join(name));
    let restore = || assert!(fs::copy(&backup, &store).is_ok());
    let lose_key = || fs::remove_file(&key).unwrap();
    let lose_store = || fs::remove_file(&store).unwrap();
    let mishaps: [&[&dyn Fn()]; 8] = [
        &[],
        &[],
        &[&lose_key],
        &[&restore],
        &[],
        &[&restore, &lose_key],
        &[&lose_store],
        &[&restore],
    ];

    host_and_win(&flor, &karla);
    fs::copy(&store, &backup).unwrap();
    for (mishap, wins) in mishaps.into_iter().zip(2..) {
        mishap.iter().for_each(|happen| happen());
        let line = Some(format!("All time: Flor {wins}, Karla 0, draws 0"));
        assert_eq!(host_and_win(&flor, &karla), [line.clone(), line]);
        assert_eq!([latest(&flor), latest(&karla)], [format!("{wins}-0-0"), format!("0-0-{wins}")]);
    }
}

#[test]
fn a_round_lost_while_away_is_counted_at_the_next_meeting() {
    let server = Server::start(&["--grace", "0"]);
    let (mut flor, mut karla) = server.pair();
    play(&mut flor, &mut karla, "14");
    karla.kill();
    flor.expect(&["Flor wins: Karla left."]).finish();
    assert_eq!(record(&server.karla), json!([]));
    for _ in 0..2 {
        let (mut flor, mut karla) = server.pair();
        for exit in [flor.finish(), karla.finish()] {
            assert_eq!(exit.count("All time: Flor 1, Karla 0, draws 0"), 1);
        }
        assert_eq!([latest(&server.flor), latest(&server.karla)], ["1-0-0", "0-0-1"]);
    }
}

#[test]
fn a_seat_that_is_taken_back_twice_counts_its_round_once() {
    let server = Server::start(&[]);
    let (mut flor, mut karla) = server.pair();
    play(&mut flor, &mut karla, X_WINS);
    for _ in 0..2 {
        karla.kill();
        flor.expect(&["Karla lost the connection."]);
        karla = server.karla.join(&server.address);
        karla.expect(&["Play again? (y/n)"]);
    }
    let exit = karla.finish();
    assert!(!exit.out.iter().any(|line| line.starts_with("All time")), "{:#?}", exit.out);
    assert_eq!(latest(&server.karla), "0-0-1");
}

#[test]
fn play_goes_on_while_another_client_holds_the_lock_and_every_file_catches_up() {
    let server = Server::start(&[]);
    let lock = hold_lock(&server.karla);
    let (mut flor, mut karla) = server.pair();
    play(&mut flor, &mut karla, X_WINS);
    karla.expect(&["Play again? (y/n)"]);
    drop(lock);
    assert_eq!(karla.finish().err, "");
    assert_eq!(latest(&server.karla), "0-0-1");
    for name in ["servers.txt", "settings.txt"] {
        let text = fs::read_to_string(server.karla.dir().join(name)).unwrap();
        assert!(text.contains(&server.address), "{text}");
    }
}

#[cfg(unix)]
#[test]
fn a_signal_ends_a_client_that_never_gets_the_lock_and_it_says_what_is_not_saved() {
    let flor = Person::new("Flor");
    let _lock = hold_lock(&flor);
    let mut game = against_perfect(&flor);
    game.feed(LOSS.replace('n', "")).expect(&["Play again? (y/n)"]);
    game.signal(rustix::process::Signal::TERM);
    let exit = game.wait();
    assert_eq!((exit.code, exit.count("Rounds played: 1")), (Some(0), 1));
    assert!(exit.err.contains("record.txt are not saved"), "{}", exit.err);
}

#[test]
fn the_first_format_is_upgraded_whole_by_its_first_change() {
    let flor = Person::new("Flor");
    let path = flor.dir().join("record.txt");
    let old = fs::read_to_string(format!("{FIXTURES}/record.txt")).unwrap() + "# Mine\n";
    fs::write(&path, &old).unwrap();
    against_perfect(&flor).feed(LOSS).finish();
    let expected = old.replace("format = 1", "format = 2").replace("perfect = 0-0-1\n", "");
    assert_eq!(fs::read_to_string(path).unwrap(), expected + "perfect = 0-0-2\n");
}

#[test]
fn a_record_of_the_first_format_is_not_counted_again_by_its_server() {
    let flor = Person::new("Flor");
    let karla = Person::new("Karla");
    host_and_win(&flor, &karla);
    let path = karla.dir().join("record.txt");
    let text = fs::read_to_string(&path).unwrap();
    let score = text.lines().find(|line| line.ends_with("= 0-0-1 Flor")).unwrap();
    fs::write(&path, format!("format = 1\n{score}\n")).unwrap();
    host_and_win(&flor, &karla);
    assert_eq!(latest(&karla), "0-0-2");
}

#[test]
fn the_second_format_opens_whole() {
    let flor = Person::new("Flor");
    fs::copy(format!("{FIXTURES}/../v3/record.txt"), flor.dir().join("record.txt")).unwrap();
    flor.run(&["record", "--screen-reader"]).wait().ends_with(&[
        "Against Guests: won 1, drawn 0, lost 0.",
        "Against Computer (perfect): won 0, drawn 0, lost 1.",
        "Against Karla: won 3, drawn 0, lost 0.",
    ]);
}

#[test]
fn a_record_of_100_000_opponents_opens_and_grows() {
    let flor = Person::new("Flor");
    let mut text = String::from("format = 1\n");
    for key in 0..100_000 {
        writeln!(text, "{key:f>64} at {key:e>64} = 1-0-0 P{key}").unwrap();
    }
    fs::write(flor.dir().join("record.txt"), text).unwrap();
    assert_eq!(against_perfect(&flor).feed(LOSS).finish().err, "");
    let rows = record(&flor);
    assert_eq!(rows[0]["opponent"], "Computer (perfect)");
    assert_eq!(rows.as_array().unwrap().len(), 100_001);
}

#[cfg(unix)]
#[test]
fn a_choice_that_is_plain_is_honoured_and_any_other_is_named() -> anyhow::Result<()> {
    let cases: [(&[u8], Option<&str>); 8] = [
        (b"level hard\nscreen reader = true\n", None),
        (b"screen reader = \"on\"\n", None),
        (b"Screen-Reader: Yes\r\n", None),
        (b"screenreader = on\n", None),
        (b"screen reader = on # s\xed\n", Some("line 1: it is not valid UTF-8")),
        (b"player 1 = Jos\xe9\nscreen reader = on\n", Some("line 1: it is not valid UTF-8")),
        (b"junk\nscreen reader on\n", Some("line 1: expected KEY = VALUE")),
        (
            b"screen reader = on # please\nlevel = hrad\n",
            Some("line 2: expected easy, medium, hard"),
        ),
    ];
    for (text, mistake) in cases {
        let flor = Person::new("Flor");
        fs::write(flor.dir().join("choices.txt"), text)?;
        let mut terminal = flor.at_terminal(&["computer", "--name", "Flor"]);
        terminal.press("5\r")?;
        terminal.wait_for("That is 5, centre.")?;
        let written = String::from_utf8_lossy(&terminal.written);
        match mistake {
            Some(mistake) => {
                assert!(written.contains(&format!("choices.txt, {mistake}")), "{written}");
            }
            None => assert!(!written.contains("warning"), "{written}"),
        }
    }
    Ok(())
}

#[cfg(unix)]
#[test]
fn the_full_screen_names_every_bad_choice_and_new_choices_are_saved_beside_them()
-> anyhow::Result<()> {
    let flor = Person::new("Flor");
    let (path, text) = (flor.dir().join("choices.txt"), "screen reader =\nlevel = hard\njunk\n");
    fs::write(&path, text)?;
    let mut terminal = flor.at_terminal(&[]);
    terminal.wait_for("Esc: close")?;
    let screen = terminal.screen().contents().replace(['│', '|'], "");
    let words = Vec::from_iter(screen.split_whitespace()).join(" ");
    let note =
        "line 1: expected on or off; line 3: expected KEY = VALUE. The other lines still count.";
    assert!(words.contains(note), "{screen}");
    terminal.press("\r3")?;
    terminal.wait_for("[hard]")?;
    terminal.press("\x03")?;
    terminal.wait_for_exit()?;
    assert_eq!(fs::read_to_string(path)?, format!("{text}menu = Play the computer\n"));
    Ok(())
}
