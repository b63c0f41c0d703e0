//! Tournaments, between real programs.

use std::{fs, time::Duration};

use anyhow::Result;
use tictactoe_tests::{ssh::Session, terminal::Terminal};

use crate::support::{
    Person, Program, Proxy, Server, X_WINS, play,
    ssh::{log_in, run},
};

const IS_IN: &str = "You are in the tournament.";
const DRAW: &str = "123546879";

struct Tournament {
    teacher: Person,
    organiser: Program,
    address: String,
}

impl Tournament {
    fn start(flags: &[&str]) -> Self {
        Self::held_by(Person::new("Teacher"), flags)
    }

    fn held_by(teacher: Person, flags: &[&str]) -> Self {
        let mut organiser =
            teacher.run(&[&["tournament", "--listen", "127.0.0.1:0"], flags].concat());
        Self { address: Server::address_of(&mut organiser), organiser, teacher }
    }

    fn enter(&mut self, name: &str) -> (Person, Program) {
        let person = Person::new(name);
        let mut program = person.join(&self.address);
        program.expect(&[IS_IN]);
        self.organiser.expect(&[&format!("{name} entered.")]);
        (person, program)
    }

    /// Starts the clock with these two, and lets the first win a round.
    fn after_one_round(&mut self, names: [&str; 2]) -> [(Person, Program); 2] {
        let [mut first, mut second] = names.map(|name| self.enter(name));
        self.organiser.feed("start\n").expect(&["Tournament started."]);
        play(&mut first.1, &mut second.1, X_WINS);
        [first, second]
    }

    fn file(&self, name: &str) -> String {
        fs::read_to_string(self.teacher.dir().join(name)).unwrap_or_default()
    }

    async fn at_terminal(&self, command: &str) -> Result<Session> {
        let mut guest =
            log_in(&self.address, "pupil", None).await?.run_at_terminal(command).await?;
        guest.wait_for("Waiting for the organiser").await?;
        Ok(guest)
    }

    async fn guest(&self, address: &str, command: &str) -> Result<Session> {
        log_in(address, "pupil", None).await?.run(command).await
    }
}

#[test]
fn a_match_has_two_rounds_and_everyone_gets_the_same_standings() {
    let mut tournament = Tournament::start(&[]);
    tournament.organiser.feed("start\n").out.containing("nobody is here yet");
    let [(_flor, mut flor), (_karla, mut karla)] = tournament.after_one_round(["Flor", "Karla"]);
    tournament.organiser.feed("end\n").expect(&["The last matches are being played."]);
    Person::new("Late")
        .join(&tournament.address)
        .wait()
        .fails_with(&["entry to the tournament is closed"]);
    play(&mut karla, &mut flor, DRAW);

    for program in [&mut flor, &mut karla, &mut tournament.organiser] {
        let exit = program.wait();
        exit.ends_with(&["Tournament over.", "1. Flor: 4 points", "2. Karla: 1 point"]);
        assert_eq!((exit.count("Tournament started."), exit.count("Play again? (y/n)")), (1, 0));
    }
    assert_eq!(tournament.file("tournament.txt"), "1. Flor: 4 points\n2. Karla: 1 point\n");
    let mut host = tournament.teacher.play(&["host", "--listen", "127.0.0.1:0"]);
    let scores =
        tournament.teacher.run(&["scores", "--json", &Server::address_of(&mut host)]).wait();
    assert_eq!(scores.out, ["[]"]);
}

#[test]
fn a_crash_loses_no_result_and_no_later_tournament_overwrites_any() {
    let mut teacher = Person::new("Teacher");
    let classes = [["Flor", "Karla"], ["Ana", "Sam"], ["Jo", "Bo"]];
    for names in classes {
        let mut tournament = Tournament::held_by(teacher, &[]);
        let _entrants = tournament.after_one_round(names);
        tournament.organiser.kill();
        teacher = tournament.teacher;
    }
    let files = ["tournament-1.txt", "tournament-previous.txt", "tournament.txt"];
    for (file, [winner, loser]) in files.into_iter().zip(classes) {
        let standings = fs::read_to_string(teacher.dir().join(file)).unwrap();
        assert_eq!(standings, format!("1. {winner}: 3 points\n2. {loser}: 0 points\n"));
    }
}

#[test]
fn a_tournament_resumes_from_its_file_and_the_places_are_claimed_by_name() {
    let resume = ["tournament", "--listen", "127.0.0.1:0", "--resume"];
    let teacher = Person::new("Teacher");
    teacher.run(&resume).wait().fails_with(&["tournament.txt", "no points to resume from"]);
    let file = teacher.dir().join("tournament.txt");
    for (text, problem) in [
        (&b"1. Flor: 0 points\n"[..], "tournament-previous.txt"),
        (b"1. Flor: 7 points\nKarla has 4\n", "line 2"),
        (b"1. Flor: 7 points\n2. Jos\xE9: 4 points\n", "line 2"),
    ] {
        fs::write(&file, text).unwrap();
        teacher.run(&resume).wait().fails_with(&["tournament.txt", problem]);
    }

    fs::write(&file, include_str!("../../fixtures/tournament/tournament.txt")).unwrap();
    let mut tournament = Tournament::held_by(teacher, &["--resume"]);
    let people = ["josé", "Flor"].map(Person::new);
    let [mut jose, mut flor] = people.each_ref().map(|person| person.join(&tournament.address));
    jose.expect(&[IS_IN]);
    flor.expect(&[IS_IN]);
    tournament
        .organiser
        .expect(&["The place of José, with 1 point, has been claimed."])
        .feed("start\n");
    flor.expect(&["Tournament started."]);
    tournament.organiser.feed("remove flor\n").expect(&["Removed Flor, with 7 points."]);
    tournament.organiser.feed("restore flor\nremove josé\nrestore josé\nend\n");

    let rows =
        ["1. Flor: 7 points", "2. José: 1 point", "2. Dr. No: 1: 1 point", "4. 李明: 0 points"];
    let saved = format!("The standings are saved in {}", file.display());
    tournament.organiser.wait().ends_with(&[&[&saved, "Tournament over."], &rows[..]].concat());
    assert_eq!(tournament.file("tournament.txt"), rows.join("\n") + "\n");
    assert_eq!(tournament.file("tournament-previous.txt"), "");
}

#[test]
fn a_failed_write_is_tried_again_and_one_that_fails_at_the_end_is_an_error() {
    for is_mended in [true, false] {
        let mut tournament = Tournament::start(&[]);
        let [(_flor, mut flor), (_karla, mut karla)] =
            tournament.after_one_round(["Flor", "Karla"]);
        // No file can take a folder's place.
        let file = tournament.teacher.dir().join("tournament.txt");
        fs::remove_file(&file).unwrap();
        fs::create_dir(&file).unwrap();
        play(&mut karla, &mut flor, X_WINS);
        tournament.organiser.out.containing("The standings cannot be saved");
        if is_mended {
            fs::remove_dir(&file).unwrap();
        }
        let exit = tournament.organiser.feed("end\nend\n").wait();
        assert_eq!(exit.count("1. Karla: 3 points"), 1);
        if is_mended {
            assert_eq!(exit.code, Some(0));
            assert_eq!(
                tournament.file("tournament.txt"),
                "1. Flor: 3 points\n1. Karla: 3 points\n"
            );
        } else {
            exit.fails_with(&["the standings are not saved"]);
        }
    }
}

#[test]
fn whoever_quits_before_moving_loses_the_round_and_the_marks_always_swap() {
    let mut tournament = Tournament::start(&["--first-move", "fixed"]);
    let [(_flor, mut flor), (_karla, mut karla)] = tournament.after_one_round(["Flor", "Karla"]);
    karla.expect(&["Karla [X], choose a square (1-9):"]);
    karla.feed("q\n").wait();
    flor.expect(&["Flor wins: Karla left."]);
    tournament
        .organiser
        .feed("end\n")
        .wait()
        .ends_with(&["1. Flor: 6 points", "2. Karla: 0 points"]);
}

#[test]
#[cfg_attr(windows, ignore = "needs a Unix pseudo-terminal")]
fn a_guest_is_asked_before_taking_an_absent_namesakes_place_and_another_name_is_for_once() {
    run(async {
        let mut tournament = Tournament::start(&[]);
        let alex = tournament.at_terminal("join --name Alex").await?;
        let (_ana, mut ana) = tournament.enter("Ana");
        tournament.organiser.feed("start\n");
        ana.expect(&["You are Ana."]);
        alex.press("\x03").await?;
        ana.expect(&["Ana wins: Alex left."]);

        let mut other = log_in(&tournament.address, "pupil", None)
            .await?
            .run_at_terminal("join --name alex")
            .await?;
        other.wait_for("Is that you?").await?;
        other.press("n").await?;
        other.wait_for("That name is taken").await?;
        let mut alex = log_in(&tournament.address, "pupil", None)
            .await?
            .run_at_terminal("join --name Alex")
            .await?;
        alex.wait_for("Is that you?").await?;
        alex.press("y").await?;
        tournament.organiser.expect(&["Alex is back."]);

        let mut elsewhere =
            log_in(&tournament.address, "other", None).await?.run("join --name Alex").await?;
        assert_eq!(elsewhere.wait_for_exit().await?, 1);
        Person::new("\u{410}na")
            .join(&tournament.address)
            .wait()
            .fails_with(&["that name is taken"]);

        let namesake = Person::new("Ana");
        let settings = namesake.dir().join("settings.txt");
        fs::write(&settings, "name = Ana\n")?;
        let command = namesake.terminal_command(&["join", &tournament.address]);
        let mut terminal = Terminal::start(command, 80, 24)?;
        terminal.wait_for("That name is taken")?;
        terminal.press("Ana B\r")?;
        tournament.organiser.expect(&["Ana B entered."]);
        terminal.press("\x03")?;
        terminal.wait_for_exit()?;
        assert!(!fs::read_to_string(&settings)?.contains("Ana B"));
        Ok(())
    });
}

#[test]
#[cfg_attr(windows, ignore = "needs a Unix pseudo-terminal")]
fn a_person_goes_to_the_podium_at_once_and_from_there_to_another_tournament() {
    run(async {
        let teacher = Person::new("Teacher");
        let command = teacher.terminal_command(&["tournament", "--listen", "127.0.0.1:0"]);
        let mut projector = Terminal::start(command, 80, 24)?;
        let address = address_on(&mut projector)?;
        let mut pupils = Vec::new();
        for name in ["Karla", "Flor"] {
            let pupil = log_in(&address, "pupil", None).await?;
            pupils.push(pupil.run_at_terminal(&format!("join --name {name}")).await?);
            projector.wait_for(&format!("{name} entered."))?;
        }
        for (key, seen) in [
            ("\r", "Karla · Flor"),
            ("e", "End the"),
            ("y", "e: end now"),
            ("e", "Go to the podium"),
            ("y", "a: again"),
            ("a", "is gathering"),
        ] {
            projector.press(key)?;
            projector.wait_for(seen)?;
        }
        projector.press("s")?;
        projector.wait_for("have yet to press Enter")?;
        for pupil in &mut pupils {
            pupil.wait_for("Ready? Press Enter.").await?;
            pupil.press("\r").await?;
            pupil.wait_for("You are in.").await?;
        }
        projector.wait_for("2 entered, 2 ready")?;
        projector.press("s")?;
        projector.wait_for("Karla · Flor")?;
        Ok(())
    });
}

fn address_on(projector: &mut Terminal) -> Result<String> {
    projector.wait_for("tictactoe join 127.0.0.1:")?;
    let screen = projector.screen().contents();
    Ok(screen.split_whitespace().rfind(|word| word.starts_with("127.0.0.1:")).unwrap().into())
}

#[test]
fn a_second_sam_is_asked_for_another_name_or_from_a_pipe_refused() {
    run(async {
        let mut tournament = Tournament::start(&[]);
        let mut sam = tournament.guest(&tournament.address, "join --name Sam").await?;
        sam.wait_for_line(IS_IN).await?;
        Person::new("SAM").join(&tournament.address).wait().fails_with(&["that name is taken"]);

        let mut other =
            log_in(&tournament.address, "pupil", None).await?.run_at_terminal("").await?;
        other.wait_for("Enter the tournament").await?;
        other.press("sam\r").await?;
        other.wait_for("Is that you?").await?;
        other.press("y").await?;
        other.wait_for("That name is taken").await?;
        other.press("Sam B\r").await?;
        other.wait_for("Waiting for the organiser").await?;
        tournament.organiser.expect(&["Sam entered.", "Sam B entered."]);
        Ok(())
    });
}

#[test]
fn a_guest_whose_link_has_died_unnoticed_gets_their_match_and_points_back_by_name() {
    run(async {
        let mut tournament = Tournament::start(&[]);
        let link = Proxy::to(&tournament.address);
        let mut sam = tournament.guest(&link.address, "join --name Sam").await?;
        sam.wait_for_line(IS_IN).await?;
        let (_flor, mut flor) = tournament.enter("Flor");
        tournament.organiser.feed("start\n");
        sam.press("1\n2\n3\n").await?;
        flor.feed("4\n5\n").expect(&["Sam wins."]);
        link.go_dead();

        let mut sam = tournament.guest(&tournament.address, "join --name sam").await?;
        sam.wait_for_line(IS_IN).await?;
        tournament.organiser.expect(&["Sam is back."]).feed("end\n");
        sam.press("1\n2\n3\n").await?;
        flor.feed("4\n5\n7\n");
        assert_eq!(sam.wait_for_exit().await?, 0);
        tournament.organiser.wait().ends_with(&["1. Sam: 6 points", "2. Flor: 0 points"]);
        Ok(())
    });
}

#[test]
fn a_removed_pest_is_gone_and_cannot_come_straight_back() {
    let mut tournament = Tournament::start(&[]);
    let [(_flor, mut flor), (pest, mut pests)] = tournament.after_one_round(["Flor", "Pest"]);
    tournament.organiser.feed("remove pest\n");
    pests.wait().fails_with(&["removed you"]);
    pest.join(&tournament.address).wait().fails_with(&["the organiser has removed you"]);
    let disguised = Person::new("Other").join(&tournament.address).wait();
    disguised.fails_with(&["entry to the tournament is closed"]);
    tournament.organiser.feed("end\n").wait().ends_with(&["Tournament over.", "1. Flor: 3 points"]);
    flor.wait().ends_with(&["Tournament over.", "1. Flor: 3 points"]);
    assert_eq!(tournament.file("tournament.txt"), "1. Flor: 3 points\n");
}

#[test]
fn an_entrant_who_is_restored_while_their_seat_waits_gets_it_back() {
    let mut tournament = Tournament::start(&["--grace", "60"]);
    let [(_flor, mut flor), (karla, mut first)] = tournament.after_one_round(["Flor", "Karla"]);
    first.kill();
    flor.expect(&["Karla lost the connection."]);
    tournament.organiser.feed("restore karla\n").out.containing("come back under that name");
    let mut second = karla.join(&tournament.address);
    play(&mut second, &mut flor, DRAW);
    tournament
        .organiser
        .feed("end\n")
        .wait()
        .ends_with(&["1. Flor: 4 points", "2. Karla: 1 point"]);
}

#[test]
fn whoever_quits_before_the_start_is_off_the_list() {
    run(async {
        let mut tournament = Tournament::start(&[]);
        let mut flor = tournament.at_terminal("join --name Flor").await?;
        for (command, keys) in [("join --name Flro", "q"), ("join --name Flr --plain", "q\r")] {
            let mut typo = tournament.at_terminal(command).await?;
            typo.press(keys).await?;
            assert_eq!(typo.wait_for_exit().await?, 0);
        }
        let _karla = tournament.enter("Karla");
        flor.wait_for("2 entered").await?;
        flor.press("q").await?;
        flor.wait_for_exit().await?;
        let _sam = tournament.enter("Sam");
        let standings = ["Tournament over.", "1. Karla: 0 points", "1. Sam: 0 points"];
        tournament.organiser.feed("end\n").wait().ends_with(&standings);
        Ok(())
    });
}

#[test]
fn a_removed_name_leaves_the_opponents_screen_and_a_plain_organiser_keeps_the_podium_up() {
    run(async {
        let mut tournament = Tournament::start(&[]);
        let mut karla = tournament.at_terminal("join --name Karla").await?;
        let (_pest, mut pest) = tournament.enter("Pest");
        tournament.organiser.feed("start\n");
        pest.feed("4\n5\n");
        karla.wait_for("Pest is here").await?;
        for (seen, key) in [("Your turn", "1"), ("Pest plays 4", "2"), ("Pest plays 5", "3")] {
            karla.wait_for(seen).await?;
            karla.press(key).await?;
        }
        karla.wait_for("Place 1 of 2, 3 points").await?;
        tournament.organiser.feed("remove pest\n");
        karla.wait_for("Place 1 of 1, 3 points").await?;
        karla.wait_for("Finding your next opponent").await?;
        assert!(!karla.screen().contents().contains("Pest"));

        tournament.organiser.feed("end\n").expect(&["Tournament over.", "1. Karla: 3 points"]);
        karla.wait_for("Tournament over").await?;
        // A host that has stopped sends its SSH players home well within this time.
        tokio::time::sleep(Duration::from_secs(1)).await;
        karla.press("?").await?;
        karla.wait_for("Esc").await?;
        assert!(karla.screen().alternate_screen());
        karla.press("\x03").await?;
        karla.wait_for_exit().await?;
        tournament.organiser.wait().ends_with(&["Tournament over.", "1. Karla: 3 points"]);
        Ok(())
    });
}

#[test]
fn whoever_runs_out_of_time_is_paired_again_once_they_are_ready() {
    let mut tournament = Tournament::start(&["--turn-time", "1"]);
    let (_flor, mut flor) = tournament.enter("Flor");
    let _karla = tournament.enter("Karla");
    tournament.organiser.feed("start\n");
    flor.expect(&["Karla wins: Flor ran out of time.", "Ready? Press Enter."]).feed("\n");
    flor.expect(&["You are Flor."]);
}

#[cfg(unix)]
#[test]
fn a_signal_ends_it_at_once_with_the_standings_in_every_shell() {
    run(async {
        let teacher = Person::new("Teacher");
        let command = teacher.terminal_command(&["tournament", "--listen", "127.0.0.1:0"]);
        let mut projector = Terminal::start(command, 80, 24)?;
        let address = &address_on(&mut projector)?;

        let karla = log_in(address, "pupil", None).await?;
        let mut karla = karla.run_at_terminal("join --name Karla").await?;
        projector.wait_for("1 entered")?;
        projector.press("\r")?;
        projector.wait_for("only one is here")?;
        let flor = Person::new("Flor");
        let mut flor = flor.join(address);
        projector.wait_for("2 entered")?;
        projector.press("\r")?;
        flor.feed("4\n5\n");
        karla.wait_for("Flor is here").await?;
        for (seen, key) in [("Your turn", "1"), ("Flor plays 4", "2"), ("Flor plays 5", "3")] {
            karla.wait_for(seen).await?;
            karla.press(key).await?;
        }
        karla.wait_for("Place 1 of 2, 3 points · 9:").await?;
        projector.wait_for("Flor · Karla")?;
        projector.press("q")?;
        projector.wait_for("Quit?")?;

        let id = rustix::process::Pid::from_raw(projector.process_id().unwrap().cast_signed());
        rustix::process::kill_process(id.unwrap(), rustix::process::Signal::TERM)?;
        assert!(projector.wait_for_exit()?.success() && projector.is_as_it_was());
        assert_eq!(karla.wait_for_exit().await?, 0);
        let standings = ["Tournament over.", "1. Karla: 3 points", "2. Flor: 0 points"];
        flor.wait().ends_with(&standings);
        for screen in [projector.screen(), karla.screen()] {
            assert!(!screen.alternate_screen());
            assert!(screen.contents().trim().ends_with(&standings.join("\n")));
        }
        Ok(())
    });
}
