//! What strangers send to a server. None is seated, and no match notices.

use std::io::{Read, Write};

use tictactoe_protocol::{
    rules::Refusal,
    wire::{ClientMessage, Opening, Rejection, ServerMessage},
};

use crate::support::{Key, Raw, Server, X_WINS, play};

/// Runs `abuse` beside a live match, which must then finish as usual.
fn unnoticed(abuse: impl FnOnce(&mut Server)) {
    let mut server = Server::start(&[]);
    let (mut flor, mut karla) = server.pair();
    abuse(&mut server);
    play(&mut flor, &mut karla, X_WINS);
    karla.expect(&["Flor wins."]);
    assert!(!karla.out.seen.iter().any(|line| line.contains("onnect")), "{:#?}", karla.out.seen);
    server.assert_playable();
}

#[test]
fn a_browser_is_told_what_this_is() {
    unnoticed(|server| {
        let (mut browser, mut page) = (Raw::socket(&server.address), String::new());
        browser.write_all(b"GET / HTTP/1.1\r\nHost: localhost\r\n\r\n").unwrap();
        browser.read_to_string(&mut page).unwrap();
        assert!(page.starts_with("HTTP/1.0 400") && page.contains("tictactoe join"), "{page}");
    });
}

#[test]
fn a_silent_connection_is_closed() {
    unnoticed(|server| {
        let mut half_way = Raw::greeted(&server.address, &Key::new());
        assert_eq!(Raw::socket(&server.address).read(&mut [0]).unwrap(), 0);
        assert_eq!(half_way.receive(), Some(ServerMessage::Rejected(Rejection::TooSlow)));
        server.logs("no handshake within 10s");
    });
}

#[test]
fn a_bad_first_frame_is_rejected_with_its_reason_in_the_log() {
    unnoticed(|server| {
        for (frame, reason) in [
            (&[0xFF, 0xFF][..], "larger than 2048 bytes"),
            (&[0, 10, 8, 253, 0, 0, 0, 0, 0, 0, 0, 16], "claims more bytes"),
            (&[0, 2, 3, 0], "bytes follow its end"),
            (&[0, 3, 8, 1, 0x1B], "control"),
            (&[0, 1, 3], "out of place"),
        ] {
            let mut stranger = Raw::greeted(&server.address, &Key::new());
            stranger.write(frame);
            assert_eq!(stranger.receive(), Some(ServerMessage::Rejected(Rejection::BadMessage)));
            assert_eq!(stranger.receive(), None);
            drop(stranger);
            server.logs(reason);
        }
    });
}

#[test]
fn a_cut_off_frame_seats_no_one() {
    unnoticed(|server| {
        let mut stranger = Raw::greeted(&server.address, &Key::new());
        stranger.write(&[0, 40, 0, 4, b'F']);
        stranger.socket.shutdown(std::net::Shutdown::Write).unwrap();
        assert_eq!(stranger.receive(), Some(ServerMessage::Rejected(Rejection::BadMessage)));
        server.logs("in the middle of a message");
    });
}

#[test]
fn a_player_who_never_reads_is_dropped_and_stalls_no_one() {
    unnoticed(|server| {
        let (mut deaf, mut opponent) = Raw::pair(&server.address);
        let flood = Raw::frames(&vec![ClientMessage::Rematch { round: 9 }; 10_000]);
        let dropped = (0..2_000).any(|_| deaf.stream.write_all(&flood).is_err());
        assert!(dropped && opponent.game().ending().is_some());
    });
}

#[test]
fn garbage_in_a_match_ends_that_match() {
    unnoticed(|server| {
        let (mut one, mut two) = Raw::pair(&server.address);
        one.write(&[0, 4, 1, 1, 1, 10]);
        assert_eq!(one.receive(), Some(ServerMessage::Rejected(Rejection::BadMessage)));
        assert!(two.game().ending().is_some());
    });
}

#[test]
fn a_second_opening_is_refused_and_the_turn_is_kept() {
    let server = Server::start(&[]);
    let (mut one, mut two) = Raw::pair(&server.address);
    one.open(Opening::Scores { top: 1 });
    assert_eq!(one.receive(), Some(ServerMessage::Refused(Refusal::NotAsked)));
    Raw::play_round(&mut one, &mut two, 1);
}

#[test]
fn a_flood_of_useless_messages_is_cut_off_after_a_hundred() {
    unnoticed(|server| {
        for useless in [ClientMessage::Ping, ClientMessage::Rematch { round: 1 }] {
            let mut waiting = Raw::join(&server.address, "Flood");
            waiting.send(&vec![useless; 1000]);
            let answers: Vec<_> = std::iter::from_fn(|| waiting.receive()).collect();
            assert_eq!(answers.last(), Some(&ServerMessage::Rejected(Rejection::TooManyRefusals)));
            assert!((100..200).contains(&answers.len()));
        }
    });
}
