//! TLS, and whose key is trusted.

use std::{
    fs,
    io::{Read, Write},
};

use anyhow::Result;
use tictactoe_protocol::wire::preamble;

use crate::support::{Key, Mock, Person, Proxy, Raw, Server};

const WAITING: &str = "Waiting for an opponent.";

#[test]
fn nothing_travels_in_the_clear_and_nothing_clear_is_served() -> Result<()> {
    let server = Server::start(&[]);
    let link = Proxy::to(&server.address);
    server.flor.play(&["join", &link.address, "--room", "otter"]).expect(&[WAITING]);
    let carried = String::from_utf8_lossy(&link.carried()).to_lowercase();
    assert!(["flor", "otter", "tictactoe"].iter().all(|secret| !carried.contains(secret)));
    let (mut clear, mut answer) = (Raw::socket(&server.address), String::new());
    clear.write_all(&preamble::encode(preamble::VERSION))?;
    clear.read_to_string(&mut answer)?;
    assert!(answer.contains("only TLS"));
    Ok(())
}

#[test]
fn a_client_without_a_certificate_or_without_its_key_is_not_greeted() {
    let mut server = Server::start(&[]);
    for (key, reason) in [(None, "no certificates"), (Some(Key::new().copied()), "BadSignature")] {
        let mut stranger = Raw::connect_as(&server.address, key.as_ref());
        let _ = stranger.stream.write_all(&preamble::encode(preamble::VERSION));
        assert!(stranger.stream.read_exact(&mut [0]).is_err());
        server.logs(reason);
    }
}

#[test]
fn a_server_with_a_copied_certificate_is_told_nothing() {
    let (mock, flor) = (Mock::new(), Person::new("Flor"));
    let mut client = flor.join(&mock.address);
    assert!(!mock.is_shown_a_certificate(&Key::new().copied()));
    client.wait().fails_with(&["BadSignature"]);
}

#[test]
fn a_server_whose_key_is_not_the_remembered_one_never_sees_the_players() {
    let server = Server::start(&[]);
    let link = Proxy::to(&server.address);
    server.flor.join(&link.address).expect(&[WAITING]);
    let impostor = Mock::new();
    link.lead_to(&impostor.address);

    let mut flor = server.flor.join(&link.address);
    assert!(!impostor.is_shown_a_certificate(&Key::new()));
    flor.wait().fails_with(&["different key"]);

    // Karla remembers no key there, so she takes the first on trust.
    let _karla = server.karla.join(&link.address);
    assert!(impostor.is_shown_a_certificate(&Key::new()));
}

/// Flor has met one server at an address where another now answers.
fn taken_over() -> (Server, Server, Proxy) {
    let (mut first, second) = (Server::start(&[]), Server::start(&[]));
    let link = Proxy::to(&first.address);
    let fingerprint = first.program.out.containing("Server fingerprint: ");
    first.flor.join(&link.address).expect(&[&fingerprint, WAITING]);
    link.lead_to(&second.address);
    (first, second, link)
}

#[test]
fn from_a_pipe_a_changed_key_exits_with_a_remedy_that_works() -> Result<()> {
    let (first, _second, link) = taken_over();
    let exit = first.flor.join(&link.address).wait();
    exit.fails_with(&["different key", "servers.txt"]);
    let mut file = fs::File::options().append(true).open(first.flor.dir().join("servers.txt"))?;
    writeln!(file, "{}", exit.err.lines().last().unwrap())?;
    first.flor.join(&link.address).expect(&[WAITING]);
    Ok(())
}

#[test]
#[cfg_attr(windows, ignore = "needs a Unix pseudo-terminal")]
fn at_a_terminal_a_changed_key_is_a_question_and_a_yes_adds_it() -> Result<()> {
    for (mode, enter) in [(&[][..], ""), (&["--plain"], "\r")] {
        let (first, _second, link) = taken_over();
        let args = [&["join", &link.address, "--name", "Flor"], mode].concat();
        let mut declines = first.flor.at_terminal(&args);
        declines.wait_for("Trust this key too?")?;
        declines.press(&format!("n{enter}"))?;
        assert_eq!(declines.wait_for_exit()?.exit_code(), 1);
        let mut accepts = first.flor.at_terminal(&args);
        accepts.wait_for("Trust this key too?")?;
        accepts.press(&format!("y{enter}"))?;
        accepts.wait_for(WAITING)?;
        link.lead_to(&first.address);
        first.flor.play(&["join", &link.address, "--room", "a"]).expect(&[WAITING]);
    }
    Ok(())
}

#[test]
fn a_player_who_reconnects_shows_nothing_to_a_server_with_another_key() {
    let server = Server::start(&[]);
    let link = Proxy::to(&server.address);
    let (mut flor, _karla) = server.pair_at([&link.address, &server.address]);
    let impostor = Mock::new();
    link.lead_to(&impostor.address);
    link.cut();
    link.repair();
    assert!(!impostor.is_shown_a_certificate(&Key::new()));
    flor.wait().fails_with(&["another key"]);
}

#[test]
fn terminals_that_make_a_key_at_once_share_one() {
    let mut server = Server::start(&[]);
    let _clients: Vec<_> = (0..6).map(|_| server.flor.join(&server.address)).collect();
    let player = |line: String| line.split("player=").nth(1).unwrap()[..8].to_owned();
    let keys: Vec<_> = (0..6).map(|_| player(server.logs("joining"))).collect();
    assert!(keys.iter().all(|key| *key == keys[0]), "{keys:?}");
}

#[cfg(unix)]
#[test]
fn key_files_are_private() -> Result<()> {
    use std::os::unix::fs::PermissionsExt;

    let server = Server::start(&[]);
    server.flor.join(&server.address).expect(&[WAITING]);
    for file in [server.dir.path().join("server.key"), server.flor.dir().join("player.key")] {
        assert_eq!(fs::metadata(file)?.permissions().mode() & 0o777, 0o600);
    }
    Ok(())
}
