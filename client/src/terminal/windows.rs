//! Console modes and signals on Windows.

use std::{
    io,
    sync::{Arc, Mutex, PoisonError},
    time::Duration,
};

use termina::{PlatformTerminal, Terminal};
use tictactoe_ui::{Signal, Window};
use tokio::{
    signal::windows::{ctrl_c, ctrl_close},
    sync::mpsc,
    time::sleep,
};

/// A console that is read as bytes does not report a resize, so its size is looked up this often.
const SIZE_INTERVAL: Duration = Duration::from_millis(200);

/// While it lives, the console speaks in escape sequences both ways, as a Unix terminal does.
#[derive(Clone)]
pub(super) struct Tty(Arc<Mutex<PlatformTerminal>>);

impl Tty {
    pub(super) fn new() -> io::Result<Self> {
        Ok(Self(Arc::new(Mutex::new(PlatformTerminal::new()?))))
    }
}

impl Window for Tty {
    fn size(&self) -> (u16, u16) {
        size()
    }

    fn set_raw(&mut self, is_raw: bool) -> io::Result<()> {
        let mut console = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        if is_raw { console.enter_raw_mode() } else { console.enter_cooked_mode() }
    }
}

fn size() -> (u16, u16) {
    terminal_size::terminal_size().map_or((0, 0), |(width, height)| (width.0, height.0))
}

pub(super) fn signals() -> io::Result<mpsc::Receiver<Signal>> {
    let (sender, signals) = mpsc::channel(1);
    let (mut quit, mut close) = (ctrl_c()?, ctrl_close()?);
    tokio::spawn(async move {
        let mut known_size = size();
        loop {
            let signal = tokio::select! {
                _ = quit.recv() => Signal::Quit,
                _ = close.recv() => Signal::Hangup,
                () = sleep(SIZE_INTERVAL) => {
                    if size() == known_size {
                        continue;
                    }
                    known_size = size();
                    Signal::Redraw
                }
            };
            if sender.send(signal).await.is_err() {
                break;
            }
        }
    });
    Ok(signals)
}
