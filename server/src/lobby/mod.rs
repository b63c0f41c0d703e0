//! Sends each guest to a table. It never waits for one, so no table can hold up another.

mod directory;
mod leaderboard;

use std::{
    sync::{Arc, atomic::Ordering::Relaxed},
    time::Duration,
};

use tictactoe_protocol::{text::RoomCode, wire::Rejection};
use tokio::{
    sync::mpsc::{self, error::TrySendError},
    task::JoinSet,
    time::{MissedTickBehavior, interval},
};
use tracing::{Instrument, error, info, info_span};

use crate::{
    arrival::{Guest, Request, Ticket},
    limits,
    match_task::{Closed, Opening, Table},
    shared::Shared,
    store::Restored,
};
use directory::{Directory, Route};

/// Room for every watcher to arrive at once. The space is only taken when it is used.
const TABLE_INBOX: usize = 2 * limits::WATCHERS;
const ENDINGS: usize = 256;
const STATUS_INTERVAL: Duration = Duration::from_secs(60);

pub(crate) struct Lobby {
    directory: Directory<mpsc::Sender<Box<Guest>>>,
    tables: JoinSet<Closed>,
    last_id: u64,
    /// Tables say here that their match is over.
    endings: (mpsc::Sender<u64>, mpsc::Receiver<u64>),
    shared: Arc<Shared>,
}

impl Lobby {
    pub(crate) fn new(shared: Arc<Shared>, restored: Vec<Restored>, last_id: u64) -> Self {
        let directory = Directory::new(shared.config.scope.clone());
        let endings = mpsc::channel(ENDINGS);
        let mut lobby = Self { directory, tables: JoinSet::new(), last_id, endings, shared };
        for restored in restored {
            let roster = Arc::clone(&restored.roster);
            let [first, second] = roster.players.0.each_ref().map(|player| player.ticket);
            lobby.open_table(
                roster.id,
                roster.room.clone(),
                first,
                Opening::Restored(Box::new(restored)),
            );
            lobby.directory.pair(roster.id, second);
        }
        lobby
    }

    pub(crate) async fn run(mut self, mut arrivals: mpsc::Receiver<Box<Guest>>) {
        let mut status = interval(STATUS_INTERVAL);
        status.set_missed_tick_behavior(MissedTickBehavior::Delay);
        loop {
            // Departures come first, so that a room that is free is never reported full.
            tokio::select! {
                biased;
                () = self.shared.stop.cancelled() => break,
                _ = status.tick() => self.log_status(),
                Some(id) = self.endings.1.recv() => self.directory.end(id),
                Some(closed) = self.tables.join_next() => match closed {
                    Ok(Closed { id, unserved }) => {
                        self.directory.remove(id);
                        unserved.into_iter().for_each(|guest| self.admit(Box::new(guest)));
                    }
                    Err(error) => error!(%error, "a match failed"),
                },
                Some(guest) = arrivals.recv() => self.admit(guest),
            }
            #[cfg(feature = "simulation")]
            self.shared.witness.note_directory(self.directory.size());
        }
        self.log_status();
        self.endings.1.close();
        while self.tables.join_next().await.is_some() {}
    }

    fn admit(&mut self, mut guest: Box<Guest>) {
        let route = match self.directory.route(&guest.request) {
            Ok(route) => route,
            Err(reason) => return guest.peer.reject(reason, &self.shared),
        };
        if !matches!(route, Route::Return(_)) && guest.place.is_none() {
            guest.place = self.shared.take_place();
            if guest.place.is_none() {
                return guest.peer.reject(Rejection::ServerFull, &self.shared);
            }
        }
        match (route, &guest.request) {
            (Route::Pair(id) | Route::Return(id) | Route::Watch(id), _) => {
                self.deliver(id, guest, route)
            }
            (_, Request::Join { ticket, room, .. }) => {
                let (ticket, room) = (*ticket, room.clone());
                self.last_id += 1;
                self.open_table(self.last_id, room, ticket, Opening::Player(guest));
            }
            (_, &Request::Scores { top, asker }) => {
                tokio::spawn(leaderboard::serve(guest, top, asker, Arc::clone(&self.shared)));
            }
            _ => {}
        }
    }

    fn deliver(&mut self, id: u64, guest: Box<Guest>, route: Route) {
        let (Some(inbox), ticket) = (self.directory.inbox(id), guest.request.ticket()) else {
            return;
        };
        match (inbox.try_send(guest), route, ticket) {
            (Ok(()), Route::Pair(_), Some(ticket)) => self.directory.pair(id, ticket),
            (Ok(()), ..) => {}
            (Err(TrySendError::Full(guest)), ..) => {
                guest.peer.reject(Rejection::ServerFull, &self.shared)
            }
            (Err(TrySendError::Closed(guest)), ..) => {
                self.directory.remove(id);
                self.admit(guest);
            }
        }
    }

    fn open_table(&mut self, id: u64, room: Option<RoomCode>, first: Ticket, opening: Opening) {
        let (sender, inbox) = mpsc::channel(TABLE_INBOX);
        self.directory.open(id, sender, room, first);
        let table =
            Table { id, inbox, endings: self.endings.0.clone(), shared: Arc::clone(&self.shared) };
        self.tables.spawn(table.run(opening).instrument(info_span!(parent: None, "match", id)));
    }

    fn log_status(&self) {
        let (waiting, matches) = self.directory.census();
        let refusals = self.shared.refusals.swap(0, Relaxed);
        info!(players = waiting + 2 * matches, waiting, matches, refusals, "status");
    }
}
