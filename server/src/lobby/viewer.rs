//! A connection that is looking at the lobby. It gets the newest state, and never a backlog.

use std::{ops::ControlFlow, sync::Arc};

use tictactoe_protocol::{
    PlayerId,
    text::RoomCode,
    wire::{ClientMessage, OpenSeat, OwnSeat, Rejection, ServerMessage, Standing, Status},
};
use tokio::{
    sync::{broadcast, watch},
    time::timeout,
};
use tracing::info;

use super::{
    directory::Directory,
    feed::{Records, Snapshot, TOP_ROWS},
    leaderboard::LeaderboardQuery,
};
use crate::{
    connection::{Heard, Peer},
    limits::VIEWER_TIME,
};

pub(super) struct Viewer<T> {
    pub(super) peer: Peer,
    pub(super) room: Option<RoomCode>,
    pub(super) leaderboard: LeaderboardQuery,
    pub(super) directory: watch::Receiver<Directory<T>>,
    pub(super) snapshots: watch::Receiver<Arc<Snapshot>>,
    pub(super) status: watch::Receiver<Status>,
    /// How many viewers have said that a person is looking.
    pub(super) onlookers: watch::Sender<u32>,
    /// The keys of players whom the operator removes.
    pub(super) removals: broadcast::Receiver<PlayerId>,
}

/// All that one viewer is shown.
#[derive(PartialEq, Eq)]
struct LobbyView {
    snapshot: Arc<Snapshot>,
    own_seat: Option<OwnSeat>,
    /// Takes the place of the snapshot's rows for a host's visitor.
    own_top: Option<Vec<Standing>>,
    /// The host, for a visitor. Anyone else who waits is waiting for the host, and is not listed.
    host: Option<PlayerId>,
    status: Status,
}

/// One of the onlookers, until this is dropped.
struct Onlooker(watch::Sender<u32>);

impl Onlooker {
    fn join(onlookers: &watch::Sender<u32>) -> Self {
        onlookers.send_modify(|count| *count += 1);
        Self(onlookers.clone())
    }
}

impl Drop for Onlooker {
    fn drop(&mut self) {
        self.0.send_modify(|count| *count -= 1);
    }
}

impl<T> Viewer<T> {
    pub(super) async fn run(mut self) {
        let mut shown = None;
        let mut onlooker = None;
        loop {
            let peer = &mut self.peer;
            tokio::select! {
                biased;
                heard = peer.listen() => {
                    if onlooker.is_none() && matches!(heard, Heard::Message(ClientMessage::Present)) {
                        onlooker = Some(Onlooker::join(&self.onlookers));
                    } else if let Err(departure) = peer.handle_idle(heard) {
                        return self.peer.dismiss(departure);
                    }
                }
                changed = self.snapshots.changed() => {
                    let mut view = self.view(onlooker.is_some());
                    if self.leaderboard.host.is_some() && self.room.is_none() {
                        view.own_top = Some(self.leaderboard.rows(TOP_ROWS).await.unwrap_or_default());
                    }
                    if changed.is_err() || self.update(view, &mut shown).await.is_break() {
                        return;
                    }
                }
                Ok(key) = self.removals.recv() => {
                    if key == peer.key {
                        return self.peer.reject(Rejection::Removed);
                    }
                }
            }
        }
    }

    /// Sends `view`, unless it is the one that was last `shown`.
    async fn update(&mut self, view: LobbyView, shown: &mut Option<LobbyView>) -> ControlFlow<()> {
        if shown.as_ref() != Some(&view) {
            let peer = &mut self.peer;
            let Ok(Ok(())) = timeout(VIEWER_TIME, peer.send_all(&view.messages())).await else {
                info!(connection = peer.id, "a viewer of the lobby has stopped reading");
                return ControlFlow::Break(());
            };
        }
        *shown = Some(view);
        ControlFlow::Continue(())
    }

    fn view(&mut self, is_onlooker: bool) -> LobbyView {
        let directory = self.directory.borrow();
        let snapshot = if self.room.is_some() {
            let listing = directory.listing(&self.room);
            Arc::new(Snapshot { listing, records: Records::default() })
        } else {
            Arc::clone(&self.snapshots.borrow_and_update())
        };
        // Guests may share a key, so a seat that waits for it may be someone else's.
        let own_seat = directory
            .own_seat(self.peer.key, self.room.as_ref())
            .filter(|_| self.peer.guest.is_none());
        let mut status = *self.status.borrow();
        // A host's count is of its seats, so that a visitor can tell when an unlisted one is taken.
        if is_onlooker && !status.is_host {
            status.players += *self.onlookers.borrow();
        }
        LobbyView { snapshot, own_seat, own_top: None, host: self.leaderboard.host, status }
    }
}

impl LobbyView {
    /// The status comes last, and tells the client that the list is complete.
    fn messages(&self) -> Vec<ServerMessage> {
        let Snapshot { listing, records } = &*self.snapshot;
        let mut messages = Vec::new();
        messages.extend(self.own_seat.clone().map(ServerMessage::OwnSeat));
        for (id, player, since) in &listing.open {
            if self.host.is_some_and(|host| host != player.ticket.key) {
                continue;
            }
            messages.push(ServerMessage::OpenSeat(OpenSeat {
                id: *id,
                name: player.name.clone(),
                wins: records.wins.get(&player.id).copied(),
                seconds: since.elapsed().as_secs().try_into().unwrap_or(u32::MAX),
            }));
        }
        messages.extend(listing.live.iter().cloned().map(ServerMessage::LiveMatch));
        let top = self.own_top.as_ref().unwrap_or(&records.top);
        messages.extend(top.iter().cloned().map(ServerMessage::Standing));
        messages.push(ServerMessage::Status(self.status));
        messages
    }
}
