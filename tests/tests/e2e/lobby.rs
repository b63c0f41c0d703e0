//! The lobby, choosing an opponent, and phrases.

use anyhow::Result;
use serde_json::json;
use tictactoe_protocol::wire::{Rejection, ServerMessage, Status};

use crate::support::{
    Key, Mock, Person, Raw, Server, X_WINS, play,
    ssh::{log_in, run, waiting_flor},
};

const WAITING: &str = "Waiting for an opponent.";

#[test]
fn the_json_lists_who_waits_and_plays_and_only_counts_rooms() {
    let (server, ana) = (Server::start(&[]), Person::new("Ana"));
    assert_eq!(server.lobby_json(), json!({"players": 0, "waiting": [], "matches": []}));
    let (mut flor, mut karla) = server.pair();
    play(&mut flor, &mut karla, X_WINS);
    let mut waiting = ana.play(&["join", &server.address, "--wait"]);
    waiting.expect(&[WAITING, "3 players are here."]);
    let mut hidden = server.flor.play(&["join", &server.address, "--room", "otter"]);
    hidden.expect(&[WAITING, &format!("  tictactoe join {} --room otter", server.address)]);
    let matches = json!([{"id": 1, "names": ["Flor", "Karla"], "wins": [1, 0], "draws": 0}]);
    assert_eq!(
        server.lobby_json(),
        json!({"players": 4, "waiting": [{"id": 2, "name": "Ana"}], "matches": matches})
    );
    ana.play(&["join", &server.address, "--match", "3"]).wait().fails_with(&["that seat is gone"]);
}

#[test]
fn the_json_is_a_health_check_that_fails_while_scores_cannot_be_saved() {
    for (reason, is_healthy) in [(Rejection::NoScores, false), (Rejection::WrongRoom, true)] {
        let (mock, key, flor) = (Mock::new(), Key::new(), Person::new("Flor"));
        let mut check = flor.run(&["lobby", &mock.address, "--json"]);
        let answers = [ServerMessage::Status(Status::default()), ServerMessage::Rejected(reason)];
        let _connections = answers.map(|answer| {
            let mut server = mock.accept_as(&key);
            server.swap_preambles(2);
            server.write(&Raw::frames(&[answer]));
            server
        });
        let exit = check.wait();
        if is_healthy {
            exit.ends_with(&[r#"{"players":0,"waiting":[],"matches":[]}"#]);
        } else {
            exit.fails_with(&["cannot read or save its scores"]);
        }
    }
}

#[test]
fn waiting_takes_no_seat_an_id_takes_that_one_and_a_plain_join_the_oldest() {
    let server = Server::start(&[]);
    let people = ["Ana", "Sam", "Jo"].map(Person::new);
    let _waiting = people.each_ref().map(|person| {
        let mut program = person.play(&["join", &server.address, "--wait"]);
        program.expect(&[WAITING]);
        program
    });
    let second_seat = ["join", &server.address, "--match", "2"];
    let mut flor = server.flor.play(&second_seat);
    flor.expect(&["Round 1: Sam [X] vs Flor [O]"]);
    server.karla.play(&second_seat).wait().fails_with(&["that seat is gone"]);
    let mut karla = server.karla.join(&server.address);
    karla.expect(&["Round 1: Ana [X] vs Karla [O]"]);
    let watch = |id| server.flor.run(&["watch", &server.address, "--match", id]);
    watch("2").expect(&["Round 1: Sam [X] vs Flor [O]"]);
    watch("3").wait().fails_with(&["no match"]);
}

#[test]
fn the_plain_lobby_is_live_numbers_its_choices_and_is_returned_to() {
    let server = Server::start(&[]);
    let mut karla = server.karla.run(&[]);
    karla.feed(format!("2\nKarla\n{}\n", server.address)).expect(&["Lobby: 1 here."]);
    let mut flor = server.flor.join(&server.address);
    karla.expect(&["  1. play Flor (new)"]).feed("2\n1\n").expect(&["There is no number 2."]);
    play(&mut flor, &mut karla, X_WINS);
    karla.feed("n\n").expect(&[
        "Champion: Flor",
        "Lobby: 1 here.",
        "  Flor: won 1, drawn 0, lost 0",
    ]);
    assert_eq!(karla.finish().code, Some(0));
}

#[test]
#[cfg_attr(windows, ignore = "needs a Unix pseudo-terminal")]
fn the_full_screen_lobby_is_live_and_leads_into_a_match_and_back() -> Result<()> {
    let server = Server::start(&[]);
    let mut karla = server.karla.at_terminal(&["lobby", &server.address, "--name", "Karla"]);
    karla.wait_for("Nobody is waiting.")?;
    let mut flor = server.flor.join(&server.address);
    karla.wait_for("against Flor")?;
    karla.press("\r")?;
    flor.expect(&["Round 1: Flor [X] vs Karla [O]"]);
    karla.wait_for("Waiting for Flor.")?;
    karla.press("s1")?;
    flor.expect(&["Karla says: Hello."]).feed("gg\nq\n");
    karla.wait_for("Flor left.")?;
    karla.press("\x1b")?;
    karla.wait_for("Nobody is waiting.")
}

#[test]
fn phrases_reach_the_opponent_and_watchers_ask_again_and_can_be_muted_but_not_flooded() {
    let server = Server::start(&[]);
    let (mut flor, mut karla) = server.pair();
    let mut watcher = server.flor.run(&["watch", &server.address]);
    watcher.out.containing("Round 1");
    for (word, sentence) in [
        ("hi", "Hello."),
        ("NICE", "Nice move."),
        ("oops", "Oops."),
        ("thanks", "Thanks."),
        ("gg", "Good game."),
    ] {
        flor.feed(format!("{word}\n"))
            .expect(&["Flor [X], choose a square (1-9):", &format!("You say: {sentence}")]);
        for listener in [&mut karla, &mut watcher] {
            listener.expect(&[&format!("Flor says: {sentence}")]);
        }
    }
    flor.feed("gg\n".repeat(20)).out.containing("wait a moment");
    flor.feed("mute\n").expect(&["Phrases are muted."]);
    play(&mut flor, &mut karla, "5");
    karla.feed("hi\n");
    play(&mut karla, &mut flor, "1");
    assert_eq!(flor.finish().count("Karla says: Hello."), 0);
    assert!(karla.finish().count("Flor says: Good game.") < 10);
}

#[test]
#[cfg_attr(windows, ignore = "needs a Unix pseudo-terminal")]
fn another_opponent_is_someone_else_or_after_ten_seconds_the_same_one() -> Result<()> {
    for newcomer in [Some(Person::new("Ana")), None] {
        let server = Server::start(&[]);
        let mut flor = server.flor.at_terminal(&["join", &server.address, "--name", "Flor"]);
        flor.wait_for(WAITING)?;
        let mut first = server.karla.join(&server.address);
        flor.wait_for("Your turn.")?;
        flor.press("5")?;
        first.finish();
        flor.wait_for("a: another match")?;
        flor.press("a")?;
        flor.wait_for(WAITING)?;
        let mut karla = server.karla.join(&server.address);
        karla.expect(&[WAITING]);
        match newcomer {
            Some(ana) => drop(ana.join(&server.address).expect(&["Round 1: Flor [X] vs Ana [O]"])),
            None => drop(karla.expect(&["Round 1: Karla [X] vs Flor [O]"])),
        }
    }
    Ok(())
}

#[test]
#[cfg_attr(windows, ignore = "needs a Unix pseudo-terminal")]
fn a_host_notices_a_friend_who_is_back() -> Result<()> {
    let (flor, karla) = (Person::new("Flor"), Person::new("Karla"));
    let mut host =
        flor.at_terminal(&["host", "--listen", "127.0.0.1:0", "--name", "Flor", "--room", "a"]);
    host.wait_for("For a friend who is elsewhere")?;
    let screen = host.screen().contents();
    let address = screen.split_whitespace().find(|word| word.starts_with("127.0.0.1:")).unwrap();
    let join = ["join", address, "--room", "a", "--name", "Karla"];
    let mut first = karla.at_terminal(&join);
    first.wait_for("Round 1")?;
    first.press("q")?;
    host.wait_for("Karla left.")?;
    let mut second = karla.at_terminal(&join);
    host.wait_for("Karla is waiting for another match.")?;
    host.press("a")?;
    host.wait_for("Waiting for Karla.")?;
    host.press("q")?;
    second.wait_for("Flor left.")?;
    second.press("q")?;
    assert!(second.wait_for_exit()?.success());
    Ok(())
}

#[test]
#[cfg_attr(windows, ignore = "needs a Unix pseudo-terminal")]
fn plain_mode_rings_at_a_terminal_and_never_into_a_pipe() -> Result<()> {
    let server = Server::start(&[]);
    let mut flor = server.flor.at_terminal(&["join", &server.address, "--plain", "--name", "Flor"]);
    flor.wait_for(WAITING)?;
    let mut karla = server.karla.join(&server.address);
    karla.expect(&["You are Karla."]).kill();
    flor.wait_for("Karla lost the connection.")?;
    assert_eq!(flor.written.iter().filter(|&&byte| byte == 7).count(), 2);
    assert!(!karla.out.seen.concat().contains('\x07'));
    Ok(())
}

#[test]
fn a_viewer_who_does_not_read_is_dropped_while_the_lobby_goes_on() {
    use tictactoe_protocol::wire::{ClientMessage, Opening};

    let mut server = Server::start(&[]);
    let long_name = "👨‍👩‍👧‍👦".repeat(20);
    let mut viewer = Raw::opening(&server.address, &Key::new(), Opening::Lobby { room: None });
    socket2::SockRef::from(&viewer.socket).set_recv_buffer_size(1024).unwrap();
    let mut players = vec![];
    // Each new match changes the list, which the long names make large.
    let dropped = (0..400).any(|_| {
        players.extend((0..2).map(|_| Raw::pair_named(&server.address, [&long_name; 2])));
        let _ = std::io::Write::write_all(&mut viewer.stream, &Raw::frames(&[ClientMessage::Ping]));
        assert!(server.lobby_json()["players"].as_u64().unwrap() > 0);
        server.program.err.has_said("has stopped reading")
    });
    assert!(dropped);
}

#[test]
fn those_who_look_at_the_lobby_count_each_other_and_the_json_counts_only_players() {
    let server = Server::start(&[]);
    let mut flor = server.flor.run(&["lobby", &server.address]);
    flor.expect(&["Lobby: 1 here."]);
    let mut karla = server.karla.run(&["lobby", &server.address]);
    karla.expect(&["Lobby: 2 here."]);
    flor.expect(&["Lobby: 2 here."]);
    assert_eq!(server.lobby_json()["players"], 0);
    karla.finish();
    flor.expect(&["Lobby: 1 here."]);
}

#[test]
fn five_who_pick_one_seat_at_once_all_get_a_match() {
    let server = Server::start(&[]);
    let mut flor = server.flor.join(&server.address);
    flor.expect(&[WAITING]);
    let people = ["A", "B", "C", "D", "E"].map(Person::new);
    let mut pickers = people.each_ref().map(|person| person.play(&["lobby", &server.address]));
    for picker in &mut pickers {
        picker.expect(&["  1. play Flor (new)"]);
    }
    for picker in &mut pickers {
        picker.feed("1\n");
    }
    for picker in &mut pickers {
        picker.out.containing("Round 1:");
    }
}

#[test]
fn by_ear_the_lobby_says_only_who_has_begun_to_wait_and_the_rest_on_request() {
    let (server, ana) = (Server::start(&[]), Person::new("Ana"));
    let (mut flor, mut karla) = server.pair();
    let mut listener = ana.run(&["lobby", &server.address, "--screen-reader"]);
    listener.out.containing("Type a number");
    play(&mut flor, &mut karla, X_WINS);
    let _waiting = server.flor.play(&["join", &server.address, "--wait"]);
    listener.out.containing("2. play Flor");
    assert_eq!(listener.out.seen.len(), 4, "{:#?}", listener.out.seen);
    listener.feed("\n").expect(&["  1. watch Flor and Karla (1 to 0, round 2)", "Leaderboard:"]);
}

#[test]
fn a_name_is_changed_in_the_plain_lobby() {
    let server = Server::start(&[]);
    let _flor = waiting_flor(&server);
    let mut karla = server.karla.play(&["lobby", &server.address]);
    karla.feed("n\nKay\np\n").expect(&["Your name (Enter for Karla):", "You are Kay."]);
}

#[test]
fn only_a_guest_is_told_of_keys_and_only_once() {
    const NOTE: &str = "You are a guest. A key (ssh-keygen) would put you on the leaderboard.";
    run(async {
        for (key, command, count) in
            [(None, "join", 1), (None, "lobby", 1), (Some("ed25519"), "join", 0)]
        {
            let server = Server::start(&[]);
            let mut session = log_in(&server.address, "k", key).await?.run(command).await?;
            session.press("p\n").await?;
            session.wait_for_line(WAITING).await?;
            assert_eq!(String::from_utf8_lossy(&session.out).matches(NOTE).count(), count);
        }
        let server = Server::start(&[]);
        for command in ["", "join --name K"] {
            let session = log_in(&server.address, "k", None).await?;
            session.run_at_terminal(command).await?.wait_for(NOTE).await?;
        }
        Ok(())
    });
}

#[test]
fn the_plain_lobby_leads_to_the_leaderboard_and_to_one_keyboard() {
    let server = Server::start(&[]);
    let mut flor = server.flor.run(&["lobby", &server.address]);
    flor.feed("s\no\nAna\nBo\n1\n4\n2\n5\n3\nn\n");
    flor.out.containing("No one has finished a round on this server yet");
    flor.expect(&["Champion: Ana"]);
    flor.out.containing("Type a number");
}
