//! Sends each arrival to a match task. It never waits for one, so no match can hold up another.
//!
//! The `directory` knows who is where. The `feed` makes a list of it for each `viewer`.

mod directory;
mod feed;
mod leaderboard;
mod removal;
mod tasks;
mod viewer;

use std::{sync::Arc, time::Duration};

use tictactoe_protocol::{
    rules::BySeat,
    text::RoomCode,
    tls::Fingerprint,
    wire::{Rejection, Status, Wish},
};
use tokio::{
    sync::{
        Semaphore, broadcast,
        mpsc::{self, error::TrySendError},
        watch,
    },
    task::JoinSet,
    time::{Instant, MissedTickBehavior, interval},
};
use tokio_util::sync::CancellationToken;
use tracing::{debug, info};

use crate::{
    config::{Config, Scope},
    connection::arrival::{Arrival, Request},
    connection::capacity::Capacity,
    connection::refusals::Refusals,
    forget::Requests,
    limits,
    match_task::Stalls,
    match_task::{self, Delivery, MatchTask, Opening, Progress, Report},
    store::{Restored, Store},
};
use directory::{Destination, Directory, Stage};
use feed::Snapshot;
use removal::Remover;
use tasks::Tasks;
use viewer::Viewer;

/// Room for every watcher to arrive at once. The space is only taken when it is used.
const MATCH_INBOX: usize = 2 * limits::WATCHERS;
const REPORTS: usize = 256;
const REMOVALS: usize = 16;
const STATUS_INTERVAL: Duration = Duration::from_secs(60);

type Inbox = mpsc::Sender<Delivery>;

pub(crate) struct Lobby {
    /// Only the lobby changes it. The feed and the viewers read it.
    directory: watch::Sender<Directory<Inbox>>,
    status: watch::Sender<Status>,
    is_full: watch::Sender<bool>,
    snapshots: watch::Sender<Arc<Snapshot>>,
    removals: broadcast::Sender<Fingerprint>,
    reporter: mpsc::Sender<(u64, Report)>,
    reports: mpsc::Receiver<(u64, Report)>,
    tasks: Tasks,
    last_id: u64,
    config: Config,
    store: Store,
    capacity: Capacity,
    leaderboards: Arc<Semaphore>,
    refusals: Arc<Refusals>,
    stalls: Stalls,
    stop: CancellationToken,
}

impl Lobby {
    pub(crate) fn new(
        config: Config,
        store: Store,
        capacity: Capacity,
        refusals: Arc<Refusals>,
        stalls: Stalls,
        stop: CancellationToken,
        last_id: u64,
    ) -> Self {
        let (reporter, reports) = mpsc::channel(REPORTS);
        let is_host = config.scope != Scope::Dedicated;
        Self {
            directory: watch::Sender::new(Directory::new(config.scope.clone())),
            status: watch::Sender::new(Status { players: 0, is_host, has_ssh: config.ssh }),
            is_full: watch::Sender::new(false),
            snapshots: watch::Sender::default(),
            removals: broadcast::Sender::new(REMOVALS),
            reporter,
            reports,
            tasks: Tasks::default(),
            leaderboards: Arc::new(Semaphore::new(limits::LEADERBOARDS)),
            last_id,
            config,
            store,
            capacity,
            refusals,
            stalls,
            stop,
        }
    }

    /// Whether this is a host at which both players are present.
    pub(crate) fn is_full(&self) -> watch::Receiver<bool> {
        self.is_full.subscribe()
    }

    /// Starts a task for each match from before a restart.
    pub(crate) fn restore(&mut self, matches: Vec<Restored>) {
        for restored in matches {
            let (roster, score) = (Arc::clone(&restored.roster), restored.game.score());
            let places = BySeat::from_fn(|_| self.capacity.take_place());
            let inbox = self.start_task(roster.id, Opening::Restored(Box::new(restored), places));
            let [first, second] = roster.players.0.clone();
            let stage = Stage::Playing(Progress { score, away: BySeat([true; 2]) });
            self.update(|directory| {
                directory.insert(roster.id, inbox, roster.room.clone(), first, stage);
                directory.add_player(roster.id, second);
            });
        }
    }

    /// Runs until the server stops. Without `requests`, no player can be forgotten meanwhile.
    pub(crate) async fn run(
        mut self,
        mut arrivals: mpsc::Receiver<Box<Arrival>>,
        requests: Option<Requests>,
    ) {
        let mut helpers = JoinSet::new();
        helpers.spawn(self.stalls.clone().run());
        helpers.spawn(feed::run(
            self.directory.subscribe(),
            self.snapshots.clone(),
            self.store.clone(),
        ));
        if let Some(requests) = requests {
            let remover = Remover {
                directory: self.directory.clone(),
                viewers: self.removals.clone(),
                store: self.store.clone(),
            };
            helpers.spawn(remover.run(requests));
        }
        let mut status = interval(STATUS_INTERVAL);
        status.set_missed_tick_behavior(MissedTickBehavior::Delay);
        loop {
            // Reports and ended tasks come first, so that a room that is free is never called full.
            tokio::select! {
                biased;
                () = self.stop.cancelled() => break,
                _ = status.tick() => self.log_status(),
                Some((id, report)) = self.reports.recv() => self.note(id, report),
                Some((id, unserved)) = self.tasks.next_ended() => {
                    self.update(|directory| directory.remove(id));
                    unserved.into_iter().for_each(|arrival| self.admit(Box::new(arrival)));
                }
                Some(arrival) = arrivals.recv() => self.admit(arrival),
            }
        }
        self.log_status();
        self.reports.close();
        helpers.shutdown().await;
        while self.tasks.next_ended().await.is_some() {}
    }

    fn note(&mut self, id: u64, report: Report) {
        match report {
            Report::Progress(progress) => {
                self.update(|directory| directory.set_stage(id, Stage::Playing(progress)))
            }
            Report::Reclaimed(seat, ticket) => {
                self.update(|directory| directory.replace_ticket(id, seat, ticket))
            }
            Report::Ended => self.update(|directory| directory.set_stage(id, Stage::Over)),
            Report::Redirect(arrival) => self.admit(arrival),
        }
    }

    fn update(&self, change: impl FnOnce(&mut Directory<Inbox>)) {
        self.directory.send_modify(change);
        let players = self.directory.borrow().census().players();
        self.status
            .send_if_modified(|status| std::mem::replace(&mut status.players, players) != players);
        let is_full = self.directory.borrow().is_full_host();
        self.is_full.send_if_modified(|was| std::mem::replace(was, is_full) != is_full);
    }

    fn admit(&mut self, mut arrival: Box<Arrival>) {
        let destination = self.directory.borrow().destination(&arrival.request);
        let destination = match destination {
            Ok(destination) => destination,
            Err(reason) => return arrival.peer.reject(reason),
        };
        let has_seat = matches!(destination, Destination::Return(_) | Destination::Reclaim(..));
        if !has_seat && arrival.place.is_none() {
            arrival.place = self.capacity.take_place();
            if arrival.place.is_none() {
                return arrival.peer.reject(Rejection::ServerFull);
            }
        }
        // Only the match knows whether it has room for a watcher.
        if !matches!(destination, Destination::Watch(_)) {
            arrival.log();
        }
        match (destination, &mut arrival.request) {
            (Destination::Return(id) | Destination::Behind(id) | Destination::Watch(id), _) => {
                self.deliver(id, arrival);
            }
            (Destination::Reclaim(id, seat), Request::Join(join)) => {
                join.tried.push((id, seat));
                self.deliver(id, arrival);
            }
            (Destination::Pair(id), Request::Join(join)) => {
                let second = join.player.clone();
                if self.deliver(id, arrival) {
                    self.update(|directory| {
                        directory.add_player(id, second);
                        directory.set_stage(id, Stage::Starting);
                    });
                }
            }
            (Destination::Open, _) => self.open_seat(arrival),
            (Destination::Scores(top), _) => {
                tokio::spawn(leaderboard::serve(
                    arrival,
                    top,
                    self.store.clone(),
                    Arc::clone(&self.leaderboards),
                ));
            }
            (Destination::List, Request::Lobby { room }) => {
                let room = room.take();
                self.add_viewer(arrival, room);
            }
            // Cannot happen: each of these comes only from its own kind of request.
            (Destination::Reclaim(..) | Destination::Pair(_) | Destination::List, _) => {}
        }
    }

    /// Returns whether the task has taken it. If not, it has been dealt with in another way.
    fn deliver(&mut self, id: u64, arrival: Box<Arrival>) -> bool {
        let Some(inbox) = self.directory.borrow().inbox(id).cloned() else { return false };
        match inbox.try_reserve() {
            Ok(slot) => {
                slot.send(Delivery::Arrival(arrival));
                return true;
            }
            Err(TrySendError::Full(())) => arrival.peer.reject(Rejection::ServerFull),
            Err(TrySendError::Closed(())) => {
                self.update(|directory| directory.remove(id));
                self.admit(arrival);
            }
        }
        false
    }

    fn open_seat(&mut self, mut arrival: Box<Arrival>) {
        let Request::Join(join) = &mut arrival.request else { return };
        let (id, since) = join.listed.unwrap_or_else(|| {
            self.last_id += 1;
            (self.last_id, Instant::now())
        });
        let avoids = match join.wish {
            Wish::Avoid(key) => Some(key),
            _ => None,
        };
        let (room, player) = (join.room.clone(), join.player.clone());
        let inbox = self.start_task(id, Opening::Player(arrival));
        self.update(|directory| {
            directory.insert(id, inbox, room, player, Stage::Open { since, avoids })
        });
    }

    fn start_task(&mut self, id: u64, opening: Opening) -> Inbox {
        let (sender, inbox) = mpsc::channel(MATCH_INBOX);
        let task = MatchTask {
            id,
            inbox,
            reports: self.reporter.clone(),
            status: self.status.subscribe(),
            first_move: self.config.first_move,
            terms: self.config.terms,
            store: self.store.clone(),
            // Each task polls a token of its own, because polling a shared one takes a shared lock.
            stop: self.stop.child_token(),
        };
        self.tasks.spawn(id, match_task::run(task, opening, self.stalls.clone()));
        sender
    }

    fn add_viewer(&self, arrival: Box<Arrival>, room: Option<RoomCode>) {
        let viewer = Viewer {
            arrival,
            room,
            directory: self.directory.subscribe(),
            snapshots: self.snapshots.subscribe(),
            status: self.status.subscribe(),
            removals: self.removals.subscribe(),
        };
        tokio::spawn(viewer.run());
        // Wakes the feed, whose next snapshot is the viewer's first.
        self.update(|_| {});
    }

    fn log_status(&self) {
        let directory = self.directory.borrow();
        let (census, (sockets, places)) = (directory.census(), self.capacity.in_use());
        debug!(sockets, places, entries = directory.size(), "in use");
        let refusals = self.refusals.take_count();
        info!(
            players = census.players(),
            waiting = census.waiting,
            matches = census.matches,
            refusals,
            "status"
        );
    }
}
