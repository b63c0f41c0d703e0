//! The ways in which a connection ends.

use std::io;

use super::MAX_FRAME;

/// Why a connection cannot go on.
#[derive(Debug, thiserror::Error)]
pub enum WireError {
    /// The peer closed the connection between two messages.
    #[error("the connection was closed")]
    Closed,
    #[error("the connection ended in the middle of a message")]
    CutOff,
    /// The stream does not open with the preamble.
    #[error("it does not speak the tictactoe protocol")]
    Foreign,
    #[error("a frame is larger than {MAX_FRAME} bytes")]
    FrameTooLarge,
    #[error("a message is malformed: {0}")]
    Malformed(String),
    #[error("a message is out of place")]
    OutOfPlace,
    #[error("the other end has stopped reading")]
    NotReading,
    /// Nothing has come for [`SILENCE_LIMIT`](super::SILENCE_LIMIT).
    #[error("the other end has gone silent")]
    Silent,
    #[error(transparent)]
    Io(io::Error),
}

impl WireError {
    /// Whether the peer just closed the connection, politely or not.
    pub fn is_hangup(&self) -> bool {
        match self {
            Self::Io(error) => error.kind() != io::ErrorKind::InvalidData,
            other => matches!(other, Self::Closed),
        }
    }

    /// Whether the peer broke the protocol, as opposed to the network failing.
    pub const fn is_violation(&self) -> bool {
        matches!(self, Self::Foreign | Self::FrameTooLarge | Self::Malformed(_) | Self::OutOfPlace)
    }
}

impl From<io::Error> for WireError {
    fn from(error: io::Error) -> Self {
        match error.kind() {
            io::ErrorKind::UnexpectedEof => Self::Closed,
            _ => Self::Io(error),
        }
    }
}
