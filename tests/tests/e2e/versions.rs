//! Version 1 of the wire beside version 2, in the released bytes.

use std::io::Read;

use tictactoe_protocol::wire::{ClientMessage, Phrase, Rejection, ServerMessage, preamble};

use crate::support::{Key, Mock, Person, Raw, Server};

fn bytes(hex: &str) -> Vec<u8> {
    hex::decode(hex.replace(' ', "")).unwrap()
}

/// The next frame must start with these bytes.
#[track_caller]
fn expect(raw: &mut Raw, start: &str) {
    let mut frame = vec![0; 2];
    raw.stream.read_exact(&mut frame).unwrap();
    frame.resize(2 + usize::from(u16::from_be_bytes([frame[0], frame[1]])), 0);
    raw.stream.read_exact(&mut frame[2..]).unwrap();
    assert!(frame.starts_with(&bytes(start)), "{} is not {start}", hex::encode(frame));
}

const JOIN_AS_FLOR: &str = "0017 00 04466c6f72 00";

#[test]
fn an_old_client_plays_a_new_one_and_gets_only_what_its_version_has() {
    let server = Server::start(&["--turn-time", "0"]);
    let mut flor = Raw::greeted(&server.address, &Key::new());
    flor.write(&bytes(&format!("{JOIN_AS_FLOR} {}", "ab".repeat(16))));
    expect(&mut flor, "0003 00 00 3c");
    let mut karla = server.karla.join(&server.address);
    expect(&mut flor, "0012 01 01 04466c6f72 054b61726c61 0100 003c 00");
    expect(&mut flor, "0013 02 00 01 00 000000 00");
    flor.write(&bytes("0004 01 01 01 05"));
    expect(&mut flor, "0014 02 00 01 0105");
    karla
        .feed("hi\n")
        .expect(&["That was not shown to Flor, whose tictactoe is too old."])
        .feed("1\n");
    expect(&mut flor, "0015 02 00 01 020501");
    flor.send(&[ClientMessage::Say(Phrase::Hello)]);
    expect(&mut flor, "0002 04 00");
}

#[test]
fn an_old_client_cannot_open_with_a_new_message() {
    let server = Server::start(&[]);
    let mut old = Raw::opening(&server.address, &Key::new(), ClientMessage::Lobby { room: None });
    assert_eq!(old.receive(), Some(ServerMessage::Rejected(Rejection::BadMessage)));
}

#[test]
fn a_new_client_dials_an_old_server_again_with_version_1() {
    let (mock, key, flor) = (Mock::new(), Key::new(), Person::new("Flor"));
    let mut client = flor.join(&mock.address);
    assert_eq!(mock.accept_as(&key).swap_preambles(1), preamble::encode(2));
    let mut server = mock.accept_as(&key);
    assert_eq!(server.swap_preambles(1), preamble::encode(1));
    expect(&mut server, JOIN_AS_FLOR);
    server.write(&bytes("0012 01 07 04466c6f72 054b61726c61 0100 783c 00"));
    server.write(&bytes("000f 02 00 01 00 000000 00 00 0000 0000 00 00"));
    client
        .feed("hi\n5\n")
        .expect(&["Round 1: Flor [X] vs Karla [O]", "Phrases need a newer server."]);
    expect(&mut server, "0004 01 01 01 05");
}

#[test]
fn what_an_old_server_lacks_is_named() {
    for command in
        [&["lobby"][..], &["lobby", "--json"], &["join", "--wait"], &["join", "--match", "1"]]
    {
        let (mock, flor) = (Mock::new(), Person::new("Flor"));
        let mut client = flor.play(&[command, &[&mock.address]].concat());
        mock.accept().swap_preambles(1);
        client.wait().fails_with(&["a newer server"]);
    }
}
