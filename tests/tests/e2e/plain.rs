//! What people and scripts type in plain mode.

use std::{
    io::{BufRead, BufReader},
    process::Stdio,
};

use anyhow::Result;

use crate::support::{Person, Program, Server, X_WINS, play};

const PROMPT: &str = "Flor [X], choose a square (1-9):";

#[test]
fn each_bad_answer_gets_its_reason_and_keeps_the_turn() {
    let server = Server::start(&[]);
    let (mut flor, mut karla) = server.pair();
    play(&mut flor, &mut karla, "53");
    let (numbers, range) = ("Numbers only: type 1 to 9.", "Out of range: type 1 to 9.");
    for (line, reason) in [
        (b"abc".to_vec(), numbers),
        (b"1 2".to_vec(), numbers),
        (b"\xff\xfe".to_vec(), numbers),
        (vec![b'x'; 1 << 20], numbers),
        (b"0".to_vec(), range),
        (b"10".to_vec(), range),
        (vec![b'1'; 40], range),
        (vec![b'1'; 1 << 20], range),
        (b"3".to_vec(), "Square 3 is taken."),
    ] {
        flor.feed(line).feed("\n").expect(&[reason, PROMPT]);
    }
    flor.feed("\n").expect(&[PROMPT]).feed(" 1 \r\n");
    karla.expect(&["Flor plays 1."]);
}

#[test]
fn help_score_board_and_an_unclear_answer_ask_again() {
    let server = Server::start(&[]);
    let (mut flor, mut karla) = server.pair();
    flor.feed("HELP\n").out.containing("three of your marks");
    flor.feed("score\n").expect(&[PROMPT, "Score: Flor 0, Karla 0, draws 0", PROMPT]);
    play(&mut flor, &mut karla, X_WINS);
    let again = "Play again? (y/n)";
    flor.feed("7\nboard\n").expect(&[
        again,
        again,
        "Middle row: 4 is O, 5 is O, 6 is free.",
        again,
    ]);
}

#[test]
#[cfg_attr(windows, ignore = "needs a Unix pseudo-terminal")]
fn at_a_terminal_a_move_out_of_turn_is_refused_and_q_works_at_any_time() -> Result<()> {
    let server = Server::start(&[]);
    let mut flor = server.flor.join(&server.address);
    flor.expect(&["Waiting for an opponent."]);
    let mut karla =
        server.karla.at_terminal(&["join", &server.address, "--plain", "--name", "Karla"]);
    karla.wait_for("Round 1")?;
    karla.press("1\r")?;
    karla.wait_for("It is not your turn.")?;
    flor.feed("5\n");
    karla.wait_for("Karla [O], choose a square")?;
    karla.press("2\r")?;
    flor.expect(&["Karla plays 2."]);
    karla.press("q\rn\r")?;
    karla.wait_for("you lose this round")?;
    flor.feed("1\n");
    karla.wait_for("Flor plays 1.")?;
    karla.press("q\ry\r")?;
    assert!(karla.wait_for_exit()?.success());
    flor.expect(&["Flor wins: Karla left."]);
    Ok(())
}

#[test]
#[cfg_attr(windows, ignore = "needs a Unix pseudo-terminal")]
fn the_name_is_asked_once_at_a_terminal_and_a_pipe_uses_it() -> Result<()> {
    let server = Server::start(&[]);
    let mut first = server.flor.at_terminal(&["join", &server.address, "--plain"]);
    first.wait_for("Your name (Enter for Flor):")?;
    first.press("abcdefghijklmnopqrstuvwxyz\r")?;
    first.wait_for("A name can have at most 20 characters.")?;
    first.press("Florencia\r")?;
    first.wait_for("Waiting for an opponent.")?;
    server.flor.run(&["join", &server.address]).expect(&["You are Florencia (2)."]);
    Ok(())
}

#[test]
fn a_pipe_with_no_name_gets_a_neutral_one_of_its_own_that_takes_the_seat_back() {
    let server = Server::start(&[]);
    let join = |person: &Person| {
        let mut command = person.command(&["join", &server.address]);
        let mut program = Program::start(command.env("USER", "karla.schmidt"));
        let line = program.out.containing(". To choose a name, add --name NAME to a command");
        let name = line.strip_prefix("You play as ").unwrap().split('.').next().unwrap();
        assert!(name.starts_with("Player "), "{name}");
        (program, name.to_owned())
    };
    let (mut flor, flors_name) = join(&server.flor);
    let (mut karla, karlas_name) = join(&server.karla);
    assert_ne!(flors_name, karlas_name);
    play(&mut flor, &mut karla, "5");
    karla.kill();
    flor.expect(&[&format!("{karlas_name} lost the connection.")]);
    let (mut again, _) = join(&server.karla);
    flor.expect(&[&format!("{karlas_name} is back.")]);
    again.finish().ends_with(&["Champion: none"]);
}

#[cfg(unix)]
#[test]
fn ctrl_c_leaves_with_the_final_score() {
    let server = Server::start(&[]);
    let (mut flor, mut karla) = server.pair();
    play(&mut flor, &mut karla, "51");
    karla.signal(rustix::process::Signal::INT);
    karla.wait().ends_with(&["Rounds played: 1", "Champion: Flor"]);
}

#[test]
fn a_closed_stdout_ends_the_client_quietly() -> Result<()> {
    let server = Server::start(&[]);
    let mut flor = server.flor.join(&server.address);
    flor.expect(&["Waiting for an opponent."]);
    let mut command = server.karla.command(&["join", &server.address, "--name", "Karla"]);
    let mut karla =
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn()?;
    let _input = karla.stdin.take();
    BufReader::new(karla.stdout.take().unwrap()).read_line(&mut String::new())?;
    flor.feed("5\n").expect(&["Karla left."]);
    let output = karla.wait_with_output()?;
    assert_eq!((output.status.code(), output.stderr), (Some(0), vec![]));
    Ok(())
}

#[cfg(unix)]
#[test]
fn a_host_whose_output_is_blocked_still_leaves_the_match_on_sigterm() -> Result<()> {
    use std::{
        io::Write,
        os::{fd::OwnedFd, unix::net::UnixStream},
    };

    use rustix::process::{Pid, Signal, kill_process};

    let (flor, karla, (reader, mut stdout)) =
        (Person::new("Flor"), Person::new("Karla"), UnixStream::pair()?);
    let mut command = flor.command(&["host", "--listen", "127.0.0.1:0", "--name", "Flor"]);
    let mut host =
        command.stdin(Stdio::piped()).stdout(OwnedFd::from(stdout.try_clone()?)).spawn()?;
    let mut lines = BufReader::new(&reader).lines().map(Result::unwrap);
    let address =
        lines.find_map(|line| line.strip_prefix("Listening on ").map(String::from)).unwrap();
    lines.find(|line| line == "Waiting for an opponent.");
    // The flag is shared with the host's end, which has nothing to write until Karla comes.
    stdout.set_nonblocking(true)?;
    while stdout.write(&[0]).is_ok() {}
    stdout.set_nonblocking(false)?;
    let mut friend = karla.join(&address);
    friend.expect(&["You are Karla."]);
    kill_process(Pid::from_child(&host), Signal::TERM)?;
    friend.expect(&["Flor left."]).wait().ends_with(&["Champion: none"]);
    assert!(host.wait()?.success());
    Ok(())
}
