//! The order of variants and fields is the wire format: variants are only ever appended, and
//! a released variant never changes.

use serde::{Deserialize, Serialize};

use super::{MatchInfo, Standing, Terms, Token, View};
use crate::{
    rules::{Refusal, Square},
    text::{Name, RoomCode},
};

/// What a client says. The first message, and only that, is one that opens a connection.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum ClientMessage {
    /// Opens a connection: asks for an opponent, or returns to the place that `token` has.
    Join {
        /// What the opponent sees.
        name: Name,
        /// Where to look for one. Without it, in the public queue.
        room: Option<RoomCode>,
        /// New for each match.
        token: Token,
    },
    /// Marks a square. The tags keep a late move from landing on a later board.
    Move {
        /// The round that the move is meant for.
        round: u32,
        /// Its number in that round, from 1.
        number: u8,
        /// The square to mark.
        square: Square,
    },
    /// Asks for another round.
    Rematch {
        /// The round that has just ended.
        round: u32,
    },
    /// Declines a rematch, quits, or confirms that the end of the match has arrived.
    Leave,
    /// Shows that the client is there, and asks the same of the server.
    Ping,
    /// Opens a connection: returns to a seat.
    Resume(Token),
    /// Opens a connection: asks to watch.
    Watch {
        /// Whose match to watch. Without it, a public one.
        room: Option<RoomCode>,
        /// The match that was being watched when a connection dropped. Without it, the newest.
        id: Option<u64>,
    },
    /// Opens a connection: asks for the leaderboard.
    Scores {
        /// How many rows, from the top.
        top: u32,
    },
}

/// What a server says.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum ServerMessage {
    /// The player is queued.
    Waiting(Terms),
    /// The client is at a match, or is back at it. A view follows.
    Seated(MatchInfo),
    /// The match as it stands now.
    View(View),
    /// The client's message changed nothing.
    Refused(Refusal),
    /// The server is closing this connection.
    Rejected(Rejection),
    /// The answer to a ping.
    Pong,
    /// A row of the leaderboard. The asker's own comes last if it is not among the top.
    Standing(Standing),
    /// The leaderboard is complete, and the server is closing this connection.
    EndOfScores,
}

/// Why a server closes a connection.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, thiserror::Error)]
#[non_exhaustive]
pub enum Rejection {
    /// A frame was too large, malformed or out of place.
    #[error("the server could not understand a message")]
    BadMessage,
    /// The room has two players already.
    #[error("the room is full")]
    RoomFull,
    /// The server is at its limit of connections.
    #[error("the server is full")]
    ServerFull,
    /// No seat belongs to this key and token.
    #[error("the seat is gone")]
    SeatGone,
    /// There is nothing to watch.
    #[error("there is no match to watch")]
    NoMatch,
    /// The match is at its limit of watchers.
    #[error("the match has too many watchers")]
    TooManyWatchers,
    /// Too many of the client's messages changed nothing.
    #[error("the server has had too many useless messages")]
    TooManyRefusals,
    /// A host's one match is in another room.
    #[error("the host is not in that room")]
    WrongRoom,
    /// The first message did not come in time.
    #[error("the handshake took too long")]
    TooSlow,
    /// The store cannot be read just now.
    #[error("the server cannot read its scores")]
    NoScores,
}
