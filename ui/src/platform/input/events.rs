//! Feeds the [`Parser`] from a stream, and tells it when the stream has paused.

use futures_util::future::OptionFuture;
use tokio::{
    io::{AsyncRead, AsyncReadExt},
    time::{Instant, sleep_until},
};

use super::parser::{Event, Parser};

const READ_SIZE: usize = 256;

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
