//! The wire as its description shows it, and peers that speak another version.

use std::io::Read;

use tictactoe_protocol::wire::{ServerMessage, preamble};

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

#[test]
fn a_client_that_sends_the_documented_bytes_plays() {
    let server = Server::start(&["--turn-time", "0"]);
    let mut flor = Raw::greeted(&server.address, &Key::new());
    flor.write(&bytes(&format!("0018 08 04466c6f72 00 {} 00", "ab".repeat(16))));
    expect(&mut flor, "0003 00 00 3c");
    expect(&mut flor, "0004 0f");
    let mut karla = server.karla.join(&server.address);
    // The count of players may change before the probe comes.
    while flor.receive().unwrap() != ServerMessage::Probe {}
    flor.write(&bytes("0001 0a"));
    expect(&mut flor, "0012 01 01 04466c6f72 054b61726c61 0100 003c 00");
    expect(&mut flor, "0021 09");
    expect(&mut flor, "0013 02 00 01 00 000000 00");
    flor.write(&bytes("0004 01 01 01 05"));
    expect(&mut flor, "0014 02 00 01 0105");
    karla.feed("1\n");
    expect(&mut flor, "0015 02 00 01 020501");
}

#[test]
fn a_client_of_another_version_is_told_the_servers() {
    let mut server = Server::start(&[]);
    for version in [0, 1, 3] {
        let mut other = Raw::connect_as(&server.address, Some(&Key::new()));
        assert_eq!(other.swap_preambles(version), preamble::encode(2));
        assert_eq!(other.receive(), None);
        drop(other);
        server.logs(&format!("protocol version {version} and this server 2"));
    }
    server.assert_playable();
}

#[test]
fn a_server_of_another_version_is_named_with_who_must_upgrade() {
    for (version, advice) in [(3, "Upgrade this client"), (1, "upgrade the server")] {
        let (mock, flor) = (Mock::new(), Person::new("Flor"));
        let mut client = flor.join(&mock.address);
        let mut server = mock.accept();
        assert_eq!(server.swap_preambles(version), preamble::encode(2));
        client.wait().fails_with(&[&format!("version {version}"), "client version 2", advice]);
    }
}
