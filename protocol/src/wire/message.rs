//! The order of variants and fields is the wire format: variants are only ever appended, and
//! a released variant never changes.

use serde::{Deserialize, Serialize};

use crate::{
    rules::{BySeat, Match, Refusal, Seat, Square},
    text::Name,
};

/// What a client says.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum ClientMessage {
    /// Opens a connection: asks for an opponent.
    Join {
        /// What the opponent sees.
        name: Name,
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
    /// Declines a rematch, or quits.
    Leave,
}

/// What a server says.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum ServerMessage {
    /// The player is queued.
    Waiting,
    /// The client is at a match. A view follows.
    Seated(MatchInfo),
    /// The match as it stands now.
    View(View),
    /// The client's last message changed nothing.
    Refused(Refusal),
    /// The server is closing this connection.
    Rejected(Rejection),
}

/// What stays the same throughout a match.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct MatchInfo {
    /// The players.
    pub names: BySeat<Name>,
    /// This client's seat.
    pub seat: Seat,
}

/// Everything about a match that changes. Each change sends all of it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct View {
    /// Round, board, score and phase.
    pub game: Match,
}

impl From<Match> for View {
    fn from(game: Match) -> Self {
        Self { game }
    }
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
}
