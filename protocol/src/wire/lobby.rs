//! What a server tells about its lobby.

use serde::{Deserialize, Serialize};

use crate::{
    rules::{BySeat, Score},
    text::Name,
};

/// The most open seats, and the most matches, that a lobby lists.
pub const MAX_LISTED: usize = 20;

/// A player who waits for anyone to sit down.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct OpenSeat {
    /// The id that the match will have.
    pub id: u64,
    pub name: Name,
    /// Their all-time wins, unless they have no record.
    pub wins: Option<u64>,
    pub seconds: u32,
}

/// A match that can be watched.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct LiveMatch {
    pub id: u64,
    pub names: BySeat<Name>,
    pub score: Score,
}

/// A seat that waits for the viewer's own key to come back.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct OwnSeat {
    pub id: u64,
    /// The name in that seat. A Seek must give the same name to get the seat back.
    pub name: Name,
    pub opponent: Name,
}

/// A server at a glance.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Status {
    /// All who wait or play, in rooms too. For a person in the lobby, it also counts the others there.
    pub players: u32,
    /// Whether the server runs inside a player's client, for one match at a time or a tournament.
    pub is_host: bool,
    pub has_ssh: bool,
}
