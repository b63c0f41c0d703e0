//! What differs between operating systems.

use std::io;

/// Makes room for as many connections as the system allows. It must run before any other thread.
pub(crate) fn make_room_for_files() {
    // The usual soft limit of 1,024 exists for programs that use `select`, which this does not.
    let _files = rlimit::increase_nofile_limit(u64::MAX).unwrap_or(1);
    // Once a process has threads, Linux stops it for tens of milliseconds each time that its table
    // of descriptors doubles, and every match waits. Using a high number now grows the table at once.
    #[cfg(target_os = "linux")]
    drop(rustix::io::fcntl_dupfd_cloexec(io::stdin(), _files.min(1 << 16) as i32 - 1));
}

/// Resolves on SIGTERM or Ctrl-C. The handlers are in place as soon as this returns.
#[cfg(unix)]
pub(crate) fn stop_requested() -> io::Result<impl Future<Output = ()>> {
    use tokio::signal::unix::{SignalKind, signal};

    // With a handler, a file-size limit fails the write instead of killing the server.
    drop(signal(SignalKind::from_raw(rustix::process::Signal::XFSZ.as_raw()))?);
    let mut interrupt = signal(SignalKind::interrupt())?;
    let mut terminate = signal(SignalKind::terminate())?;
    Ok(async move {
        tokio::select! {
            _ = interrupt.recv() => {}
            _ = terminate.recv() => {}
        }
    })
}

/// Resolves on Ctrl-C. The handler is in place as soon as this returns.
#[cfg(windows)]
pub(crate) fn stop_requested() -> io::Result<impl Future<Output = ()>> {
    let mut interrupt = tokio::signal::windows::ctrl_c()?;
    Ok(async move {
        interrupt.recv().await;
    })
}
