//! What differs between operating systems.

use std::io;

use tokio::sync::mpsc;

/// A request to stop that does not come through the player's input.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Interrupt {
    /// Ctrl-C or SIGTERM: leave, with the final score.
    Quit,
    /// The terminal or the pipe has closed: leave at once.
    Hangup,
}

pub(crate) type Interrupts = mpsc::Receiver<Interrupt>;

#[cfg(unix)]
pub(crate) fn interrupts() -> io::Result<Interrupts> {
    use tokio::signal::unix::{SignalKind, signal};

    let (sender, interrupts) = mpsc::channel(1);
    for (kind, interrupt) in [
        (SignalKind::interrupt(), Interrupt::Quit),
        (SignalKind::terminate(), Interrupt::Quit),
        (SignalKind::quit(), Interrupt::Quit),
        (SignalKind::hangup(), Interrupt::Hangup),
    ] {
        let (mut signals, sender) = (signal(kind)?, sender.clone());
        tokio::spawn(async move {
            while signals.recv().await.is_some() && sender.send(interrupt).await.is_ok() {}
        });
    }
    std::thread::Builder::new().spawn(move || {
        wait_for_hangup(cfg!(target_os = "linux"));
        let _ = sender.blocking_send(Interrupt::Hangup);
    })?;
    Ok(interrupts)
}

/// SIGHUP does not reach every process on a closed terminal, and a closed pipe sends nothing until
/// the next write. Linux can sleep until either happens. macOS cannot, so others look now and then.
#[cfg(unix)]
fn wait_for_hangup(can_sleep: bool) {
    use std::{io::IsTerminal, thread, time::Duration};

    use rustix::event::{PollFd, PollFlags, Timespec, poll};

    let (stdout, at_once) = (io::stdout(), Timespec::default());
    let was_terminal = stdout.is_terminal();
    let (events, timeout) =
        if can_sleep { (PollFlags::empty(), None) } else { (PollFlags::OUT, Some(&at_once)) };
    loop {
        let mut watched = [PollFd::new(&stdout, events)];
        let _ = poll(&mut watched, timeout);
        if watched[0].revents().intersects(PollFlags::HUP | PollFlags::ERR)
            || stdout.is_terminal() != was_terminal
        {
            return;
        }
        thread::sleep(Duration::from_millis(250));
    }
}

#[cfg(windows)]
pub(crate) fn interrupts() -> io::Result<Interrupts> {
    use tokio::signal::windows::{ctrl_c, ctrl_close};

    let (sender, interrupts) = mpsc::channel(1);
    let (mut quit, mut close) = (ctrl_c()?, ctrl_close()?);
    tokio::spawn(async move {
        loop {
            let interrupt = tokio::select! {
                _ = quit.recv() => Interrupt::Quit,
                _ = close.recv() => Interrupt::Hangup,
            };
            if sender.send(interrupt).await.is_err() {
                break;
            }
        }
    });
    Ok(interrupts)
}

/// Whether the terminal can be sent more than ASCII.
pub(crate) fn has_unicode() -> bool {
    let mut settings = ["LC_ALL", "LC_CTYPE", "LANG"].into_iter().flat_map(std::env::var);
    let locale = settings.find(|value| !value.is_empty()).unwrap_or_default();
    cfg!(windows) || locale.to_ascii_lowercase().replace('-', "").contains("utf8")
}
