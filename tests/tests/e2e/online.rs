//! Two people and a server.

use tictactoe_protocol::{
    rules::{Phase, Refusal, Seat},
    wire::{ClientMessage, ServerMessage},
};

use crate::support::{Person, Raw, Server, X_WINS, play};

#[test]
fn two_people_play_three_rounds_on_one_scoreboard() {
    let server = Server::start(&[]);
    let (mut flor, mut karla) = server.pair();
    flor.feed("1\n2\n3\ny\n4\n5\ny\n1\n3\n8\n6\n7\nn\n");
    karla.feed("4\n5\ny\n1\n2\n3\ny\n2\n5\n4\n9\ny\n");
    let last = ["Final score: Flor 1, Karla 1, draws 1", "Rounds played: 3", "Champion: none"];
    for player in [&mut flor, &mut karla] {
        player.expect(&["   1 | 2 | 3", "Flor plays 1.", "   X | 2 | 3", "Karla plays 4."]);
        player.expect(&["Flor wins.", "Score: Flor 1, Karla 0, draws 0", "  | Flor  |   1 |"]);
        player.expect(&["Play again? (y/n)", "Round 2: Karla [X] vs Flor [O]", "Karla wins."]);
        player.expect(&["Round 3: Flor [X] vs Karla [O]", "Draw."]);
        player.wait().ends_with(&last);
    }
    assert_eq!((flor.wait().count("Flor left."), karla.wait().count("Flor left.")), (0, 1));
}

#[test]
fn with_a_fixed_first_move_player_one_opens_every_round() {
    let server = Server::start(&["--first-move", "fixed"]);
    let (mut flor, mut karla) = server.pair();
    play(&mut flor, &mut karla, X_WINS);
    karla.feed("y\n");
    flor.expect(&["Karla wants to play again."]).feed("YES\n");
    flor.expect(&["Round 2: Flor [X] vs Karla [O]", "Flor [X], choose a square (1-9):"]);
}

#[test]
fn whoever_leaves_after_both_have_moved_loses_the_round() {
    let server = Server::start(&[]);
    let (mut flor, mut karla) = server.pair();
    play(&mut flor, &mut karla, "51");
    let last = ["Final score: Flor 0, Karla 1, draws 0", "Rounds played: 1", "Champion: Karla"];
    flor.feed("q\n").expect(&["Karla wins: Flor left."]).wait().ends_with(&last);
    karla.expect(&["Karla wins: Flor left.", "Score: Flor 0, Karla 1, draws 0", "Flor left."]);
    karla.wait().ends_with(&last);
}

#[test]
fn a_round_that_only_one_has_moved_in_does_not_count() {
    let server = Server::start(&[]);
    let (mut flor, mut karla) = server.pair();
    play(&mut flor, &mut karla, "5");
    karla.finish().ends_with(&["Rounds played: 0", "Champion: none"]);
    flor.expect(&["Karla left.", "Rounds played: 0"]);
}

#[test]
fn matches_run_side_by_side_and_pair_in_order_of_arrival() {
    let server = Server::start(&[]);
    let mut pairs: Vec<_> = (0..9).map(|_| Raw::pair(&server.address)).collect();
    for (square, (one, _)) in (1..).zip(&mut pairs) {
        one.mark(1, 1, square);
    }
    for (square, (_, two)) in (1..).zip(&mut pairs) {
        assert_eq!(two.game().board().moves(), [square.try_into().unwrap()]);
    }
}

#[test]
fn the_second_of_two_equal_names_is_numbered() {
    let server = Server::start(&[]);
    let mut first = server.flor.join(&server.address);
    first.expect(&["Waiting for an opponent."]);
    let mut second = server.flor.join(&server.address);
    second.expect(&["You are Flor (2).", "Round 1: Flor [X] vs Flor (2) [O]"]);
}

#[test]
fn a_player_who_dies_while_waiting_is_never_paired() {
    let mut server = Server::start(&[]);
    Person::new("Ghost").join(&server.address).expect(&["Waiting for an opponent."]).kill();
    server.logs("left the queue");
    server.assert_playable();
}

#[test]
fn asking_for_a_rematch_at_once_or_twice_starts_one_round() {
    let server = Server::start(&[]);
    let (mut one, mut two) = Raw::pair(&server.address);
    Raw::play_round(&mut one, &mut two, 1);
    let again = ClientMessage::Rematch { round: 1 };
    one.send(&[again.clone(), again.clone()]);
    two.send(&[again.clone(), again]);
    for player in [&mut one, &mut two] {
        assert!(matches!(player.game().phase(), Phase::Asking { ready: Some(_) }));
        assert_eq!(player.game().round(), 2);
    }
    two.mark(2, 1, 5);
    let game = one.game();
    assert_eq!((game.round(), game.board().moves().len()), (2, 1));
}

#[test]
fn asking_for_a_rematch_and_then_leaving_is_told_to_the_other() {
    let server = Server::start(&[]);
    let mut flor = server.flor.join(&server.address);
    flor.expect(&["Waiting for an opponent."]).feed("1\n2\n3\n");
    let mut karla = Raw::join(&server.address, "Karla");

    for (number, square) in [(2, 4), (4, 5)] {
        while karla.game().to_move() != Some(Seat::Two) {}
        karla.mark(1, number, square);
    }
    while karla.game().result().is_none() {}
    karla.send(&[ClientMessage::Rematch { round: 1 }, ClientMessage::Leave]);
    flor.expect(&["Karla wants to play again.", "Karla left."]);
    flor.wait().ends_with(&["Rounds played: 1", "Champion: Flor"]);
}

#[test]
fn the_server_checks_every_move_and_the_turn_is_kept() {
    let server = Server::start(&[]);
    let (mut one, mut two) = Raw::pair(&server.address);
    two.mark(1, 1, 5);
    assert_eq!(two.receive(), Some(ServerMessage::Refused(Refusal::NotYourTurn)));
    one.mark(1, 1, 5);
    assert_eq!(one.game(), two.game());
    for (round, number, square, refusal) in [
        (1, 2, 5, Refusal::Taken(5.try_into().unwrap())),
        (1, 1, 1, Refusal::NotAsked),
        (2, 2, 1, Refusal::NotAsked),
    ] {
        two.mark(round, number, square);
        assert_eq!(two.receive(), Some(ServerMessage::Refused(refusal)));
    }
    two.mark(1, 2, 1);
    assert_eq!(one.game().board().moves().len(), 2);
}

#[test]
fn a_host_invites_one_friend_who_gets_the_final_lines_when_the_host_leaves() {
    let (flor, karla, third) = (Person::new("Flor"), Person::new("Karla"), Person::new("Third"));
    let mut host = flor.play(&["host", "--listen", "127.0.0.1:0"]);
    let address = Server::address_of(&mut host);
    host.expect(&[&format!("  tictactoe join {address}"), "    (this machine only)"]);
    host.out.containing("tictactoe host --via RELAY");
    host.expect(&["Waiting for an opponent."]);
    let mut friend = karla.join(&address);
    play(&mut host, &mut friend, "51");
    third.join(&address).wait().fails_with(&["the room is full"]);
    host.finish().ends_with(&["Champion: Karla"]);
    friend.expect(&["Karla wins: Flor left.", "Flor left."]).wait().ends_with(&["Champion: Karla"]);
}

#[test]
fn localhost_reaches_a_server_on_either_family() {
    for listen in ["127.0.0.1:0", "[::1]:0"] {
        if std::net::TcpListener::bind(listen).is_err() {
            continue;
        }
        let server = Server::listening_on(listen, &[]);
        let port = server.address.rsplit(':').next().unwrap();
        server.flor.join(&format!("localhost:{port}")).expect(&["Waiting for an opponent."]);
    }
}

#[cfg(unix)]
#[test]
fn the_server_stops_cleanly_on_a_signal_and_logs_spans_without_colour() {
    use rustix::process::Signal;

    for signal in [Signal::TERM, Signal::INT] {
        let mut server = Server::start(&[]);
        let _players = server.pair();
        server.program.signal(signal);
        let exit = server.program.wait();
        assert_eq!((exit.code, exit.out.len()), (Some(0), 7));
        assert!(exit.err.contains("connection{id=1") && exit.err.contains("match{id=1"));
        assert!(!exit.err.contains('\x1b'));
    }
}

#[test]
fn the_log_tells_of_a_match_in_words_and_not_of_health_checks_or_goodbyes() {
    let mut server = Server::start(&[]);
    drop(Raw::socket(&server.address));
    server.lobby_json();
    let (mut flor, mut karla) = server.pair();
    play(&mut flor, &mut karla, X_WINS);
    karla.kill();
    server.logs(r#"a player lost the connection name="Karla""#);
    flor.feed("n\n").wait();
    server.logs(
        r#"match ended name_1="Flor" wins_1=1 name_2="Karla" wins_2=0 draws=0 reason="Flor left""#,
    );
    server.program.kill();
    let log = server.program.wait().err;
    assert!(
        !["connection ended", "failed", "error"].iter().any(|word| log.contains(word)),
        "{log}"
    );
}
