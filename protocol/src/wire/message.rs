//! The order of variants and fields is the wire format: variants are only ever appended, and
//! a released variant never changes.

use serde::{Deserialize, Serialize};

use super::{
    LiveMatch, MatchInfo, OpenSeat, OwnSeat, Phrase, Standing, Status, Terms, Token, Unheard, View,
    Wish,
};
use crate::{
    fingerprint::Fingerprint,
    rules::{Refusal, Seat, Square},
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
        /// Which match. Without it, the room's, or the newest public one.
        id: Option<u64>,
    },
    /// Opens a connection: asks for the leaderboard.
    Scores {
        /// How many rows, from the top.
        top: u32,
    },
    /// Opens a connection: [`Join`](Self::Join) with a wish. It also takes back a seat with the
    /// same key, name and room, if that seat's player is away.
    Seek {
        /// What the opponent sees.
        name: Name,
        /// Where to look for one. Without it, among the public seats.
        room: Option<RoomCode>,
        /// New for each match.
        token: Token,
        /// Which opponent.
        wish: Wish,
    },
    /// Opens a connection: asks for the lobby's list, now and whenever it changes.
    Lobby {
        /// Lists only this room. Without it, all that is public.
        room: Option<RoomCode>,
    },
    /// The answer to a [`Probe`](ServerMessage::Probe).
    Present,
    /// Says a phrase to the opponent and the watchers.
    Say(Phrase),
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
    /// Asks whether the player is there. [`Present`](ClientMessage::Present) must follow within
    /// [`PROBE_TIME`](super::PROBE_TIME).
    Probe,
    /// The other player's key. A player gets it right after [`Seated`](Self::Seated).
    Opponent(Fingerprint),
    /// A player has said a phrase.
    Said(Seat, Phrase),
    /// The client's last phrase did not reach the opponent.
    Unheard(Unheard),
    /// A row of the lobby's list.
    OwnSeat(OwnSeat),
    /// A row of the lobby's list.
    OpenSeat(OpenSeat),
    /// A row of the lobby's list.
    LiveMatch(LiveMatch),
    /// Ends the lobby's list. A waiting player gets it too, whenever it changes.
    Status(Status),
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
    /// The seat that was asked for by its id is not open.
    #[error("that seat is gone")]
    SeatTaken,
    /// The operator has had the server forget this player.
    #[error("the server's operator has removed you")]
    Removed,
}
