//! Sends each arrival to a match task. It never waits for one, so no match task can hold up another.

mod directory;
mod leaderboard;

use std::{sync::Arc, time::Duration};

use tictactoe_protocol::{rules::BySeat, text::RoomCode, wire::Rejection};
use tokio::{
    sync::{
        Semaphore,
        mpsc::{self, error::TrySendError},
    },
    task::JoinSet,
    time::{MissedTickBehavior, interval},
};
use tokio_util::sync::CancellationToken;
use tracing::{Instrument, debug, error, info, info_span};

use crate::{
    arrival::{Arrival, Request},
    capacity::Capacity,
    config::Config,
    limits,
    match_task::{self, Closed, MatchTask, Opening},
    player::Ticket,
    refusals::Refusals,
    store::{Restored, Store},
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
    config: Config,
    store: Store,
    capacity: Capacity,
    leaderboards: Arc<Semaphore>,
    refusals: Arc<Refusals>,
    stop: CancellationToken,
}

impl Lobby {
    pub(crate) fn new(
        config: Config,
        store: Store,
        capacity: Capacity,
        refusals: Arc<Refusals>,
        stop: CancellationToken,
        last_id: u64,
    ) -> Self {
        Self {
            directory: Directory::new(config.scope.clone()),
            tasks: JoinSet::new(),
            endings: mpsc::channel(ENDINGS),
            leaderboards: Arc::new(Semaphore::new(limits::LEADERBOARDS)),
            last_id,
            config,
            store,
            capacity,
            refusals,
            stop,
        }
    }

    /// Starts a task for each match from before a restart.
    pub(crate) fn restore(&mut self, matches: Vec<Restored>) {
        for restored in matches {
            let roster = Arc::clone(&restored.roster);
            let [first, second] = roster.players.0.each_ref().map(|player| player.ticket);
            let places = BySeat::from_fn(|_| self.capacity.take_place());
            self.start_task(
                roster.id,
                roster.room.clone(),
                first,
                Opening::Restored(Box::new(restored), places),
            );
            self.directory.pair(roster.id, second);
        }
    }

    pub(crate) async fn run(mut self, mut arrivals: mpsc::Receiver<Box<Arrival>>) {
        let mut status = interval(STATUS_INTERVAL);
        status.set_missed_tick_behavior(MissedTickBehavior::Delay);
        loop {
            // Departures come first, so that a room that is free is never reported full.
            tokio::select! {
                biased;
                () = self.stop.cancelled() => break,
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
        }
        self.log_status();
        self.endings.1.close();
        while self.tasks.join_next().await.is_some() {}
    }

    fn admit(&mut self, mut arrival: Box<Arrival>) {
        let destination = match self.directory.destination(&arrival.request) {
            Ok(destination) => destination,
            Err(reason) => return arrival.peer.reject(reason),
        };
        if !matches!(destination, Destination::Return(_)) && arrival.place.is_none() {
            arrival.place = self.capacity.take_place();
            if arrival.place.is_none() {
                return arrival.peer.reject(Rejection::ServerFull);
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
                let (store, turns) = (self.store.clone(), Arc::clone(&self.leaderboards));
                tokio::spawn(leaderboard::serve(arrival, top, asker, store, turns));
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
            (Err(TrySendError::Full(arrival)), ..) => arrival.peer.reject(Rejection::ServerFull),
            (Err(TrySendError::Closed(arrival)), ..) => {
                self.directory.remove(id);
                self.admit(arrival);
            }
        }
    }

    fn start_task(&mut self, id: u64, room: Option<RoomCode>, first: Ticket, opening: Opening) {
        let (sender, inbox) = mpsc::channel(MATCH_INBOX);
        self.directory.open(id, sender, room, first);
        let task = MatchTask {
            id,
            inbox,
            endings: self.endings.0.clone(),
            first_move: self.config.first_move,
            terms: self.config.terms,
            store: self.store.clone(),
            // Each task polls a token of its own, because polling a shared one takes a shared lock.
            stop: self.stop.child_token(),
        };
        self.tasks.spawn(
            match_task::run(task, opening).instrument(info_span!(parent: None, "match", id)),
        );
    }

    fn log_status(&self) {
        let (waiting, matches) = self.directory.census();
        let refusals = self.refusals.take_count();
        let (sockets, places) = self.capacity.in_use();
        debug!(sockets, places, entries = self.directory.size(), "in use");
        info!(players = waiting + 2 * matches, waiting, matches, refusals, "status");
    }
}
