//! Matches through OpenSSH's own `ssh`, which CI installs: `cargo test openssh -- --ignored`.

use std::process::Command;

use portable_pty::CommandBuilder;
use rustix::process::Signal;
use tempfile::TempDir;
use tictactoe_tests::terminal::Terminal;

use crate::support::{Person, Program, Server, X_WINS, play};

/// Someone with `ssh` alone, and no configuration or agent.
struct Friend {
    options: Vec<String>,
    dir: TempDir,
}

impl Friend {
    fn new(key_type: Option<&str>) -> Self {
        let dir = TempDir::new().unwrap();
        let path = |name| dir.path().join(name).display().to_string();
        if let Some(kind) = key_type {
            let made = Command::new("ssh-keygen")
                .args(["-q", "-N", "", "-t", kind, "-f", &path("key")])
                .status();
            assert!(made.unwrap().success());
        }
        let options = format!(
            "-F /dev/null -l Karla -o IdentityAgent=none -o StrictHostKeyChecking=accept-new \
             -o LogLevel=ERROR -o IdentityFile={} -o UserKnownHostsFile={}",
            path("key"),
            path("hosts")
        );
        Self { options: options.split(' ').map(Into::into).collect(), dir }
    }

    fn join(&self, server: &Server) -> Program {
        let target = format!("ssh://{}", server.address);
        Program::start(Command::new("ssh").args(&self.options).args([&target, "join --name Karla"]))
    }

    /// Pastes an invitation's command into a shell.
    fn paste(&self, command: &str) -> Terminal {
        let mut shell = CommandBuilder::new("sh");
        shell.args(["-c", &command.replacen("ssh", &format!("ssh {}", self.options.join(" ")), 1)]);
        Terminal::start(shell, 80, 24).unwrap()
    }
}

#[test]
#[ignore = "needs ssh"]
fn from_a_pipe_each_key_keeps_a_record_and_a_guest_none() {
    let server = Server::start(&[]);
    for key_type in [Some("ed25519"), Some("ecdsa"), Some("rsa"), None] {
        let mut flor = server.flor.join(&server.address);
        flor.expect(&["Waiting for an opponent."]);
        let friend = Friend::new(key_type);
        let mut karla = friend.join(&server);
        play(&mut flor, &mut karla, X_WINS);
        let exit = karla.finish();
        assert_eq!((exit.code, exit.count("Champion: Flor")), (Some(0), 1));
    }
    assert_eq!(server.scores(), ["Flor 4-0-0", "Karla 0-0-1", "Karla 0-0-1", "Karla 0-0-1"]);
}

#[test]
#[ignore = "needs ssh"]
fn a_client_with_only_aes_ctr_plays_and_one_with_no_cipher_in_common_is_logged() {
    let mut server = Server::start(&[]);
    let with_cipher = |cipher: &str| {
        let mut friend = Friend::new(None);
        friend.options.extend(["-c".into(), cipher.into()]);
        friend
    };
    let friends = ["aes128-ctr", "aes256-ctr"].map(with_cipher);
    let mut first = friends[0].join(&server);
    first.expect(&["Waiting for an opponent."]);
    friends[1].join(&server).expect(&["Round 1: Karla [X] vs Karla (2) [O]"]);
    assert_eq!(with_cipher("3des-cbc").join(&server).finish().code, Some(255));
    server.logs("no cipher or other algorithm in common");
}

#[test]
#[ignore = "needs ssh"]
fn a_certificate_is_the_same_player_as_the_key_in_it() {
    let server = Server::start(&[]);
    let mut friend = Friend::new(Some("ed25519"));
    let key = friend.dir.path().join("key");
    let mut sign = Command::new("ssh-keygen");
    assert!(sign.args(["-q", "-I", "karla", "-s"]).args([&key, &key]).status().unwrap().success());
    for accepted in ["ssh-ed25519-cert-v01@openssh.com", "ssh-ed25519"] {
        let mut flor = server.flor.join(&server.address);
        flor.expect(&["Waiting for an opponent."]);
        friend.options.insert(0, format!("-oPubkeyAcceptedAlgorithms={accepted}"));
        let mut karla = friend.join(&server);
        play(&mut flor, &mut karla, X_WINS);
        assert_eq!([karla.finish().code, flor.finish().code], [Some(0); 2]);
    }
    assert_eq!(server.scores(), ["Flor 2-0-0", "Karla 0-0-2"]);
}

#[test]
#[ignore = "needs ssh"]
fn at_a_terminal_a_hosts_invitation_leads_to_the_match() {
    for (key_type, room) in [(Some("ed25519"), &[][..]), (None, &["--room", "it's on! \"$HOME\""])]
    {
        let (flor, friend) = (Person::new("Flor"), Friend::new(key_type));
        let mut host = flor.play(&[&["host", "--listen", "127.0.0.1:0"], room].concat());
        let line = host.out.containing("ssh -");
        host.expect(&["Waiting for an opponent."]).feed("1\n2\n3\n");
        let mut karla = friend.paste(line.trim());
        for (seen, key) in
            [("Your name", "\r"), ("Flor plays 1", "4"), ("Flor plays 2", "5"), ("Flor wins", "q")]
        {
            karla.wait_for(seen).unwrap();
            karla.press(key).unwrap();
        }
        assert!(karla.wait_for_exit().unwrap().success() && karla.is_as_it_was());
        assert!(karla.screen().contents().contains("Final score: Flor 1, Karla 0, draws 0"));
    }
}

#[test]
#[ignore = "needs ssh"]
fn a_frozen_ssh_is_noticed_and_the_same_command_takes_the_seat_back() {
    let (server, friend) = (Server::start(&[]), Friend::new(Some("ed25519")));
    let mut flor = server.flor.join(&server.address);
    flor.expect(&["Waiting for an opponent."]);
    let mut frozen = friend.join(&server);
    play(&mut flor, &mut frozen, "14");
    frozen.signal(Signal::STOP);
    flor.expect(&["Karla lost the connection."]);
    let mut karla = friend.join(&server);
    flor.expect(&["Karla is back."]);
    play(&mut flor, &mut karla, "253");
    frozen.signal(Signal::CONT);
    frozen.wait().fails_with(&["the seat is gone"]);
}
