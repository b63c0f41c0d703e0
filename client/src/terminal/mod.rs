//! This process's terminal, in the form that the ui takes.

#[cfg_attr(unix, path = "unix.rs")]
#[cfg_attr(windows, path = "windows.rs")]
mod platform;

use std::{
    env,
    io::{self, IsTerminal, Write},
    panic, process, thread,
};

use tictactoe_server::{NEARBY_THREAD, SSH_THREAD};
use tictactoe_ui::{FrontEnd, Look, LookFlags, System, Terminal, Window};

use platform::Tty;
#[cfg(windows)]
pub(crate) use platform::{wait_for_enter, was_double_clicked};

const NO_SCREEN: &str =
    "note: this terminal cannot show the full screen, so the game is in plain mode";

/// Opens this process's terminal. A command that `only_prints` gets plain mode, whatever the
/// terminal can show.
pub(crate) fn open(flags: LookFlags, only_prints: bool) -> io::Result<Terminal> {
    let input_is_terminal = io::stdin().is_terminal();
    let output_is_terminal = io::stdout().is_terminal();
    let may_draw = input_is_terminal && output_is_terminal && !only_prints;
    let system = if cfg!(windows) { System::Windows } else { System::Unix };
    let variable = |name: &str| Some(env::var_os(name)?.to_string_lossy().into_owned());
    let plain = |in_words| FrontEnd::Plain { input_is_terminal, output_is_terminal, in_words };
    let front_end = match Look::choose(flags, may_draw, system, variable) {
        Look::Plain { in_words } => plain(in_words),
        Look::Screen(theme) => match Tty::new() {
            Ok(window) => {
                restore_on_panic(window.clone());
                FrontEnd::Screen { window: Box::new(window), theme }
            }
            // Git Bash's pipes pass for a terminal, but have no console behind them.
            Err(_) => {
                let _ = writeln!(io::stderr(), "{NO_SCREEN}");
                plain(false)
            }
        },
    };
    Ok(Terminal {
        input: Box::new(platform::stdin()),
        output: Box::new(tokio::io::stdout()),
        errors: Box::new(tokio::io::stderr()),
        error_width: if io::stderr().is_terminal() { platform::size().0 } else { 0 },
        signals: platform::signals(matches!(front_end, FrontEnd::Screen { .. }))?,
        front_end,
    })
}

/// Restores the terminal on a panic. Its message would otherwise vanish with the alternate screen.
fn restore_on_panic(window: Tty) {
    let report = panic::take_hook();
    panic::set_hook(Box::new(move |panic| {
        // A panic there ends only one SSH connection or one search for nearby games, and the player plays on.
        if matches!(thread::current().name(), Some(SSH_THREAD | NEARBY_THREAD)) {
            return;
        }
        let _ = write!(io::stdout(), "{}", tictactoe_ui::LEAVE);
        let _ = io::stdout().flush();
        let _ = window.clone().set_raw(false);
        report(panic);
        // No other thread may go on drawing.
        process::exit(1);
    }));
}

#[cfg(all(test, unix))]
mod tests {
    use std::io::{BufRead, BufReader, Read};

    use portable_pty::{CommandBuilder, PtySize, native_pty_system};

    use super::*;

    const IN_CHILD: &str = "TICTACTOE_TEST_PANIC";

    /// The test runs itself again in a pseudo-terminal, where it panics on another thread.
    #[test]
    fn a_panic_restores_the_terminal_and_stays_visible_unless_the_game_can_go_on() {
        if env::var_os(IN_CHILD).is_some() {
            let mut window = Tty::new().unwrap();
            restore_on_panic(window.clone());
            window.set_raw(true).unwrap();
            for name in [SSH_THREAD, NEARBY_THREAD] {
                let helper = thread::Builder::new().name(name.into());
                assert!(helper.spawn(|| panic!("survived")).unwrap().join().is_err());
            }
            println!("ready");
            io::stdin().read_exact(&mut [0]).unwrap();
            let _ = thread::spawn(|| panic!("planted")).join();
            return;
        }
        let mut command = CommandBuilder::new(env::current_exe().unwrap());
        command.args(["a_panic_restores_the_terminal", "--nocapture"]);
        command.env(IN_CHILD, "1");
        command.env("RUST_BACKTRACE", "0");
        let pty = native_pty_system().openpty(PtySize::default()).unwrap();
        let settings = pty.master.get_termios();
        let mut child = pty.slave.spawn_command(command).unwrap();
        drop(pty.slave);
        let mut keyboard = pty.master.take_writer().unwrap();
        let mut lines = BufReader::new(pty.master.try_clone_reader().unwrap()).lines();
        assert!(lines.any(|line| line.unwrap().ends_with("ready")));
        assert_ne!(pty.master.get_termios(), settings);

        keyboard.write_all(b"x").unwrap();
        let written: String = lines.map_while(Result::ok).collect();
        assert_eq!(child.wait().unwrap().exit_code(), 1);
        assert_eq!(pty.master.get_termios(), settings);
        let (_, in_shell) = written.split_once(tictactoe_ui::LEAVE).unwrap();
        assert!(in_shell.contains("planted"), "{written:?}");
    }
}
