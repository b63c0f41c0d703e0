//! From the terminal's bytes to what the player did: [`Events`] for the full screen, and `lines`
//! for plain mode. Both take the bytes in any pieces, and hold a bounded amount.

mod lines;
mod parser;

use std::time::Duration;

use futures_util::future::OptionFuture;
use tokio::{
    io::{AsyncRead, AsyncReadExt},
    time::{Instant, sleep_until},
};

pub(crate) use lines::{LineReader, encoding_warning};
pub use parser::{Event, Parser};

const READ_SIZE: usize = 256;

/// How long after an unexpected change the player's input may still be meant for what was there before.
pub(crate) const REACTION_TIME: Duration = Duration::from_secs(1);

/// The ASCII form of a full-width character such as `５`, which East Asian input methods send.
pub(crate) fn half_width(c: char) -> char {
    match c {
        '！'..='～' => {
            char::from_u32(u32::from(c) - u32::from('！') + u32::from('!')).unwrap_or(c)
        }
        '\u{3000}' => ' ',
        _ => c,
    }
}

/// Feeds the [`Parser`] from a stream, and tells it when the stream has paused.
pub(crate) struct Events {
    input: Box<dyn AsyncRead + Send + Unpin>,
    parser: Parser,
    last_read: Instant,
}

impl Events {
    pub(crate) fn new(input: Box<dyn AsyncRead + Send + Unpin>) -> Self {
        Self { input, parser: Parser::default(), last_read: Instant::now() }
    }

    /// The next event, or `None` at the end of the input. Cancel safe.
    pub(crate) async fn next(&mut self) -> Option<Event> {
        let mut bytes = [0; READ_SIZE];
        loop {
            if let Some(event) = self.parser.pop() {
                return Some(event);
            }
            let pause =
                self.parser.patience().map(|patience| sleep_until(self.last_read + patience));
            tokio::select! {
                biased;
                read = self.input.read(&mut bytes) => {
                    let Ok(count @ 1..) = read else { return None };
                    self.last_read = Instant::now();
                    self.parser.feed(&bytes[..count]);
                }
                Some(()) = OptionFuture::from(pause) => self.parser.time_out(),
            }
        }
    }
}
