//! A client that has said what it wants, on its way from the door to a table.

use tictactoe_protocol::{
    text::{Name, RoomCode},
    tls::Fingerprint,
    wire::{ClientMessage, Token},
};
use tokio::sync::OwnedSemaphorePermit;

use crate::peer::Peer;

pub(crate) struct Arrival {
    pub(crate) peer: Peer,
    pub(crate) request: Request,
    /// Given by the lobby to all but those who return to a seat.
    pub(crate) place: Option<OwnedSemaphorePermit>,
}

#[derive(Clone, Debug)]
pub(crate) enum Request {
    Join { ticket: Ticket, name: Name, room: Option<RoomCode> },
    Resume(Ticket),
    Watch { room: Option<RoomCode>, id: Option<u64> },
    Scores { top: u32, asker: Fingerprint },
}

/// What a seat belongs to. Neither half gets it alone.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Ticket {
    pub(crate) key: Fingerprint,
    pub(crate) token: Token,
}

/// Who has a seat.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Player {
    pub(crate) ticket: Ticket,
    pub(crate) name: Name,
}

impl Request {
    /// There is none in a message that does not open a connection.
    pub(crate) fn new(key: Fingerprint, opening: ClientMessage) -> Option<Self> {
        Some(match opening {
            ClientMessage::Join { name, room, token } => {
                Self::Join { ticket: Ticket { key, token }, name, room }
            }
            ClientMessage::Resume(token) => Self::Resume(Ticket { key, token }),
            ClientMessage::Watch { room, id } => Self::Watch { room, id },
            ClientMessage::Scores { top } => Self::Scores { top, asker: key },
            _ => return None,
        })
    }

    pub(crate) const fn ticket(&self) -> Option<Ticket> {
        match self {
            Self::Join { ticket, .. } | Self::Resume(ticket) => Some(*ticket),
            _ => None,
        }
    }
}
