//! Connections that drop, and players who do or do not come back.

use tictactoe_protocol::wire::{ClientMessage, Opening, Rejection, ServerMessage, Token};

use crate::support::{Key, Program, Proxy, Raw, Server, play};

const FLORS_TURN: &str = "Flor [X], choose a square (1-9):";

/// Flor and Karla, each behind a link of their own.
fn linked(server: &Server) -> ((Program, Proxy), (Program, Proxy)) {
    let links = [(); 2].map(|()| Proxy::to(&server.address));
    let (flor, karla) = server.pair_at([&links[0].address, &links[1].address]);
    let [first, second] = links;
    ((flor, first), (karla, second))
}

#[test]
fn a_dropped_player_returns_to_the_same_seat_board_and_score() {
    let server = Server::start(&[]);
    let ((mut flor, link), (mut karla, _)) = linked(&server);
    play(&mut flor, &mut karla, "1");
    link.cut();
    flor.expect(&["Reconnecting."]);
    karla.expect(&["Flor lost the connection.", "Flor has 60 s to return."]).feed("4\n");
    karla.expect(&["Karla plays 4."]);
    link.repair();
    flor.expect(&["Reconnected.", "Karla plays 4.", "   O | 5 | 6", FLORS_TURN]);
    karla.expect(&["Flor is back."]);
    play(&mut flor, &mut karla, "253");
    flor.expect(&["Score: Flor 1, Karla 0, draws 0"]);
}

#[test]
fn both_ends_notice_silence_and_an_idle_link_stays_up() {
    let server = Server::start(&[]);
    let ((mut flor, link), (mut karla, _)) = linked(&server);
    link.go_dead();
    flor.expect(&["Reconnecting."]);
    karla.expect(&["Flor lost the connection."]);
    link.repair();
    play(&mut flor, &mut karla, "14");
    assert!(!karla.out.seen.contains(&"Reconnecting.".into()));
}

#[test]
fn the_old_connection_closing_late_does_not_unseat_the_new_one() {
    let server = Server::start(&[]);
    let ((mut flor, link), (mut karla, _)) = linked(&server);
    link.go_dead();
    link.repair();
    link.close_client_ends();
    flor.expect(&["Reconnecting.", "Reconnected."]);
    link.close_server_ends();
    play(&mut flor, &mut karla, "14253");
    assert!(!karla.out.seen.contains(&"Flor lost the connection.".into()));
}

#[test]
fn a_move_sent_into_a_dead_link_is_asked_for_again_and_never_played_twice() {
    let server = Server::start(&[]);
    let ((mut flor, link), (mut karla, _)) = linked(&server);
    link.go_dead();
    flor.feed("5\n");
    link.wait_until_swallowed();
    link.cut();
    link.repair();
    flor.expect(&["Reconnected.", "Your last answer did not reach the server.", FLORS_TURN]);
    play(&mut flor, &mut karla, "1");
    assert_eq!(karla.finish().count("Flor plays 5."), 0);
}

#[test]
fn a_player_who_was_away_learns_how_the_round_and_the_match_ended() {
    let server = Server::start(&[]);
    let ((mut flor, _), (mut karla, link)) = linked(&server);
    play(&mut flor, &mut karla, "1425");
    link.cut();
    flor.feed("3\nn\n").wait().ends_with(&["Champion: Flor"]);
    link.repair();
    karla.expect(&["Reconnected.", "Flor plays 3.", "Flor wins.", "Flor left."]);
    karla.wait().ends_with(&["Rounds played: 1", "Champion: Flor"]);
}

#[test]
fn bytes_that_the_network_damages_cost_a_connection_and_not_the_match() {
    let server = Server::start(&[]);
    let ((mut flor, link), (mut karla, _)) = linked(&server);
    play(&mut flor, &mut karla, "14");
    for end in [0, 1] {
        link.inject(end, b"\x57\x03\x03\x00\x01?");
        flor.expect(&["Reconnecting.", "Reconnected."]);
    }
    play(&mut flor, &mut karla, "253");
}

#[test]
fn both_drop_at_once_and_both_return() {
    let server = Server::start(&[]);
    let ((mut flor, first), (mut karla, second)) = linked(&server);
    play(&mut flor, &mut karla, "14");
    first.cut();
    second.cut();
    first.repair();
    second.repair();
    flor.expect(&["Reconnected."]);
    karla.expect(&["Reconnected."]);
    play(&mut flor, &mut karla, "253");
}

#[test]
fn when_neither_returns_the_match_its_room_and_its_slots_are_freed() {
    let mut server = Server::start(&["--grace", "1", "--max-connections", "2"]);
    let join = |server: &Server| server.flor.play(&["join", &server.address, "--room", "otter"]);
    let mut players = [join(&server), join(&server)];
    for player in &mut players {
        player.out.containing("Round 1");
    }
    drop(players);
    server.logs("neither player answered or returned");
    for mut player in [join(&server), join(&server)] {
        player.out.containing("Round 1");
    }
}

#[test]
fn past_the_grace_time_the_absent_player_forfeits_and_exits_with_the_last_score() {
    let server = Server::start(&["--grace", "1"]);
    let ((mut flor, link), (mut karla, _)) = linked(&server);
    play(&mut flor, &mut karla, "51");
    link.cut();
    karla.expect(&["Flor lost the connection.", "Karla wins: Flor left.", "Flor left."]);
    karla.wait().ends_with(&["Champion: Karla"]);
    flor.expect(&["Reconnecting.", "Final score: Flor 0, Karla 0, draws 0"]);
    flor.wait().fails_with(&["lost the connection"]);
}

#[test]
#[cfg_attr(windows, ignore = "needs a Unix pseudo-terminal")]
fn the_full_screen_counts_down_and_quits_with_the_link_down() -> anyhow::Result<()> {
    let server = Server::start(&[]);
    let link = Proxy::to(&server.address);
    let mut flor = server.flor.at_terminal(&["join", &link.address, "--name", "Flor"]);
    flor.wait_for("Waiting for an opponent.")?;
    let mut karla = server.karla.at_terminal(&["join", &server.address, "--name", "Karla"]);
    flor.wait_for("Your turn.")?;
    link.cut();
    flor.wait_for("Reconnecting. 0:5")?;
    karla.wait_for("Flor lost the connection. 0:5")?;
    flor.press("q")?;
    assert!(flor.wait_for_exit()?.success());
    flor.wait_for("Rounds played: 0")
}

#[test]
fn a_waiting_player_is_queued_again_and_never_meets_their_own_old_connection() {
    let server = Server::start(&[]);
    let link = Proxy::to(&server.address);
    let mut flor = server.flor.join(&link.address);
    let again = ["Reconnecting.", "Reconnected.", "Waiting for an opponent."];
    flor.expect(&again[2..]);
    for server_notices in [true, false] {
        link.go_dead();
        if server_notices {
            link.close_server_ends();
        }
        link.close_client_ends();
        link.repair();
        flor.expect(&again);
    }
    server.karla.join(&server.address).expect(&["Round 1: Flor [X] vs Karla [O]"]);
}

#[test]
fn a_seat_takes_the_right_token_with_the_right_key_while_the_match_lasts() {
    let server = Server::start(&[]);
    let (mut one, mut two) = Raw::pair(&server.address);
    let (key, token) = (one.key.clone(), one.token);
    let resume =
        |key: &Key, token| Raw::opening(&server.address, key, Opening::Resume(token)).receive();
    let gone = Some(ServerMessage::Rejected(Rejection::SeatGone));
    assert_eq!(resume(&key, Token([0; 16])), gone);
    assert_eq!(resume(&Key::new(), token), gone);
    assert_eq!(resume(&two.key, token), gone);
    one.send(&[ClientMessage::Leave]);
    assert!(two.game().ending().is_some());
    assert_eq!(resume(&key, token), gone);
}
