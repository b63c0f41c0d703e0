//! Terminal modes and signals on Unix.

use std::{
    io::{self, IsTerminal},
    thread,
    time::Duration,
};

use rustix::{
    event::{PollFd, PollFlags, Timespec, poll},
    process::{self, kill_current_process_group},
    termios::{OptionalActions, Termios, tcgetattr, tcgetpgrp, tcgetwinsize, tcsetattr},
};
use tictactoe_ui::{Signal, Window};
pub(super) use tokio::io::stdin;
use tokio::{
    signal::unix::{SignalKind, signal},
    sync::mpsc,
};

#[derive(Clone)]
pub(super) struct Tty {
    original: Termios,
}

impl Tty {
    pub(super) fn new() -> io::Result<Self> {
        Ok(Self { original: tcgetattr(io::stdin())? })
    }
}

impl Window for Tty {
    fn size(&self) -> (u16, u16) {
        tcgetwinsize(io::stdout()).map_or((0, 0), |size| (size.ws_col, size.ws_row))
    }

    fn set_raw(&mut self, is_raw: bool) -> io::Result<()> {
        let mut settings = self.original.clone();
        if is_raw {
            settings.make_raw();
        }
        Ok(tcsetattr(io::stdin(), OptionalActions::Now, &settings)?)
    }

    /// The whole group stops, as it would in a normal terminal, so this works inside a script too.
    /// Where no shell could bring the group back, the system ignores the signal.
    fn suspend(&mut self) -> bool {
        let _ = kill_current_process_group(process::Signal::TSTP);
        !tcgetpgrp(io::stdin()).is_ok_and(|foreground| foreground != process::getpgrp())
    }
}

pub(super) fn signals() -> io::Result<mpsc::Receiver<Signal>> {
    tictactoe_server::program::survive_size_limit();
    let (sender, signals) = mpsc::channel(1);
    for (kind, meaning) in [
        (SignalKind::interrupt(), Signal::Quit),
        (SignalKind::terminate(), Signal::Quit),
        (SignalKind::quit(), Signal::Quit),
        (SignalKind::hangup(), Signal::Hangup),
        (SignalKind::window_change(), Signal::Redraw),
        (SignalKind::from_raw(process::Signal::CONT.as_raw()), Signal::Redraw),
    ] {
        let mut received = signal(kind)?;
        let sender = sender.clone();
        tokio::spawn(async move {
            while received.recv().await.is_some() && sender.send(meaning).await.is_ok() {}
        });
    }
    thread::Builder::new().spawn(move || {
        let _ = sender.blocking_send(wait_for_hangup());
    })?;
    Ok(signals)
}

/// Waits until standard output has closed. SIGHUP does not reach every process on a closed
/// terminal, and a closed pipe sends no signal until the next write.
fn wait_for_hangup() -> Signal {
    let stdout = io::stdout();
    let at_once = Timespec::default();
    let was_terminal = stdout.is_terminal();
    // Only Linux lets `poll` sleep until a hangup. Elsewhere this looks four times a second.
    let (events, timeout) = if cfg!(target_os = "linux") {
        (PollFlags::empty(), None)
    } else {
        (PollFlags::OUT, Some(&at_once))
    };
    loop {
        let mut watched = [PollFd::new(&stdout, events)];
        let _ = poll(&mut watched, timeout);
        if watched[0].revents().intersects(PollFlags::HUP | PollFlags::ERR)
            || stdout.is_terminal() != was_terminal
        {
            return if was_terminal { Signal::Hangup } else { Signal::PipeClosed };
        }
        thread::sleep(Duration::from_millis(250));
    }
}
