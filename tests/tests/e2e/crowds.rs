//! More connections than a server can take.

use std::{io::Read, net::TcpStream};

use tictactoe_protocol::wire::{ClientMessage, Opening, ServerMessage};

use crate::support::{Person, Raw, Server, X_WINS, play};

#[test]
fn thirty_pupils_behind_one_address_play_with_the_defaults() {
    let (server, pupil) = (Server::start(&[]), Person::new("Pupil"));
    // With one key and one name, a pupil who is slow to answer would have their seat taken back.
    let join = |number| pupil.run(&["join", &server.address, "--name", &format!("Pupil {number}")]);
    let mut class: Vec<_> = (0..30).map(join).collect();
    for pupil in &mut class {
        pupil.feed("1\n2\n3\n4\n5\n6\n7\n8\n9\nn\n");
    }
    for pupil in &mut class {
        assert_eq!(pupil.wait().count("Rounds played: 1"), 1);
    }
}

#[test]
fn a_full_server_says_so_and_still_lets_its_players_back() {
    let server = Server::start(&["--max-connections", "2"]);
    let (one, mut two) = Raw::pair(&server.address);
    let (key, token) = (one.key.clone(), one.token);
    drop(one);
    two.game();
    server.flor.join(&server.address).wait().fails_with(&["the server is full"]);
    let mut back = Raw::opening(&server.address, &key, Opening::Resume(token));
    assert!(matches!(back.receive(), Some(ServerMessage::Seated(_))));
    drop(back);
    two.send(&[ClientMessage::Leave]);
    while two.receive().is_some() {}
    server.flor.join(&server.address).expect(&["Waiting for an opponent."]);
}

fn silent_crowd(server: &Server, size: usize) -> Vec<TcpStream> {
    let files = rlimit::increase_nofile_limit(8192).unwrap() as usize;
    (0..size.min(files / 2)).map(|_| Raw::socket(&server.address)).collect()
}

#[test]
fn thousands_of_silent_connections_keep_no_one_out_and_do_not_flood_the_log() {
    for limit in [&[][..], &["--max-connections", "50"]] {
        let mut server = Server::start(limit);
        let (mut flor, mut karla) = server.pair();
        let crowd = silent_crowd(&server, 2_000);
        server.assert_playable();
        play(&mut flor, &mut karla, X_WINS);
        if !limit.is_empty() {
            assert_eq!((&crowd[0]).read(&mut [0]).unwrap(), 0, "the oldest goes first");
        }
        server.program.kill();
        assert!(server.program.wait().err.lines().count() < 100);
    }
}

#[cfg(target_os = "linux")]
#[test]
fn out_of_files_matches_go_on_without_a_spin_or_a_log_flood_and_players_get_in_afterwards() {
    use rlimit::{Resource, prlimit};

    let mut server = Server::start(&[]);
    let (mut flor, mut karla) = server.pair();
    let (pid, mut before) = (server.program.id().cast_signed(), (0, 0));
    prlimit(pid, Resource::NOFILE, None, Some((&mut before.0, &mut before.1))).unwrap();
    prlimit(pid, Resource::NOFILE, Some((3, before.1)), None).unwrap();
    let _crowd = silent_crowd(&server, 20);
    server.logs("cannot accept connections");
    play(&mut flor, &mut karla, X_WINS);
    // A server that spins is never found asleep.
    let stat = || std::fs::read_to_string(format!("/proc/{pid}/stat")).unwrap();
    assert!((0..100_000).any(|_| stat().contains(") S ")));
    prlimit(pid, Resource::NOFILE, Some(before), None).unwrap();
    server.assert_playable();
    server.program.kill();
    assert_eq!(server.program.wait().err.matches("cannot accept").count(), 1);
}

#[cfg(unix)]
#[test]
fn a_log_that_no_one_reads_holds_up_neither_play_nor_the_stop() {
    use std::{
        io::{BufRead, BufReader, Write},
        os::unix::net::UnixStream,
        process::Stdio,
    };

    let (dir, (_unread, mut log)) = (tempfile::tempdir().unwrap(), UnixStream::pair().unwrap());
    log.set_nonblocking(true).unwrap();
    while log.write(&[0; 4096]).is_ok() {}
    log.set_nonblocking(false).unwrap();
    let mut command = crate::support::Program::command(
        "tictactoe-server",
        dir.path(),
        &["--listen", "127.0.0.1:0"],
    );
    let mut server =
        command.stdout(Stdio::piped()).stderr(std::os::fd::OwnedFd::from(log)).spawn().unwrap();
    let first = BufReader::new(server.stdout.take().unwrap()).lines().next().unwrap().unwrap();
    let (mut one, mut two) = Raw::pair(&first.replace("Listening on ", ""));
    // The last save then fails, and the line that says so has nowhere to go either.
    std::fs::remove_file(dir.path().join("scores.db")).unwrap();
    Raw::play_round(&mut one, &mut two, 1);
    rustix::process::kill_process(
        rustix::process::Pid::from_child(&server),
        rustix::process::Signal::TERM,
    )
    .unwrap();
    assert_eq!(server.wait().unwrap().code(), Some(1));
}
