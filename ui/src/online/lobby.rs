//! A server's lobby: following it, and its list for both front ends and as JSON.

use std::{mem, time::Duration};

use serde_json::{Value, json};
use tictactoe_protocol::{
    rules::Seat,
    text::RoomCode,
    wire::{
        LiveMatch, MAX_LISTED, OpenSeat, Opening, OwnSeat, ServerMessage, Standing, Status,
        WireError,
    },
};
use tokio::time::Instant;

use super::{Dialer, Link, LinkEvent};
use crate::{error::Error, play::distinct};

/// The most rows that a list may have, which is far more than a server sends.
const MAX_ROWS: usize = 10 * MAX_LISTED;

/// Follows a lobby until it is dropped.
pub(crate) struct LobbyLink {
    link: Box<Link>,
    /// The rows that have come since the last whole list.
    partial: Listing,
}

pub(crate) enum LobbyEvent {
    Listing(Listing),
    /// The link is reconnecting. The next listing shows that it is back.
    Lost,
}

impl LobbyLink {
    /// Follows only `room`, or without a room all that is public.
    pub(crate) fn start(dialer: Dialer, room: Option<RoomCode>) -> Self {
        let link = Box::new(Link::new(dialer, Opening::Lobby { room }));
        Self { link, partial: Listing::default() }
    }

    /// Waits for the next whole list, or for the link to be lost. Cancel safe.
    pub(crate) async fn next(&mut self) -> Result<LobbyEvent, Error> {
        loop {
            match self.link.next().await? {
                LinkEvent::Message(ServerMessage::Status(status)) => {
                    let listing = Listing { status, ..mem::take(&mut self.partial) };
                    return Ok(LobbyEvent::Listing(listing));
                }
                // A server need not count onlookers.
                LinkEvent::Message(ServerMessage::Refused(_)) => {}
                LinkEvent::Message(row) => self.partial.add(row).map_err(Error::BadServer)?,
                LinkEvent::Lost => {
                    self.partial = Listing::default();
                    return Ok(LobbyEvent::Lost);
                }
            }
        }
    }
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) struct Listing {
    pub(crate) status: Status,
    /// What can be chosen, in the server's order: the player's own seat, the open seats, the matches.
    pub(crate) rows: Vec<Row>,
    pub(crate) top: Vec<Standing>,
}

/// Something to choose in the lobby.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Row {
    Own(OwnSeat),
    /// An open seat, and the time at which its `seconds` were true.
    Open(OpenSeat, Instant),
    Live(LiveMatch),
}

/// Tells a row from every other. The id alone does not: a seat and its match have the same.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum RowKey {
    Own(u64),
    Open(u64),
    Live(u64),
}

impl Listing {
    pub(crate) const TAKEN: &str = "No seat is free.";

    fn add(&mut self, row: ServerMessage) -> Result<(), WireError> {
        match row {
            _ if self.rows.len() + self.top.len() >= MAX_ROWS => return Err(WireError::OutOfPlace),
            ServerMessage::OwnSeat(seat) => self.rows.push(Row::Own(seat)),
            ServerMessage::OpenSeat(seat) => self.rows.push(Row::Open(seat, Instant::now())),
            ServerMessage::LiveMatch(live) => self.rows.push(Row::Live(live)),
            ServerMessage::Standing(standing) => self.top.push(standing),
            _ => return Err(WireError::OutOfPlace),
        }
        Ok(())
    }

    pub(crate) fn first_waiting(&self) -> Option<&OpenSeat> {
        self.rows.iter().find_map(|row| match row {
            Row::Open(seat, _) => Some(seat),
            _ => None,
        })
    }

    /// Whether another visitor waits for this host. They are counted, but not listed.
    pub(crate) const fn is_taken(&self) -> bool {
        self.status.is_host && self.status.players == 1 && self.rows.is_empty()
    }

    /// Whether this is a host at which the player can sit down, rather than only watch.
    pub(crate) fn is_host_with_seat(&self) -> bool {
        // The player's own seat comes before its match.
        self.status.is_host && !matches!(self.rows.first(), Some(Row::Live(_)))
    }

    pub(crate) fn json(&self) -> Value {
        let (mut waiting, mut matches) = (vec![], vec![]);
        for row in &self.rows {
            match row {
                Row::Own(_) => {}
                Row::Open(seat, _) => waiting.push(json!({ "id": seat.id, "name": seat.name })),
                Row::Live(LiveMatch { id, names, score }) => matches.push(
                    json!({ "id": id, "names": names.0, "wins": score.wins.0, "draws": score.draws }),
                ),
            }
        }
        json!({ "players": self.status.players, "waiting": waiting, "matches": matches })
    }
}

impl Row {
    pub(crate) const fn key(&self) -> RowKey {
        match self {
            Self::Own(seat) => RowKey::Own(seat.id),
            Self::Open(seat, _) => RowKey::Open(seat.id),
            Self::Live(live) => RowKey::Live(live.id),
        }
    }

    pub(crate) const fn is_seat(&self) -> bool {
        matches!(self, Self::Own(_) | Self::Open(..))
    }

    pub(crate) const fn heading(&self) -> &'static str {
        match self {
            Self::Own(_) => "Your seat is waiting",
            Self::Open(..) => "Waiting for an opponent",
            Self::Live(_) => "Playing",
        }
    }

    /// What choosing the row does: `play Ana`.
    pub(crate) fn action(&self) -> String {
        match self {
            Self::Own(seat) => format!("return to {}", seat.opponent.shown()),
            Self::Open(seat, _) => format!("play {}", seat.name.shown()),
            Self::Live(live) => {
                let names = distinct(&live.names);
                format!("watch {} and {}", names[Seat::One], names[Seat::Two])
            }
        }
    }

    /// What stands beside the names: `3 wins`, or `round 4`.
    pub(crate) fn detail(&self) -> String {
        match self {
            Self::Own(seat) => format!("as {}", seat.name.shown()),
            Self::Open(OpenSeat { wins: None, .. }, _) => "new".into(),
            Self::Open(OpenSeat { wins: Some(1), .. }, _) => "1 win".into(),
            Self::Open(OpenSeat { wins: Some(wins), .. }, _) => format!("{wins} wins"),
            Self::Live(live) => format!("round {}", live.score.rounds() + 1),
        }
    }

    /// How long an open seat has been waiting.
    pub(crate) fn waited(&self, now: Instant) -> Option<Duration> {
        let Self::Open(seat, at) = self else { return None };
        Some(Duration::from_secs(seat.seconds.into()) + (now - *at))
    }
}
