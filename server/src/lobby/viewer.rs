//! Someone who is looking at the lobby. They get its newest state and never a backlog.

use std::sync::Arc;

use tictactoe_protocol::{
    rules::Refusal,
    text::RoomCode,
    tls::Fingerprint,
    wire::{ClientMessage, OpenSeat, OwnSeat, Rejection, ServerMessage, Status, WireError},
};
use tokio::{
    sync::{broadcast, watch},
    time::timeout,
};
use tracing::info;

use super::{directory::Directory, feed::Edition};
use crate::{
    connection::arrival::Arrival,
    connection::peer::{Heard, Peer},
    limits::VIEWER_TIME,
};

pub(super) struct Viewer<T> {
    pub(super) arrival: Box<Arrival>,
    pub(super) room: Option<RoomCode>,
    pub(super) directory: watch::Receiver<Directory<T>>,
    pub(super) editions: watch::Receiver<Arc<Edition>>,
    pub(super) status: watch::Receiver<Status>,
    /// The keys of players whom the operator removes.
    pub(super) removals: broadcast::Receiver<Fingerprint>,
}

/// All that one viewer is shown.
#[derive(PartialEq, Eq)]
struct Page {
    edition: Arc<Edition>,
    own: Option<OwnSeat>,
    status: Status,
}

impl<T> Viewer<T> {
    pub(super) async fn run(mut self) {
        let mut shown = None;
        loop {
            let peer = &mut self.arrival.peer;
            tokio::select! {
                biased;
                heard = peer.listen() => match heard {
                    Heard::Message(ClientMessage::Leave) | Heard::Lost => return,
                    Heard::Violation(reason) => return self.arrival.peer.reject(reason),
                    Heard::Message(ClientMessage::Ping) => {}
                    Heard::Message(_) => peer.refuse(Refusal::NotAsked),
                },
                changed = self.editions.changed() => {
                    if changed.is_err() {
                        return;
                    }
                    let page = self.page();
                    if shown.as_ref() != Some(&page)
                        && !matches!(timeout(VIEWER_TIME, page.send(&mut self.arrival.peer)).await, Ok(Ok(())))
                    {
                        return info!(connection = self.arrival.peer.id, "a viewer of the lobby has stopped reading");
                    }
                    shown = Some(page);
                }
                Ok(key) = self.removals.recv() => if key == peer.key {
                    return self.arrival.peer.reject(Rejection::Removed);
                },
            }
        }
    }

    fn page(&mut self) -> Page {
        let directory = self.directory.borrow();
        let edition = match &self.room {
            Some(_) => {
                Arc::new(Edition { listing: directory.listing(&self.room), ..Edition::default() })
            }
            None => Arc::clone(&self.editions.borrow_and_update()),
        };
        let own = directory.own_seat(self.arrival.peer.key, self.room.as_ref());
        Page { edition, own, status: *self.status.borrow() }
    }
}

impl Page {
    async fn send(&self, peer: &mut Peer) -> Result<(), WireError> {
        let Edition { listing, top, wins } = &*self.edition;
        let mut rows = Vec::from_iter(self.own.clone().map(ServerMessage::OwnSeat));
        for (id, player, since) in &listing.open {
            rows.push(ServerMessage::OpenSeat(OpenSeat {
                id: *id,
                name: player.name.clone(),
                wins: wins.get(&player.ticket.key).copied(),
                seconds: since.elapsed().as_secs().try_into().unwrap_or(u32::MAX),
            }));
        }
        rows.extend(listing.live.iter().cloned().map(ServerMessage::LiveMatch));
        rows.extend(top.iter().cloned().map(ServerMessage::Standing));
        rows.push(ServerMessage::Status(self.status));
        peer.send_all(&rows).await
    }
}
