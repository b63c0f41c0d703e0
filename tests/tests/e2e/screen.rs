//! The full screen in a real pseudo-terminal.

use std::{io::Read, sync::mpsc, thread};

use anyhow::Result;
use portable_pty::{CommandBuilder, PtySize, native_pty_system};
use rustix::process::{Pid, Signal, kill_process};
use tictactoe_tests::{programs::PATIENCE, terminal::Terminal};

use crate::support::{ClosedPort, Person, Server};

const LOCAL: &[&str] = &["local", "--name", "Flor", "--name", "Karla"];

#[test]
fn two_full_screen_clients_play_online() -> Result<()> {
    let server = Server::start(&[]);
    let mut flor = server.flor.at_terminal(&["join", &server.address, "--name", "Flor"]);
    flor.wait_for("Waiting for an opponent.")?;
    let mut karla = server.karla.at_terminal(&[]);
    karla.wait_for("Join a match")?;
    karla.press(&format!("2\x1b[200~tictactoe join {}\x1b[201~", server.address))?;
    karla.wait_for(&server.address)?;
    karla.press("\r")?;
    karla.wait_for("against Flor")?;
    karla.press("\r")?;
    flor.wait_for_bytes(b"\x07")?;
    flor.wait_for("Your turn.")?;
    // Square 1 by mouse, then by digits.
    flor.press("\x1b[<0;6;6M\x1b[<0;6;6m")?;
    for (player, seen, key) in [(1, '1', "4"), (0, '4', "2"), (1, '2', "5"), (0, '5', "3")] {
        let player = if player == 0 { &mut flor } else { &mut karla };
        player.wait_for(&format!("plays {seen}."))?;
        player.press(key)?;
    }
    karla.wait_for("Flor wins.")?;
    karla.press("y")?;
    flor.wait_for("Karla wants to play again.")?;
    flor.press("n")?;
    karla.wait_for("Flor left.")?;
    karla.press("a")?;
    karla.wait_for("Waiting for an opponent.")?;
    for player in [&mut flor, &mut karla] {
        player.press("\x03")?;
        assert!(player.wait_for_exit()?.success() && player.is_as_it_was());
        let shell = "Final score: Flor 1, Karla 0, draws 0\nRounds played: 1\nChampion: Flor";
        assert_eq!(player.screen().contents().trim(), shell);
    }
    Ok(())
}

#[test]
fn every_way_out_leaves_the_terminal_as_it_was() -> Result<()> {
    let flor = Person::new("Flor");
    for way in [Ok("q"), Ok("\x03"), Err(Signal::TERM), Err(Signal::INT)] {
        let mut terminal = flor.at_terminal(LOCAL);
        terminal.wait_for("your turn")?;
        assert!(!terminal.is_as_it_was());
        match way {
            Ok(keys) => terminal.press(keys)?,
            Err(signal) => kill_process(pid(&terminal), signal)?,
        }
        assert!(terminal.wait_for_exit()?.success() && terminal.is_as_it_was());
        terminal.wait_for("Champion: none")?;
    }
    Ok(())
}

fn pid(terminal: &Terminal) -> Pid {
    Pid::from_raw(terminal.process_id().unwrap().cast_signed()).unwrap()
}

#[test]
fn an_error_stays_visible_and_from_the_menu_it_returns_to_the_field() -> Result<()> {
    let (flor, port) = (Person::new("Flor"), ClosedPort::new());
    let closed = port.address.to_string();
    let mut direct = flor.at_terminal(&["join", &closed, "--name", "Flor"]);
    assert!(direct.wait_for_exit()?.exit_code() == 1 && direct.is_as_it_was());
    direct.wait_for("connection refused")?;
    assert!(!direct.screen().row_wrapped(0) && direct.screen().contents().lines().count() > 1);
    let mut menu = flor.at_terminal(&[]);
    menu.wait_for("Join a match")?;
    menu.press(&format!("2{closed}\r"))?;
    menu.wait_for("refused")?;
    menu.wait_for(&format!("› {closed}"))
}

/// The shell keeps SIGHUP to itself, so the client must notice the closed terminal on its own.
#[test]
fn a_closed_terminal_ends_the_client_and_keeps_its_seat() -> Result<()> {
    for mode in [&[][..], &["--plain"]] {
        let server = Server::start(&[]);
        let mut flor = server.flor.join(&server.address);
        flor.expect(&["Waiting for an opponent."]).feed("1\n");
        let join = ["join", &server.address, "--name", "Karla"];
        let client = server.karla.terminal_command(&[&join, mode].concat());
        let mut shell = CommandBuilder::new("sh");
        shell.args(["-c", r#"trap '' HUP; "$@"; exit $?"#, "sh"]);
        shell.args(client.get_argv());
        shell.env("TERM", "xterm");
        shell.env("TICTACTOE_DATA_DIR", server.karla.dir());
        let pair = native_pty_system().openpty(PtySize::default())?;
        let mut child = pair.slave.spawn_command(shell)?;
        let mut reader = pair.master.try_clone_reader()?;
        let mut seen = Vec::new();
        while !String::from_utf8_lossy(&seen).contains("plays") {
            let mut byte = [0];
            reader.read_exact(&mut byte)?;
            seen.extend(byte);
        }
        drop((reader, pair));
        let (sender, ended) = mpsc::sync_channel(1);
        thread::spawn(move || sender.send(child.wait()));
        assert!(ended.recv_timeout(PATIENCE)??.success());

        flor.expect(&["Karla lost the connection."]);
        let _karla = server.karla.join(&server.address);
        flor.expect(&["Karla is back."]);
    }
    Ok(())
}

#[test]
fn a_game_survives_any_resize() -> Result<()> {
    let flor = Person::new("Flor");
    let mut terminal = Terminal::start(flor.terminal_command(LOCAL), 0, 0)?;
    terminal.wait_for_bytes(b"turn.")?;
    terminal.resize(80, 24)?;
    terminal.wait_for("Flor, your turn.")?;
    terminal.press("5")?;
    terminal.wait_for("Karla, your turn.")?;
    terminal.resize(20, 5)?;
    terminal.wait_for("too small")?;
    terminal.resize(30, 14)?;
    terminal.wait_for("[(X)]")
}

#[test]
fn without_colour_or_utf_8_neither_is_sent() -> Result<()> {
    let flor = Person::new("Flor");
    for (flags, variable, value) in [
        (&[][..], "LC_ALL", "C"),
        (&[], "TICTACTOE_ASCII", "1"),
        (&["--ascii"], "LC_ALL", "C.UTF-8"),
    ] {
        let mut command = flor
            .terminal_command(&[&["local", "--name", "José", "--name", "Karla"], flags].concat());
        command.env("NO_COLOR", "1");
        command.env(variable, value);
        let mut terminal = Terminal::start(command, 80, 24)?;
        terminal.wait_for("your turn")?;
        terminal.press("14253")?;
        terminal.wait_for("Play again?")?;
        assert!(terminal.written.is_ascii());
        let mut cells = (0..24).flat_map(|row| (0..80).map(move |column| (row, column)));
        assert!(cells.all(|(row, column)| terminal.screen().cell(row, column).unwrap().fgcolor()
            == vt100::Color::Default));
        assert!(terminal.screen().cell(0, 1).unwrap().bold());
    }
    Ok(())
}

#[test]
fn ctrl_z_or_sigtstp_gives_the_shell_a_normal_terminal_and_fg_goes_on() -> Result<()> {
    for is_by_key in [true, false] {
        let flor = Person::new("Flor");
        let mut shell = CommandBuilder::new("bash");
        let script = r#"(echo $BASHPID > "$0/pid"; exec "$@"); echo "shell: $?"; read -r; fg"#;
        shell.args(["-mc", script]);
        shell.arg(flor.dir());
        shell.args(flor.terminal_command(LOCAL).get_argv());
        shell.env("TICTACTOE_DATA_DIR", flor.dir());
        let mut terminal = Terminal::start(shell, 80, 24)?;
        terminal.wait_for("your turn")?;
        terminal.press("5")?;
        terminal.wait_for("Flor plays 5.")?;
        if is_by_key {
            terminal.press("\x1a")?;
        } else {
            let pid = std::fs::read_to_string(flor.dir().join("pid"))?.trim().parse()?;
            kill_process(Pid::from_raw(pid).unwrap(), Signal::TSTP)?;
        }
        terminal.wait_for("shell: 14")?;
        assert!(terminal.is_as_it_was());
        terminal.press("\n")?;
        terminal.wait_for("Flor plays 5.")?;
        terminal.press("1")?;
        terminal.wait_for("Karla plays 1.")?;
        terminal.press("q")?;
        assert!(terminal.wait_for_exit()?.success() && terminal.is_as_it_was());
    }
    Ok(())
}

#[test]
fn a_suspended_game_can_be_killed() -> Result<()> {
    let flor = Person::new("Flor");
    let mut shell = CommandBuilder::new("bash");
    shell.args([
        "-mc",
        r#""$@"; kill %1; while kill -0 %1; do wait -f %1; done; echo "it has gone""#,
        "bash",
    ]);
    shell.args(flor.terminal_command(LOCAL).get_argv());
    shell.env("TICTACTOE_DATA_DIR", flor.dir());
    let mut terminal = Terminal::start(shell, 80, 24)?;
    terminal.wait_for("your turn")?;
    terminal.press("\x1a")?;
    terminal.wait_for("it has gone")
}

#[test]
fn ctrl_z_with_no_shell_to_return_to_does_not_hang() -> Result<()> {
    let flor = Person::new("Flor");
    let mut terminal = flor.at_terminal(LOCAL);
    terminal.wait_for("your turn")?;
    terminal.press("\x1a5")?;
    terminal.wait_for("Flor plays 5.")
}

/// The other half, that it draws only on change, is tested on the state itself.
#[cfg(target_os = "linux")]
#[test]
fn an_idle_screen_never_wakes() -> Result<()> {
    let flor = Person::new("Flor");
    let mut terminal = flor.at_terminal(LOCAL);
    terminal.wait_for("your turn")?;
    let tasks = format!("/proc/{}/task", pid(&terminal));
    let activity = || -> Result<String> {
        let mut counters = String::new();
        for task in std::fs::read_dir(&tasks)? {
            let status = std::fs::read_to_string(task?.path().join("status"))?;
            counters.extend(status.lines().filter(|l| l.contains("ctxt") || l.contains("State")));
        }
        Ok(counters)
    };
    // Nothing happening is no event to wait on, so this looks for one whole quiet second.
    for _ in 0..20 {
        let before = activity()?;
        thread::sleep(std::time::Duration::from_millis(1100));
        if activity()? == before && !before.contains("running") {
            return Ok(());
        }
    }
    anyhow::bail!("the client keeps waking")
}
