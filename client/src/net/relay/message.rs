//! bore's messages: JSON, each followed by a NUL. Nothing that a relay sends is trusted.

use std::{fmt, io};

use futures_util::StreamExt;
use serde::{Deserialize, Serialize};
use tokio::io::{AsyncRead, AsyncWrite, AsyncWriteExt};
use tokio_util::codec::{AnyDelimiterCodec, AnyDelimiterCodecError, FramedRead};

const END: u8 = 0;
const MAX_BYTES: usize = 256;

#[derive(Debug, Serialize)]
pub(super) enum ToRelay {
    /// Asks for this port, or with 0 for any.
    Hello(u16),
    /// Turns this connection into the visitor's.
    Accept(String),
}

#[derive(Debug, Deserialize, PartialEq, Eq)]
pub(super) enum FromRelay {
    /// The relay wants proof of a shared secret.
    Challenge(String),
    /// The relay listens on this port.
    Hello(u16),
    Heartbeat,
    /// A visitor waits under this id.
    Connection(String),
    Error(Remark),
}

/// A relay's own words, with all but printable ASCII replaced.
#[derive(Debug, Deserialize, PartialEq, Eq)]
#[serde(from = "String")]
pub(super) struct Remark(String);

impl From<String> for Remark {
    fn from(text: String) -> Self {
        Self(text.replace(|c: char| !matches!(c, ' '..='~') || c == '"', "?"))
    }
}

impl fmt::Display for Remark {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "\"{}\"", self.0)
    }
}

#[derive(Debug, PartialEq, Eq, thiserror::Error)]
pub(super) enum ReadError {
    #[error("it closed the connection")]
    Closed,
    #[error("it sent a message of more than {MAX_BYTES} bytes")]
    TooLong,
    #[error("it sent something that is not bore's protocol")]
    Malformed,
    #[error("it went silent")]
    Silent,
}

pub(super) async fn send(to: &mut (impl AsyncWrite + Unpin), message: &ToRelay) -> io::Result<()> {
    let mut frame = serde_json::to_vec(message)?;
    frame.push(END);
    to.write_all(&frame).await
}

pub(super) struct FrameReader<R>(FramedRead<R, AnyDelimiterCodec>);

impl<R: AsyncRead + Unpin> FrameReader<R> {
    pub(super) fn new(stream: R) -> Self {
        let codec = AnyDelimiterCodec::new_with_max_length(vec![END], vec![END], MAX_BYTES);
        Self(FramedRead::new(stream, codec))
    }

    /// Reads the next message. Cancel safe.
    pub(super) async fn next(&mut self) -> Result<FromRelay, ReadError> {
        match self.0.next().await {
            Some(Ok(frame)) => serde_json::from_slice(&frame).map_err(|_| ReadError::Malformed),
            Some(Err(AnyDelimiterCodecError::MaxChunkLengthExceeded)) => Err(ReadError::TooLong),
            Some(Err(AnyDelimiterCodecError::Io(_))) | None => Err(ReadError::Closed),
        }
    }
}

#[cfg(test)]
mod tests {
    use tokio::io::{AsyncReadExt, repeat};

    use super::*;

    #[tokio::test]
    async fn messages_are_read_wherever_the_stream_is_split() {
        let bytes = b"{\"Hello\":43885}\0\"Heartbeat\"\0";
        for at in 0..bytes.len() {
            let mut reader = FrameReader::new(bytes[..at].chain(&bytes[at..]));
            assert_eq!(reader.next().await, Ok(FromRelay::Hello(43885)));
            assert_eq!(reader.next().await, Ok(FromRelay::Heartbeat));
            assert_eq!(reader.next().await, Err(ReadError::Closed));
        }
    }

    #[tokio::test]
    async fn an_endless_message_is_refused() {
        assert_eq!(FrameReader::new(repeat(b' ')).next().await, Err(ReadError::TooLong));
    }
}
