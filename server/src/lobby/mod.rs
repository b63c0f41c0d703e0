//! Sends each guest to a table. It never waits for one, so no table can hold up another.

mod directory;

use std::sync::Arc;

use tictactoe_protocol::wire::Rejection;
use tokio::{
    sync::mpsc::{self, error::TrySendError},
    task::JoinSet,
};
use tracing::{Instrument, error, info_span};

use crate::{
    guest::{Guest, Request},
    limits,
    shared::Shared,
    table::{Closed, Table},
};
use directory::{Directory, Route};

/// Room for every watcher to arrive at once. The space is only taken when it is used.
const TABLE_INBOX: usize = 2 * limits::WATCHERS;
const ENDINGS: usize = 256;

pub(crate) struct Lobby {
    directory: Directory<mpsc::Sender<Box<Guest>>>,
    tables: JoinSet<Closed>,
    last_id: u64,
    /// Tables say here that their match is over.
    endings: (mpsc::Sender<u64>, mpsc::Receiver<u64>),
    shared: Arc<Shared>,
}

impl Lobby {
    pub(crate) fn new(shared: Arc<Shared>) -> Self {
        Self {
            directory: Directory::new(shared.config.scope.clone()),
            tables: JoinSet::new(),
            last_id: 0,
            endings: mpsc::channel(ENDINGS),
            shared,
        }
    }

    pub(crate) async fn run(mut self, mut arrivals: mpsc::Receiver<Box<Guest>>) {
        loop {
            // Departures come first, so that a room that is free is never reported full.
            tokio::select! {
                biased;
                () = self.shared.stop.cancelled() => break,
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
        self.endings.1.close();
        while self.tables.join_next().await.is_some() {}
    }

    fn admit(&mut self, mut guest: Box<Guest>) {
        let route = match self.directory.route(&guest.request) {
            Ok(route) => route,
            Err(reason) => return guest.peer.reject(reason, &self.shared),
        };
        if !matches!(route, Route::Return(_)) && guest.place.is_none() {
            guest.place = Arc::clone(&self.shared.places).try_acquire_owned().ok();
            if guest.place.is_none() {
                return guest.peer.reject(Rejection::ServerFull, &self.shared);
            }
        }
        let (Route::Pair(id) | Route::Return(id) | Route::Watch(id)) = route else {
            return self.open_table(guest);
        };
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

    fn open_table(&mut self, guest: Box<Guest>) {
        let Request::Join { ticket, room, .. } = guest.request.clone() else { return };
        self.last_id += 1;
        let (id, (sender, inbox)) = (self.last_id, mpsc::channel(TABLE_INBOX));
        self.directory.open(id, sender, room, ticket);
        let table = Table::new(id, inbox, self.endings.0.clone(), Arc::clone(&self.shared));
        self.tables.spawn(table.open(guest).instrument(info_span!(parent: None, "match", id)));
    }
}
