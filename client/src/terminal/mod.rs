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
use tictactoe_ui::{FrontEnd, Terminal, Window, is_utf8_locale};

use platform::Tty;
#[cfg(windows)]
pub(crate) use platform::{wait_for_enter, was_double_clicked};

/// Uses plain mode if asked to, or if the terminal cannot show the full screen.
pub(crate) fn open(wants_plain: bool, in_words: bool, wants_ascii: bool) -> io::Result<Terminal> {
    let (input_is_terminal, output_is_terminal) =
        (io::stdin().is_terminal(), io::stdout().is_terminal());
    let is_dumb = env::var_os("TERM").is_some_and(|term| term == "dumb");
    let front_end =
        if wants_plain || in_words || is_dumb || !input_is_terminal || !output_is_terminal {
            FrontEnd::Plain { input_is_terminal, output_is_terminal, in_words }
        } else {
            let window = Tty::new()?;
            restore_on_panic(window.clone());
            FrontEnd::Screen {
                window: Box::new(window),
                colour: env::var_os("NO_COLOR").is_none_or(|value| value.is_empty()),
                unicode: !wants_ascii && has_unicode(),
            }
        };
    Ok(Terminal {
        input: Box::new(platform::stdin()),
        output: Box::new(tokio::io::stdout()),
        errors: Box::new(tokio::io::stderr()),
        signals: platform::signals()?,
        front_end,
    })
}

/// Otherwise the message would vanish with the alternate screen, and the shell would get no echo.
fn restore_on_panic(window: Tty) {
    let report = panic::take_hook();
    panic::set_hook(Box::new(move |panic| {
        // That ends only one SSH connection or one search for nearby games, and the player plays on.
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

fn has_unicode() -> bool {
    cfg!(windows) || is_utf8_locale(|name| env::var(name).ok()) == Some(true)
}

#[cfg(all(test, unix))]
mod tests {
    use std::io::Read;

    use tictactoe_tests::terminal::{CommandBuilder, Terminal};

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
            println!("\x1b[?1049h\x1b[?1000hready");
            io::stdin().read_exact(&mut [0]).unwrap();
            let _ = thread::spawn(|| panic!("planted")).join();
            return;
        }
        let mut command = CommandBuilder::new(env::current_exe().unwrap());
        command.args(["a_panic_restores_the_terminal", "--nocapture"]);
        command.env(IN_CHILD, "1");
        command.env("RUST_BACKTRACE", "0");
        let mut child = Terminal::start(command, 80, 24).unwrap();
        child.wait_for("ready").unwrap();
        assert!(!child.is_as_it_was());
        child.press("x").unwrap();
        assert_eq!(child.wait_for_exit().unwrap().exit_code(), 1);
        assert!(child.is_as_it_was() && child.screen().contents().contains("planted"));
    }
}
