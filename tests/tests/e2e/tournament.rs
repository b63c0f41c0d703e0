//! Tournaments, between real programs.

use std::{
    fs,
    time::{Duration, Instant},
};

use anyhow::Result;
use tictactoe_tests::ssh::Session;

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
fn a_crash_loses_no_result_and_the_next_tournaments_first_moves_them_aside() {
    let mut first = Tournament::start(&[]);
    let _entrants = first.after_one_round(["Flor", "Karla"]);
    first.organiser.kill();
    let standings = "1. Flor: 3 points\n2. Karla: 0 points\n";

    let mut second = Tournament::held_by(first.teacher, &[]);
    let _early = second.enter("Jo");
    second
        .organiser
        .feed("remove JO\nopen\n")
        .expect(&["Removed. To let newcomers in again, type open."]);
    second
        .organiser
        .feed("close\n")
        .expect(&["Entry is closed."])
        .feed("open\n")
        .expect(&["Entry is open."]);
    assert_eq!(second.file("tournament.txt"), standings);
    let _entrants = second.after_one_round(["Ana", "Sam"]);
    assert_eq!(second.file("tournament-previous.txt"), standings);
    assert_eq!(second.file("tournament.txt"), "1. Ana: 3 points\n2. Sam: 0 points\n");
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
    pest.join(&tournament.address).wait().fails_with(&["entry to the tournament is closed"]);
    tournament.organiser.feed("end\n").wait().ends_with(&["Tournament over.", "1. Flor: 3 points"]);
    flor.wait().ends_with(&["Tournament over.", "1. Flor: 3 points"]);
    assert_eq!(tournament.file("tournament.txt"), "1. Flor: 3 points\n");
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
        let removed = Instant::now();
        tournament.organiser.feed("remove pest\n");
        karla.wait_for("Your opponent has left.").await?;
        assert!(removed.elapsed() < Duration::from_secs(2), "the result was left up");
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
    flor.expect(&["Flor ran out of time.", "Ready? Press Enter."]).feed("\n");
    flor.expect(&["You are Flor."]);
}

#[cfg(unix)]
#[test]
fn a_signal_ends_it_at_once_with_the_standings_in_every_shell() {
    run(async {
        let teacher = Person::new("Teacher");
        let command = teacher.terminal_command(&["tournament", "--listen", "127.0.0.1:0"]);
        let mut projector = tictactoe_tests::terminal::Terminal::start(command, 80, 24)?;
        projector.wait_for("tictactoe join 127.0.0.1:")?;
        let screen = projector.screen().contents();
        let address =
            screen.split_whitespace().rfind(|word| word.starts_with("127.0.0.1:")).unwrap();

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
            assert_eq!(screen.contents().trim(), standings.join("\n"));
        }
        Ok(())
    });
}
