//! Takes over the terminal, and gives it back on every way out.

use std::{
    io::{self, BufWriter, Stdout},
    mem::{self, ManuallyDrop},
    panic, process, thread,
};

use ratatui::{
    backend::CrosstermBackend,
    crossterm::{
        cursor::Show,
        event::{
            self, DisableBracketedPaste, DisableMouseCapture, EnableBracketedPaste,
            EnableMouseCapture, Event,
        },
        execute,
        style::Print,
        terminal::{EnterAlternateScreen, LeaveAlternateScreen, disable_raw_mode, enable_raw_mode},
    },
};
use tokio::{sync::mpsc, time::Instant};

use super::{App, Theme, draw};

pub(super) struct Terminal {
    /// Never dropped: its `Drop` reports to stderr, which panics once the terminal has closed.
    inner: ManuallyDrop<ratatui::Terminal<CrosstermBackend<BufWriter<Stdout>>>>,
    pub(super) events: mpsc::Receiver<Event>,
    has_mouse: bool,
}

impl Terminal {
    pub(super) fn take_over() -> io::Result<Self> {
        let report = panic::take_hook();
        panic::set_hook(Box::new(move |panic| {
            restore();
            report(panic);
            // Whichever thread panicked, no other may go on drawing.
            process::exit(1);
        }));
        let inner = ratatui::Terminal::new(CrosstermBackend::new(BufWriter::new(io::stdout())))?;
        let (sender, events) = mpsc::channel(64);
        let terminal = Self { inner: ManuallyDrop::new(inner), events, has_mouse: false };
        enable_raw_mode()?;
        execute!(io::stdout(), EnterAlternateScreen)?;
        // Old Windows consoles lack it, and paste there arrives as keys.
        let _ = execute!(io::stdout(), EnableBracketedPaste);
        thread::Builder::new().spawn(move || {
            while event::read().is_ok_and(|event| sender.blocking_send(event).is_ok()) {}
        })?;
        Ok(terminal)
    }

    pub(super) fn draw(&mut self, app: &mut App, theme: Theme, now: Instant) -> io::Result<()> {
        match (mem::replace(&mut self.has_mouse, app.wants_mouse()), self.has_mouse) {
            (false, true) => execute!(io::stdout(), EnableMouseCapture)?,
            (true, false) => execute!(io::stdout(), DisableMouseCapture)?,
            _ => {}
        }
        if mem::take(&mut app.bell) {
            execute!(io::stdout(), Print('\x07'))?;
        }
        self.inner.draw(|frame| app.drawn = draw::draw(frame, app, theme, now)).map(drop)
    }
}

impl Drop for Terminal {
    fn drop(&mut self) {
        restore();
    }
}

/// Each step is tried whatever became of the one before.
fn restore() {
    let _ = execute!(io::stdout(), DisableMouseCapture);
    let _ = execute!(io::stdout(), DisableBracketedPaste);
    let _ = execute!(io::stdout(), LeaveAlternateScreen, Show);
    let _ = disable_raw_mode();
}

#[cfg(all(test, unix))]
mod tests {
    use std::env;

    use tictactoe_tests::terminal::{self, CommandBuilder};

    use super::*;

    const IN_CHILD: &str = "TICTACTOE_TEST_PANIC";

    /// The test runs itself again in a pseudo-terminal, where it panics on another thread.
    #[test]
    fn a_panic_restores_the_terminal_and_stays_visible() {
        if env::var_os(IN_CHILD).is_some() {
            let mut terminal = Terminal::take_over().unwrap();
            execute!(io::stdout(), EnableMouseCapture, Print("ready")).unwrap();
            terminal.events.blocking_recv();
            let _ = thread::spawn(|| panic!("planted")).join();
            return;
        }
        let mut command = CommandBuilder::new(env::current_exe().unwrap());
        command.args(["a_panic_restores_the_terminal", "--nocapture"]);
        command.env(IN_CHILD, "1");
        command.env("RUST_BACKTRACE", "0");
        let mut child = terminal::Terminal::start(command, 80, 24).unwrap();
        child.wait_for("ready").unwrap();
        assert!(!child.is_as_it_was());
        child.press("x").unwrap();
        assert_eq!(child.wait_for_exit().unwrap().exit_code(), 1);
        assert!(child.is_as_it_was() && child.screen().contents().contains("planted"));
    }
}
