//! A client that has said what it wants, on its way from the handshake to a match task.

use tictactoe_protocol::{
    text::{Name, RoomCode},
    tls::Fingerprint,
    wire::ClientMessage,
};

use crate::{capacity::Permit, peer::Peer, player::Ticket};

pub(crate) struct Arrival {
    pub(crate) peer: Peer,
    pub(crate) request: Request,
    /// The lobby gives one to everyone except a returning player, whose seat has kept its own.
    pub(crate) place: Option<Permit>,
}

#[derive(Clone, Debug)]
pub(crate) enum Request {
    Join { ticket: Ticket, name: Name, room: Option<RoomCode> },
    Resume(Ticket),
    Watch { room: Option<RoomCode>, id: Option<u64> },
    Scores { top: u32, asker: Fingerprint },
}

impl Request {
    /// Returns `None` for a message that cannot open a connection.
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
