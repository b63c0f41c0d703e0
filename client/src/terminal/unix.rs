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
        size()
    }

    fn set_raw(&mut self, is_raw: bool) -> io::Result<()> {
        let mut settings = self.original.clone();
        if is_raw {
            settings.make_raw();
        }
        Ok(tcsetattr(io::stdin(), OptionalActions::Now, &settings)?)
    }

    /// Stops the whole process group, as a normal terminal would, so that this works inside a
    /// script too. It takes SIGSTOP, since this program catches SIGTSTP.
    fn suspend(&mut self) -> bool {
        // The group that leads its session was not started by a shell, so nothing could bring it back.
        if process::getsid(None).is_ok_and(|leader| leader != process::getpgrp()) {
            let _ = kill_current_process_group(process::Signal::STOP);
        }
        !tcgetpgrp(io::stdin()).is_ok_and(|foreground| foreground != process::getpgrp())
    }
}

pub(super) fn size() -> (u16, u16) {
    tcgetwinsize(io::stdout()).map_or((0, 0), |size| (size.ws_col, size.ws_row))
}

pub(super) fn signals(has_screen: bool) -> io::Result<mpsc::Receiver<Signal>> {
    // With a handler, a file-size limit fails the write instead of killing the program.
    drop(signal(SignalKind::from_raw(process::Signal::XFSZ.as_raw())));
    let (sender, signals) = mpsc::channel(1);
    // Plain mode has no terminal to give back first, so there the system can stop the process.
    let suspend = (SignalKind::from_raw(process::Signal::TSTP.as_raw()), Signal::Suspend);
    let always = [
        (SignalKind::interrupt(), Signal::Quit),
        (SignalKind::terminate(), Signal::Quit),
        (SignalKind::quit(), Signal::Quit),
        (SignalKind::hangup(), Signal::Hangup),
        (SignalKind::window_change(), Signal::Redraw),
        (SignalKind::from_raw(process::Signal::CONT.as_raw()), Signal::Redraw),
    ];
    for (kind, meaning) in always.into_iter().chain(has_screen.then_some(suspend)) {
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
