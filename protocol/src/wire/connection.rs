//! Sending and receiving messages, and the time limits that both ends keep.

use std::{
    future::poll_fn,
    task::{Context, Poll, ready},
    time::Duration,
};

use futures_util::{SinkExt, StreamExt};
use serde::{Serialize, de::DeserializeOwned};
use tokio::io::{AsyncRead, AsyncReadExt, AsyncWrite};
use tokio_util::codec::{Encoder, Framed};

use super::{ClientMessage, Codec, FromClient, Opening, ServerMessage, WireError};

/// How long a client has from connecting to its opening message.
pub const HANDSHAKE_TIME: Duration = Duration::from_secs(10);
/// How long a client sends nothing, or hears nothing, before it pings.
pub const PING_INTERVAL: Duration = Duration::from_secs(4);
/// How long either end hears nothing before it takes the connection for dead.
pub const SILENCE_LIMIT: Duration = Duration::from_secs(9);
/// How long a client has to answer a [probe](ServerMessage::Probe).
pub const PROBE_TIME: Duration = Duration::from_secs(2);

const MAX_UNSENT: usize = 16 * 1024;
/// The most input that is read only to close politely.
const MAX_DISCARDED: u64 = 64 * 1024;
/// Messages are tiny, and `Framed` would start with 8 KiB each way.
const BUFFER: usize = 64;

/// A byte stream that can carry a [`Connection`].
pub trait Transport: AsyncRead + AsyncWrite + Send + Unpin + 'static {}

impl<T: AsyncRead + AsyncWrite + Send + Unpin + 'static> Transport for T {}

pub type ToServer = Connection<ServerMessage, ClientMessage>;
pub type ToClient = Connection<FromClient, ServerMessage>;

/// Messages over a stream, after the preamble.
///
/// Sending never waits, so a peer that stops reading cannot stall the owner: output is queued up
/// to a bound, and leaves while the owner waits to [receive](Self::receive).
pub struct Connection<In, Out> {
    framed: Framed<Box<dyn Transport>, Codec<In, Out>>,
    /// The most output that may wait for the peer, beyond what the stream itself holds.
    pub max_unsent: usize,
    unflushed: bool,
    failure: Option<WireError>,
}

impl ToServer {
    /// Queues the first message. If that fails, the next receive reports it.
    pub fn open(&mut self, opening: &Opening) {
        self.unflushed = true;
        let queued =
            Codec::<(), Opening>::default().encode(opening, self.framed.write_buffer_mut());
        self.failure = queued.err();
    }
}

impl<In: DeserializeOwned, Out: Serialize> Connection<In, Out> {
    /// Takes over a stream whose preambles have been dealt with.
    pub fn new(stream: Box<dyn Transport>) -> Self {
        let framed = Framed::with_capacity(stream, Codec::default(), BUFFER);
        Self { framed, max_unsent: MAX_UNSENT, unflushed: false, failure: None }
    }

    /// Queues a message. If that fails, the next receive reports it.
    pub fn send(&mut self, message: &Out) {
        self.unflushed = true;
        if self.framed.write_buffer().len() > self.max_unsent {
            self.failure = Some(WireError::NotReading);
        } else if let Err(error) = self.framed.start_send_unpin(message) {
            self.failure = Some(error);
        }
    }

    /// Whether so much is queued that a sender with more to say should [flush](Self::flush) first.
    pub fn is_half_full(&self) -> bool {
        self.framed.write_buffer().len() > self.max_unsent / 2
    }

    /// Waits for the next message. Cancelling the wait loses nothing.
    pub async fn receive(&mut self) -> Result<In, WireError> {
        poll_fn(|cx| self.poll_receive(cx)).await
    }

    pub fn poll_receive(&mut self, cx: &mut Context<'_>) -> Poll<Result<In, WireError>> {
        if let Some(error) = self.failure.take() {
            return Poll::Ready(Err(error));
        }
        // Input comes first, so that the answers to a burst leave in one write.
        if let Poll::Ready(message) = self.framed.poll_next_unpin(cx) {
            return Poll::Ready(match message.unwrap_or(Err(WireError::Closed)) {
                // TLS reports an abrupt end as an I/O error, so the codec never sees the end.
                Err(WireError::Closed) if self.framed.codec().inside_frame => {
                    Err(WireError::CutOff)
                }
                received => received,
            });
        }
        if self.unflushed {
            ready!(self.framed.poll_flush_unpin(cx))?;
            self.unflushed = false;
        }
        Poll::Pending
    }

    /// Waits until the stream has taken all queued output.
    pub async fn flush(&mut self) -> Result<(), WireError> {
        self.framed.flush().await
    }

    /// Sends what is queued, then waits for the peer to close. The caller sets the time limit.
    pub async fn close(mut self) {
        if self.framed.close().await.is_ok() {
            // Closing a socket with unread input resets it, and the peer may lose our last message.
            let mut unread = self.framed.get_mut().take(MAX_DISCARDED);
            let _ = tokio::io::copy(&mut unread, &mut tokio::io::sink()).await;
        }
    }
}
