//! Console modes, input and signals on Windows.

use std::{
    io::{self, IsTerminal, Write},
    pin::Pin,
    sync::{
        LazyLock, Mutex, PoisonError,
        atomic::{AtomicBool, Ordering},
    },
    task::{Context, Poll, ready},
    thread,
    time::Duration,
};

use tictactoe_ui::{Signal, Window};
use tokio::{
    io::{AsyncRead, AsyncReadExt, ReadBuf, Stdin},
    signal::windows::{ctrl_break, ctrl_c, ctrl_close},
    sync::mpsc,
    time::sleep,
};
use winapi_util::{HandleRef, console, file};

// Console modes, under the names that Windows gives them.
const ENABLE_MOUSE_INPUT: u32 = 0x10;
const ENABLE_QUICK_EDIT_MODE: u32 = 0x40;
const ENABLE_EXTENDED_FLAGS: u32 = 0x80;
const ENABLE_VIRTUAL_TERMINAL_INPUT: u32 = 0x200;
const ENABLE_VIRTUAL_TERMINAL_PROCESSING: u32 = 0x4;
/// The mode of the full screen. Its extended flags are all off, or a click would select text.
const RAW_INPUT: u32 = ENABLE_VIRTUAL_TERMINAL_INPUT | ENABLE_MOUSE_INPUT | ENABLE_EXTENDED_FLAGS;
/// The only mode in which the classic console selects text, whatever escape sequences say.
const SELECTING_INPUT: u32 =
    ENABLE_VIRTUAL_TERMINAL_INPUT | ENABLE_QUICK_EDIT_MODE | ENABLE_EXTENDED_FLAGS;

const CTRL_Z: u8 = 0x1A;
/// How often to look for a resized console or a closed pipe, which nothing reports.
const LOOK_INTERVAL: Duration = Duration::from_millis(200);

/// The one standard input. A read of the console cannot be cancelled. Sharing the input lets
/// [`wait_for_enter`] take over the read that the ui left behind, which would otherwise swallow the
/// key.
static STDIN: LazyLock<Mutex<Stdin>> = LazyLock::new(|| Mutex::new(tokio::io::stdin()));
static IS_CLOSING: AtomicBool = AtomicBool::new(false);

/// Makes the console speak in escape sequences both ways, as a Unix terminal does.
#[derive(Clone)]
pub(super) struct Tty {
    original_input: u32,
}

impl Tty {
    pub(super) fn new() -> io::Result<Self> {
        // This stays on, because the sequences that leave the screen are written after raw mode ends.
        let output = console::mode(io::stdout())? | ENABLE_VIRTUAL_TERMINAL_PROCESSING;
        console::set_mode(io::stdout(), output)?;
        Ok(Self { original_input: console::mode(io::stdin())? })
    }
}

impl Window for Tty {
    fn size(&self) -> (u16, u16) {
        size()
    }

    fn set_raw(&mut self, is_raw: bool) -> io::Result<()> {
        console::set_mode(io::stdin(), if is_raw { RAW_INPUT } else { self.original_input })
    }

    fn take_mouse(&mut self, is_taken: bool) {
        let _ = console::set_mode(io::stdin(), if is_taken { RAW_INPUT } else { SELECTING_INPUT });
    }
}

pub(super) fn size() -> (u16, u16) {
    console::screen_buffer_info(io::stdout()).map_or((0, 0), |info| {
        let window = info.window_rect();
        (window.right.abs_diff(window.left) + 1, window.bottom.abs_diff(window.top) + 1)
    })
}

pub(super) fn stdin() -> impl AsyncRead + Send + Unpin {
    Input
}

struct Input;

impl AsyncRead for Input {
    fn poll_read(
        self: Pin<&mut Self>,
        context: &mut Context<'_>,
        buffer: &mut ReadBuf<'_>,
    ) -> Poll<io::Result<()>> {
        let room = buffer.remaining();
        let mut stdin = STDIN.lock().unwrap_or_else(PoisonError::into_inner);
        ready!(Pin::new(&mut *stdin).poll_read(context, buffer))?;
        // The standard library reports Ctrl-Z as the end of the input, which would end the match.
        let has_ended = room > 0 && buffer.remaining() == room;
        if has_ended && matches!(console::mode(io::stdin()), Ok(RAW_INPUT | SELECTING_INPUT)) {
            buffer.put_slice(&[CTRL_Z]);
        }
        Poll::Ready(Ok(()))
    }
}

pub(super) fn signals(_has_screen: bool) -> io::Result<mpsc::Receiver<Signal>> {
    let (sender, signals) = mpsc::channel(1);
    if file::typ(io::stdout()).is_ok_and(|kind| kind.is_pipe()) {
        let sender = sender.clone();
        thread::Builder::new().spawn(move || {
            wait_for_hangup();
            let _ = sender.blocking_send(Signal::PipeClosed);
        })?;
    }
    let mut interrupt = ctrl_c()?;
    let mut broken_off = ctrl_break()?;
    let mut close = ctrl_close()?;
    tokio::spawn(async move {
        let mut known_size = size();
        loop {
            let signal = tokio::select! {
                _ = interrupt.recv() => Signal::Quit,
                _ = broken_off.recv() => Signal::Quit,
                _ = close.recv() => {
                    IS_CLOSING.store(true, Ordering::Relaxed);
                    Signal::Hangup
                }
                () = sleep(LOOK_INTERVAL) => {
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

/// Waits until the pipe on standard output has closed. Only a write shows that, and an empty write
/// never reaches the reader of a byte pipe.
fn wait_for_hangup() {
    let stdout = HandleRef::stdout();
    while !stdout.as_file().write(&[]).is_err_and(|error| error.kind() == io::ErrorKind::BrokenPipe)
    {
        thread::sleep(LOOK_INTERVAL);
    }
}

/// Whether the console will close with this program. Ask before anything is written: a double click
/// gives no arguments and an empty console, where a shell would have left its prompt.
pub(crate) fn was_double_clicked() -> bool {
    std::env::args_os().len() == 1 && io::stdin().is_terminal() && is_console_empty()
}

fn is_console_empty() -> bool {
    console::screen_buffer_info(io::stdout()).is_ok_and(|screen| screen.cursor_position() == (0, 0))
}

/// Keeps the console open for as long as it takes to read what is on it.
pub(crate) fn wait_for_enter() -> io::Result<()> {
    if is_console_empty() || IS_CLOSING.load(Ordering::Relaxed) {
        return Ok(());
    }
    writeln!(io::stderr(), "Press Enter to close this window.")?;
    tokio::runtime::Builder::new_current_thread().build()?.block_on(async {
        while !matches!(Input.read_u8().await?, b'\r' | b'\n') {}
        Ok(())
    })
}
