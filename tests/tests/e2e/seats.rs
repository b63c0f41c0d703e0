//! Seats that are taken back, and players who are not really there.

use std::io::Read;

use rustix::process::Signal;
use tictactoe_protocol::wire::{ClientMessage, Opening, Rejection, ServerMessage, Token, Wish};

use crate::support::{Key, Person, Program, Proxy, Raw, Server, X_WINS, play};

const WAITING: &str = "Waiting for an opponent.";

fn in_room(server: &Server, person: &Person) -> Program {
    person.play(&["join", &server.address, "--room", "otter"])
}

fn seek(token: u8) -> Opening {
    let token = Token([token; 16]);
    Opening::Seek { name: Default::default(), room: None, token, wish: Wish::Anyone }
}

#[test]
fn the_same_command_takes_the_seat_back_after_a_crash_or_a_freeze() {
    for signal in [Signal::KILL, Signal::STOP] {
        let server = Server::start(&[]);
        let mut flor = in_room(&server, &server.flor);
        flor.expect(&[WAITING]);
        let mut old = in_room(&server, &server.karla);
        play(&mut flor, &mut old, X_WINS);
        flor.feed("y\n");
        old.feed("y\n");
        play(&mut old, &mut flor, "14");
        old.signal(signal);
        let mut karla = in_room(&server, &server.karla);
        karla.expect(&[
            "You are Karla.",
            "Score: Flor 1, Karla 0, draws 0",
            "Round 2: Karla [X] vs Flor [O]",
            "Flor plays 4.",
        ]);
        flor.expect(&["Karla is back."]);
        play(&mut karla, &mut flor, "253");
        flor.expect(&["Score: Flor 1, Karla 1, draws 0"]);
        if signal == Signal::STOP {
            old.signal(Signal::CONT);
            old.wait().fails_with(&["the seat is gone"]);
        }
    }
}

#[test]
fn a_seat_whose_player_is_there_is_never_taken() {
    let server = Server::start(&[]);
    let (mut flor, mut karla) = server.pair();
    server.karla.join(&server.address).expect(&[WAITING]);
    play(&mut flor, &mut karla, X_WINS);
    assert!(!flor.out.seen.iter().any(|line| line.contains("onnect")));
}

#[test]
fn the_new_token_replaces_the_old_across_a_restart() {
    let (mut server, key) = (Server::start(&[]), Key::new());
    let mut one = Raw::join(&server.address, "One");
    one.receive();
    let mut first = Raw::opening(&server.address, &key, seek(1));
    assert_eq!(one.game(), first.game());
    drop(first);
    Raw::opening(&server.address, &key, seek(2)).game();
    server.stop(&[]);
    server.start_again(&[], &[]);
    let resume =
        |token| Raw::opening(&server.address, &key, Opening::Resume(Token([token; 16]))).receive();
    assert_eq!(resume(1), Some(ServerMessage::Rejected(Rejection::SeatGone)));
    assert!(matches!(resume(2), Some(ServerMessage::Seated(info)) if info.id == 1));
}

#[test]
fn the_late_request_of_a_dead_client_does_not_take_the_seat_from_the_next_one() {
    let (server, key) = (Server::start(&[]), Key::new());
    let mut one = Raw::join(&server.address, "One");
    one.receive();
    let mut dead = Raw::connect_as(&server.address, Some(&key));
    dead.swap_preambles(2);
    let mut next = Raw::opening(&server.address, &key, seek(2));
    assert_eq!(one.game(), next.game());
    drop(next);
    while !matches!(one.receive().unwrap(), ServerMessage::View(view) if view.away.0[1]) {}

    dead.open(seek(1));
    assert!(matches!(dead.receive(), Some(ServerMessage::Waiting(_))));
    let mut back = Raw::opening(&server.address, &key, Opening::Resume(Token([2; 16])));
    assert!(matches!(back.receive(), Some(ServerMessage::Seated(_))));
}

#[test]
fn the_retired_join_is_rejected() {
    let server = Server::start(&[]);
    let mut old = Raw::greeted(&server.address, &Key::new());
    old.write(&[b"\x00\x17\x00\x04Flor\x00", &[7; 16][..]].concat());
    assert_eq!(old.receive(), Some(ServerMessage::Rejected(Rejection::BadMessage)));
}

#[test]
fn the_lobby_offers_a_players_own_seat_first() {
    let server = Server::start(&[]);
    let (mut flor, mut karla) = server.pair();
    karla.kill();
    flor.expect(&["Karla lost the connection."]);
    let mut lobby = server.karla.run(&["lobby", &server.address]);
    lobby.expect(&["  1. return to Flor (as Karla)"]).feed("1\n").expect(&["You are Karla."]);
}

#[test]
fn a_sleeping_player_is_passed_over_and_waits_again_on_waking() {
    let (server, ana) = (Server::start(&[]), Person::new("Ana"));
    let mut asleep = ana.join(&server.address);
    asleep.expect(&[WAITING]).signal(Signal::STOP);
    for player in &mut [server.flor.join(&server.address), server.karla.join(&server.address)] {
        let round = player.out.containing("Round 1");
        assert!(round.contains("Flor") && round.contains("Karla"), "{round}");
    }
    asleep.signal(Signal::CONT);
    asleep.expect(&["Reconnected.", WAITING]);
    assert_eq!(server.scores(), [""; 0]);
}

#[test]
fn giving_up_on_an_opponent_who_is_away_loses_no_round() {
    let server = Server::start(&[]);
    let link = Proxy::to(&server.address);
    let (mut flor, mut karla) = server.pair_at([&server.address, &link.address]);
    play(&mut flor, &mut karla, "51");
    link.cut();
    flor.expect(&["Karla lost the connection."])
        .finish()
        .ends_with(&["Rounds played: 0", "Champion: none"]);
    assert_eq!(server.scores(), [""; 0]);
}

#[test]
fn a_player_who_is_forgotten_during_a_probe_does_not_stay() {
    let mut server = Server::start(&[]);
    let mut asleep = Raw::opening(&server.address, &Key::new(), seek(1));
    assert!(matches!(asleep.receive(), Some(ServerMessage::Waiting(_))));
    let mut karla = server.karla.join(&server.address);
    while asleep.receive().unwrap() != ServerMessage::Probe {}
    let joined = server.logs("name=\"Karla\"");
    let id = &joined.split("player=").nth(1).unwrap()[..8];
    assert_eq!(Server::run_in(server.dir.path(), &["forget", id]).wait().code, Some(0));
    karla.wait().fails_with(&["ask them why"]);
}

/// Returns a player who has yet to answer a probe, their opponent's second client, and its id.
fn run_again_during_a_probe(server: &mut Server, key: &Key) -> (Raw, Raw, String) {
    let mut probed = Raw::opening(&server.address, &Key::new(), seek(1));
    assert!(matches!(probed.receive(), Some(ServerMessage::Waiting(_))));
    let killed = Raw::opening(&server.address, key, seek(2));
    while probed.receive().unwrap() != ServerMessage::Probe {}
    drop(killed);
    let again = Raw::opening(&server.address, key, seek(3));
    let joined = server.logs("connection{id=3");
    (probed, again, joined.split("player=").nth(1).unwrap()[..8].into())
}

#[test]
fn a_client_that_is_run_again_while_its_match_is_starting_gets_that_seat() {
    let mut server = Server::start(&["--max-connections", "2"]);
    let (mut probed, mut again, _) = run_again_during_a_probe(&mut server, &Key::new());
    probed.send(&[ClientMessage::Present]);
    let answer = again.receive();
    assert!(matches!(answer, Some(ServerMessage::Seated(_))), "{answer:?}");
}

#[test]
fn a_client_that_waits_behind_a_starting_match_is_forgotten_too() {
    let (mut server, key) = (Server::start(&[]), Key::new());
    let (mut probed, mut again, id) = run_again_during_a_probe(&mut server, &key);
    let mut viewer = Raw::opening(&server.address, &key, Opening::Lobby { room: None });
    viewer.receive().unwrap();
    let mut forget = Server::run_in(server.dir.path(), &["forget", &id]);
    let removed = ServerMessage::Rejected(Rejection::Removed);
    while viewer.receive().unwrap() != removed {}
    probed.send(&[ClientMessage::Present]);
    while again.receive().unwrap() != removed {}
    assert_eq!(forget.wait().code, Some(0));
}

#[test]
fn a_newcomer_behind_six_who_ignore_the_probe_is_kept_waiting_and_then_seated() {
    let server = Server::start(&[]);
    let wait = |number| {
        let token = Token([number; 16]);
        let seek = Opening::Seek { name: Default::default(), room: None, token, wish: Wish::Wait };
        let mut deaf = Raw::opening(&server.address, &Key::new(), seek);
        assert!(matches!(deaf.receive(), Some(ServerMessage::Waiting(_))));
        deaf
    };
    let mut deaf = Vec::from_iter((0..6).map(wait));
    let mut flor = server.flor.play(&["join", &server.address, "--wait"]);
    flor.expect(&[WAITING]);
    let mut karla = server.karla.join(&server.address);
    while !deaf.is_empty() {
        deaf.iter_mut().for_each(|deaf| deaf.send(&[ClientMessage::Ping]));
        let mut probed = deaf.remove(0);
        probed.stream.read_to_end(&mut Vec::new()).unwrap_err();
    }
    karla.expect(&[WAITING, "Round 1: Flor [X] vs Karla [O]"]);
    assert!(!karla.out.seen.contains(&"Reconnecting.".into()));
}
