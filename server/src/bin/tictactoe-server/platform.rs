//! What differs between operating systems.

use std::io;

/// Makes room for as many connections as the system allows. It must run before any other thread.
pub(crate) fn make_room_for_files() {
    // The usual soft limit of 1,024 exists for programs that use `select`, which this server does not.
    let _files = rlimit::increase_nofile_limit(u64::MAX).unwrap_or(1);
    // Once a process has threads, Linux stops it for tens of milliseconds each time that its table
    // of descriptors doubles, and every match waits. Using a high number now grows the table at once.
    #[cfg(target_os = "linux")]
    drop(rustix::io::fcntl_dupfd_cloexec(io::stdin(), _files.min(1 << 16) as i32 - 1));
}

/// With a handler, a file-size limit fails the write instead of killing the program.
#[cfg(unix)]
pub(crate) fn survive_size_limit() {
    use tokio::signal::unix::{SignalKind, signal};

    drop(signal(SignalKind::from_raw(rustix::process::Signal::XFSZ.as_raw())));
}

/// Resolves on SIGTERM, on Ctrl-C, or when the terminal that the server writes to is closed. The handlers
/// are in place as soon as this returns.
#[cfg(unix)]
pub(crate) fn stop_requested() -> io::Result<impl Future<Output = ()>> {
    use std::io::IsTerminal;

    use tokio::signal::unix::{SignalKind, signal};
    use tracing::info;

    let mut interrupt = signal(SignalKind::interrupt())?;
    let mut terminate = signal(SignalKind::terminate())?;
    let mut hangup = signal(SignalKind::hangup())?;
    // Asked now, because a terminal that has hung up no longer counts as a terminal.
    let is_at_terminal = io::stdout().is_terminal() || io::stderr().is_terminal();
    Ok(async move {
        loop {
            tokio::select! {
                _ = interrupt.recv() => break,
                _ = terminate.recv() => break,
                _ = hangup.recv() => {}
            }
            if is_at_terminal {
                break info!("stopping on SIGHUP");
            }
            info!("ignoring SIGHUP: there is nothing to reload");
        }
    })
}

/// Resolves on Ctrl-C, on Ctrl-Break, or when the console is closed, after which Windows allows a
/// few seconds. The handlers are in place as soon as this returns.
#[cfg(windows)]
pub(crate) fn stop_requested() -> io::Result<impl Future<Output = ()>> {
    use tokio::signal::windows::{ctrl_break, ctrl_c, ctrl_close};

    let mut interrupt = ctrl_c()?;
    let mut broken_off = ctrl_break()?;
    let mut close = ctrl_close()?;
    Ok(async move {
        tokio::select! {
            _ = interrupt.recv() => {}
            _ = broken_off.recv() => {}
            _ = close.recv() => {}
        }
    })
}

/// Whether the console will close with this program. Ask before anything is written: a double click
/// gives no arguments and an empty console, where a shell would have left its prompt.
#[cfg(windows)]
pub(crate) fn was_double_clicked() -> bool {
    use std::io::IsTerminal;

    let screen = winapi_util::console::screen_buffer_info(io::stdout());
    let is_empty = screen.is_ok_and(|screen| screen.cursor_position() == (0, 0));
    std::env::args_os().len() == 1 && io::stdin().is_terminal() && is_empty
}

/// Keeps the console open for as long as it takes to read what is on it.
#[cfg(windows)]
pub(crate) fn wait_for_enter() {
    use std::io::Write;

    let _ = writeln!(io::stderr(), "Press Enter to close this window.");
    let _ = io::stdin().read_line(&mut String::new());
}
