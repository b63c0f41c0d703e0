//! Who sits in a match.

use tictactoe_protocol::{
    rules::BySeat,
    text::{Name, RoomCode},
    tls::Fingerprint,
    wire::Token,
};

/// A player's claim to a seat. It takes both the key and the token.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Ticket {
    pub(crate) key: Fingerprint,
    pub(crate) token: Token,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Player {
    pub(crate) ticket: Ticket,
    pub(crate) name: Name,
}

/// A match's id, room and players.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Roster {
    pub(crate) id: u64,
    pub(crate) room: Option<RoomCode>,
    pub(crate) players: BySeat<Player>,
}

impl Roster {
    pub(crate) fn names(&self) -> BySeat<Name> {
        BySeat::from_fn(|seat| self.players[seat].name.clone())
    }
    pub(crate) fn keys(&self) -> BySeat<Fingerprint> {
        BySeat::from_fn(|seat| self.players[seat].ticket.key)
    }
}
