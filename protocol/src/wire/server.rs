//! What a server says. The order of variants and fields is the wire format: variants are only ever
//! appended, and a released variant never changes.

use serde::{Deserialize, Serialize};

use super::{
    LiveMatch, MatchInfo, OpenSeat, OwnSeat, Phrase, Standing, Status, Terms, Unheard, View,
};
use crate::{
    fingerprint::Fingerprint,
    rules::{Refusal, Seat},
    tournament::{MAX_ENTRANTS, Part, Placing, Stage},
};

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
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
    Pong,
    /// A row of the leaderboard. The asker's own row comes last if it is not among the top.
    Standing(Standing),
    /// The leaderboard is complete, and the server is closing this connection.
    EndOfScores,
    /// Asks whether the player is there. [`Present`](super::ClientMessage::Present) must follow within
    /// [`PROBE_TIME`](super::PROBE_TIME).
    Probe,
    /// The other player's id. A player gets it right after [`Seated`](Self::Seated).
    Opponent(Fingerprint),
    Said(Seat, Phrase),
    /// The client's last phrase did not reach the opponent.
    Unheard(Unheard),
    /// A row of the lobby's list.
    OwnSeat(OwnSeat),
    /// A row of the lobby's list.
    OpenSeat(OpenSeat),
    /// A row of the lobby's list.
    LiveMatch(LiveMatch),
    /// Ends the lobby's list. A waiting player also gets a status whenever the numbers change.
    Status(Status),
    /// A tournament's answer to a Seek. It enters only a client that answers with
    /// [`Enter`](super::ClientMessage::Enter).
    Tournament,
    /// The tournament with the milliseconds that it has left, and the entrant's part in it.
    Part(Stage<u32>, Part),
    /// A row of the standings. The top rows come before each [`Part`](Self::Part), and at the end all do.
    Placing(Placing),
    /// The name is that of an entrant who may be someone else. The client answers with
    /// [`Enter`](super::ClientMessage::Enter) if the entrant is its player.
    IsThatYou(Placing),
}

/// Why a server closes a connection.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, thiserror::Error)]
pub enum Rejection {
    /// A frame was too large, malformed or out of place.
    #[error("the server could not understand a message")]
    BadMessage,
    #[error("the room is full")]
    RoomFull,
    #[error("the server is full")]
    ServerFull,
    /// No seat belongs to this key and token.
    #[error("the seat is gone")]
    SeatGone,
    #[error("there is no match to watch")]
    NoMatch,
    #[error("the match has too many watchers")]
    TooManyWatchers,
    /// Too many of the client's messages changed nothing.
    #[error("the server has had too many useless messages")]
    TooManyRefusals,
    /// A host does not let this client in: its room code is wrong or missing, or it comes from
    /// outside the network of a host that has no room.
    #[error("the host is not in that room")]
    WrongRoom,
    #[error("the handshake took too long")]
    TooSlow,
    #[error("the server cannot read or save its scores")]
    NoScores,
    /// The seat that was asked for by its id is not open.
    #[error("that seat is gone")]
    SeatTaken,
    /// The operator has had the server forget this player, or a tournament's organiser has removed
    /// them.
    #[error("the server's operator has removed you")]
    Removed,
    /// Another entrant of the tournament has this name, or one like it.
    #[error("that name is taken")]
    NameTaken,
    /// The tournament takes no newcomers: its organiser has closed entry, or it is ending.
    #[error("entry to the tournament is closed")]
    EntryClosed,
    #[error("the tournament is full, with {MAX_ENTRANTS} entrants")]
    TournamentFull,
}
