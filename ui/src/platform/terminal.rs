//! The terminal that the ui is handed: bytes in, bytes out, signals, and a front end.

use std::{future::ready, io};

use futures_util::future::BoxFuture;
use tokio::{
    io::{AsyncRead, AsyncWrite},
    sync::mpsc,
};

use super::Theme;

/// Where the player types and reads, which may be a pair of pipes.
pub struct Terminal {
    /// Standard input, which is read only when an answer is wanted, so `scores` leaves a script's input alone.
    pub input: Box<dyn AsyncRead + Send + Unpin>,
    pub output: Box<dyn AsyncWrite + Send + Unpin>,
    pub errors: Box<dyn AsyncWrite + Send + Unpin>,
    /// The columns of standard error, or 0 if that is no terminal or does not say.
    pub error_width: u16,
    pub signals: mpsc::Receiver<Signal>,
    pub front_end: FrontEnd,
}

/// An event that does not come through the player's input.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Signal {
    /// Ctrl-C or SIGTERM: leave, with the final score.
    Quit,
    /// The terminal has closed: end at once, and keep the seat.
    Hangup,
    /// Nobody reads the output any more: leave at once.
    PipeClosed,
    /// The window has a new size, or another program has had the terminal for a while.
    Redraw,
    /// Another process has asked for what Ctrl-Z does. Only the full screen is told.
    Suspend,
}

pub enum FrontEnd {
    Screen {
        window: Box<dyn Window>,
        theme: Theme,
    },
    Plain {
        /// Whether a person types the input, as opposed to a script having its answers ready.
        input_is_terminal: bool,
        /// Whether a person sees the output as it comes.
        output_is_terminal: bool,
        /// Whether to leave out all that is drawn, for a screen reader.
        in_words: bool,
    },
}

/// The controls of a terminal that shows the full screen.
pub trait Window: Send {
    /// The columns and rows, or 0 for what the terminal does not say.
    fn size(&self) -> (u16, u16);

    /// The most columns and rows to draw on, in the middle of a larger window. Each cell takes time.
    fn largest(&self) -> (u16, u16) {
        (400, 150)
    }

    /// Resolves when a frame that the player has caused may be drawn. Windows that share a thread
    /// take turns, so that a key that is held down cannot hold up other players' moves.
    fn turn_to_draw(&self) -> BoxFuture<'static, ()> {
        Box::pin(ready(()))
    }

    /// Turns off echo and line editing, or puts them back as they were.
    fn set_raw(&mut self, _is_raw: bool) -> io::Result<()> {
        Ok(())
    }

    /// Takes the mouse for the game, or frees it for selecting text, if escape sequences cannot.
    fn take_mouse(&mut self, _is_taken: bool) {}

    /// Does what Ctrl-Z does in a shell. Once the process runs again, this returns whether the ui
    /// has the terminal back, which is not so after `bg` or `kill`.
    fn suspend(&mut self) -> bool {
        true
    }
}
