//! What a client meets instead of a good server. Each is named, with what to try.

use tictactoe_protocol::{
    rules::{FirstMove, Match},
    wire::{ServerMessage, preamble},
};

use crate::support::{ClosedPort, Mock, Person, Raw, Server};

#[test]
fn a_closed_port_is_refused() {
    let port = ClosedPort::new();
    let address = port.address.to_string();
    Person::new("Flor").join(&address).wait().fails_with(&[&address, "refused", "is running"]);
}

#[test]
fn a_server_that_never_answers_times_out() {
    let mock = Mock::new();
    Person::new("Flor").join(&mock.address).wait().fails_with(&["timed out", "Check the port"]);
}

#[test]
fn an_unknown_host_is_named() {
    // Too long for a DNS label, so the lookup fails without leaving this machine.
    let host = format!("{}.invalid", "a".repeat(64));
    Person::new("Flor").join(&host).wait().fails_with(&[&host, "unknown host", "spelling"]);
}

#[test]
fn a_port_in_use_is_named_by_server_and_host() {
    let server = Server::start(&[]);
    let listen = ["--listen", &server.address];
    let said = [&server.address, "in use", "--listen"];
    server.flor.play(&[&["host"], &listen[..]].concat()).wait().fails_with(&said);
    Server::run_in(server.karla.dir(), &listen).wait().fails_with(&said);
}

#[test]
fn the_client_is_as_careful_as_the_server() {
    let unseated = Raw::frames(&[ServerMessage::View(Match::new(FirstMove::Fixed).into())]);
    for (frame, reason) in [
        (&[0xFF, 0xFF][..], "larger than 2048 bytes"),
        (&[0, 11, 1, 0, 253, 0, 0, 0, 0, 0, 0, 0, 16], "claims more bytes"),
        (&[0, 3, 4, 0, 0], "bytes follow its end"),
        (&[0, 7, 1, 0, 4, 0x1B, b'[', b'2', b'J'], "control"),
        (&[0, 10, 2, 0, 1, 2, 5, 5, 0, 0, 0, 0], "square 5 is taken"),
        (&unseated, "out of place"),
    ] {
        let (mock, flor) = (Mock::new(), Person::new("Flor"));
        let mut client = flor.join(&mock.address);
        let mut server = mock.accept();
        server.swap_preambles(preamble::VERSION);
        server.write(frame);
        let exit = client.wait();
        exit.fails_with(&[reason]);
        assert!(!exit.err.contains('\x1b') && !exit.out.concat().contains('\x1b'));
    }
}

#[test]
fn something_else_on_the_port_is_named() {
    let (mock, flor) = (Mock::new(), Person::new("Flor"));
    let mut client = flor.join(&mock.address);
    let mut server = mock.accept();
    std::io::Write::write_all(&mut server.socket, b"SSH-2.0-OpenSSH_9.2\r\n").unwrap();
    client.wait().fails_with(&["does not speak the tictactoe protocol"]);
}
