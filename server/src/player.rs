//! Who sits in a match, and who wants to.

use tictactoe_protocol::{
    PlayerId,
    rules::BySeat,
    text::{Name, RoomCode},
    wire::{Token, Wish},
};
use tokio::time::Instant;

/// What proves a seat: the player's key, and their token for it. A guest's key is made from
/// their address and user name.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Ticket {
    pub(crate) key: PlayerId,
    pub(crate) token: Token,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Player {
    pub(crate) ticket: Ticket,
    /// What the opponent and the scores know the player by. It is the key, unless they are a guest.
    pub(crate) id: PlayerId,
    pub(crate) name: Name,
}

impl Player {
    pub(crate) fn is(&self, id: PlayerId) -> bool {
        self.id == id || self.ticket.key == id
    }

    /// Whether `other` is this player on another client, and so may take their seat back.
    pub(crate) fn is_same_person(&self, other: &Self) -> bool {
        self.ticket.key == other.ticket.key && self.name.folded() == other.name.folded()
    }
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
    pub(crate) fn ids(&self) -> BySeat<PlayerId> {
        BySeat::from_fn(|seat| self.players[seat].id)
    }
}

/// A player's request for a seat.
#[derive(Clone, Debug)]
pub(crate) struct Seek {
    pub(crate) player: Player,
    pub(crate) room: Option<RoomCode>,
    pub(crate) wish: Wish,
    /// The id that the player's last opponent knows them by, and may wish to avoid.
    pub(crate) last_id: PlayerId,
    /// Set once a match has turned the player away, after which they take no seat back.
    pub(crate) is_newcomer: bool,
    /// The id and starting time of an open seat that the player had already, and keeps.
    pub(crate) listed: Option<(u64, Instant)>,
}

impl Seek {
    pub(crate) const fn new(player: Player, room: Option<RoomCode>, wish: Wish) -> Self {
        Self { last_id: player.id, player, room, wish, is_newcomer: false, listed: None }
    }
}
