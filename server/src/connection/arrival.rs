//! A client that has said what it wants, on its way from the handshake to a match task.

use std::mem;

use tictactoe_protocol::{
    rules::Seat,
    text::RoomCode,
    tls::Fingerprint,
    wire::{Opening, Wish},
};
use tokio::time::Instant;
use tracing::{debug, info};

use crate::{
    connection::capacity::Permit,
    connection::peer::Peer,
    player::{Player, Ticket},
};

pub(crate) struct Arrival {
    pub(crate) peer: Peer,
    pub(crate) request: Request,
    /// When its connection was ready for the preamble.
    pub(crate) opened: Instant,
    /// The lobby gives one to everyone except a returning player, whose seat has kept its own.
    pub(crate) place: Option<Permit>,
    pub(crate) is_logged: bool,
}

impl Arrival {
    /// Logs, once, that it has been let in. One who is turned away gets only the throttled line of
    /// [`Peer::reject`]. Room codes and tokens stay out of the log.
    pub(crate) fn log(&mut self) {
        if mem::replace(&mut self.is_logged, true) {
            return;
        }
        let (_in_span, key) = (self.peer.span.enter(), self.peer.key);
        let player = format_args!("{key:.8}");
        match &self.request {
            Request::Join(join) => info!(player, name = join.player.name.as_str(), "joining"),
            Request::Resume(_) => info!(player, "resuming"),
            Request::Watch { .. } => info!(player, "watching"),
            Request::Scores { .. } => debug!(player, "reading the scores"),
            Request::Lobby { .. } => debug!(player, "viewing the lobby"),
        }
    }
}

#[derive(Clone, Debug)]
pub(crate) enum Request {
    Join(Join),
    Resume(Ticket),
    Watch { room: Option<RoomCode>, id: Option<u64> },
    Scores { top: u32 },
    Lobby { room: Option<RoomCode> },
}

#[derive(Clone, Debug)]
pub(crate) struct Join {
    pub(crate) player: Player,
    pub(crate) room: Option<RoomCode>,
    pub(crate) wish: Wish,
    /// Whether it may take back a seat that waits for this player. A Seek may, and a Join may not.
    pub(crate) may_reclaim: bool,
    /// The seats with this player's key, name and room that have been tried, the current one last.
    pub(crate) tried: Vec<(u64, Seat)>,
    /// The id and starting time of an open seat that they had already, and keep if they wait on.
    pub(crate) listed: Option<(u64, Instant)>,
}

impl Request {
    pub(crate) fn new(key: Fingerprint, opening: Opening) -> Self {
        let join = |name, room, token, wish, may_reclaim| {
            let player = Player { ticket: Ticket { key, token }, name };
            Self::Join(Join { player, room, wish, may_reclaim, tried: vec![], listed: None })
        };
        match opening {
            Opening::Join { name, room, token } => join(name, room, token, Wish::Anyone, false),
            Opening::Seek { name, room, token, wish } => join(name, room, token, wish, true),
            Opening::Resume(token) => Self::Resume(Ticket { key, token }),
            Opening::Watch { room, id } => Self::Watch { room, id },
            Opening::Scores { top } => Self::Scores { top },
            Opening::Lobby { room } => Self::Lobby { room },
        }
    }

    pub(crate) const fn ticket(&self) -> Option<Ticket> {
        match self {
            Self::Join(Join { player: Player { ticket, .. }, .. }) | Self::Resume(ticket) => {
                Some(*ticket)
            }
            _ => None,
        }
    }
}
