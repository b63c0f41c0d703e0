//! Sends each arrival to a match task. It never waits for one, so no match task can hold up another.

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
    arrival::{Arrival, Request, Ticket},
    limits,
    match_task::{Closed, MatchTask, Opening},
    shared::Shared,
    store::Restored,
};
use directory::{Destination, Directory};

/// Room for every watcher to arrive at once. The space is only taken when it is used.
const MATCH_INBOX: usize = 2 * limits::WATCHERS;
const ENDINGS: usize = 256;
const STATUS_INTERVAL: Duration = Duration::from_secs(60);

pub(crate) struct Lobby {
    directory: Directory<mpsc::Sender<Box<Arrival>>>,
    tasks: JoinSet<Closed>,
    last_id: u64,
    /// Match tasks say here that their match is over.
    endings: (mpsc::Sender<u64>, mpsc::Receiver<u64>),
    shared: Arc<Shared>,
}

impl Lobby {
    pub(crate) fn new(shared: Arc<Shared>, restored: Vec<Restored>, last_id: u64) -> Self {
        let directory = Directory::new(shared.config.scope.clone());
        let endings = mpsc::channel(ENDINGS);
        let mut lobby = Self { directory, tasks: JoinSet::new(), last_id, endings, shared };
        for restored in restored {
            let roster = Arc::clone(&restored.roster);
            let [first, second] = roster.players.0.each_ref().map(|player| player.ticket);
            lobby.start_task(
                roster.id,
                roster.room.clone(),
                first,
                Opening::Restored(Box::new(restored)),
            );
            lobby.directory.pair(roster.id, second);
        }
        lobby
    }

    pub(crate) async fn run(mut self, mut arrivals: mpsc::Receiver<Box<Arrival>>) {
        let mut status = interval(STATUS_INTERVAL);
        status.set_missed_tick_behavior(MissedTickBehavior::Delay);
        loop {
            // Departures come first, so that a room that is free is never reported full.
            tokio::select! {
                biased;
                () = self.shared.stop.cancelled() => break,
                _ = status.tick() => self.log_status(),
                Some(id) = self.endings.1.recv() => self.directory.end(id),
                Some(closed) = self.tasks.join_next() => match closed {
                    Ok(Closed { id, unserved }) => {
                        self.directory.remove(id);
                        unserved.into_iter().for_each(|arrival| self.admit(Box::new(arrival)));
                    }
                    Err(error) => error!(%error, "a match failed"),
                },
                Some(arrival) = arrivals.recv() => self.admit(arrival),
            }
            #[cfg(feature = "simulation")]
            self.shared.witness.note_directory(self.directory.size());
        }
        self.log_status();
        self.endings.1.close();
        while self.tasks.join_next().await.is_some() {}
    }

    fn admit(&mut self, mut arrival: Box<Arrival>) {
        let destination = match self.directory.destination(&arrival.request) {
            Ok(destination) => destination,
            Err(reason) => return arrival.peer.reject(reason, &self.shared),
        };
        if !matches!(destination, Destination::Return(_)) && arrival.place.is_none() {
            arrival.place = self.shared.take_place();
            if arrival.place.is_none() {
                return arrival.peer.reject(Rejection::ServerFull, &self.shared);
            }
        }
        match (destination, &arrival.request) {
            (Destination::Pair(id) | Destination::Return(id) | Destination::Watch(id), _) => {
                self.deliver(id, arrival, destination)
            }
            (_, Request::Join { ticket, room, .. }) => {
                let (ticket, room) = (*ticket, room.clone());
                self.last_id += 1;
                self.start_task(self.last_id, room, ticket, Opening::Player(arrival));
            }
            (_, &Request::Scores { top, asker }) => {
                tokio::spawn(leaderboard::serve(arrival, top, asker, Arc::clone(&self.shared)));
            }
            _ => {}
        }
    }

    fn deliver(&mut self, id: u64, arrival: Box<Arrival>, destination: Destination) {
        let (Some(inbox), ticket) = (self.directory.inbox(id), arrival.request.ticket()) else {
            return;
        };
        match (inbox.try_send(arrival), destination, ticket) {
            (Ok(()), Destination::Pair(_), Some(ticket)) => self.directory.pair(id, ticket),
            (Ok(()), ..) => {}
            (Err(TrySendError::Full(arrival)), ..) => {
                arrival.peer.reject(Rejection::ServerFull, &self.shared)
            }
            (Err(TrySendError::Closed(arrival)), ..) => {
                self.directory.remove(id);
                self.admit(arrival);
            }
        }
    }

    fn start_task(&mut self, id: u64, room: Option<RoomCode>, first: Ticket, opening: Opening) {
        let (sender, inbox) = mpsc::channel(MATCH_INBOX);
        self.directory.open(id, sender, room, first);
        let entry = MatchTask {
            id,
            inbox,
            endings: self.endings.0.clone(),
            shared: Arc::clone(&self.shared),
        };
        self.tasks.spawn(entry.run(opening).instrument(info_span!(parent: None, "match", id)));
    }

    fn log_status(&self) {
        let (waiting, matches) = self.directory.census();
        let refusals = self.shared.refusals.swap(0, Relaxed);
        info!(players = waiting + 2 * matches, waiting, matches, refusals, "status");
    }
}
