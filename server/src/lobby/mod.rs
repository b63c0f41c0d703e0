//! Sends each arrival to a match task. The lobby never waits for a task, so no match can hold up
//! another.
//!
//! The `directory` knows who is where. The `feed` makes a list of it for each `viewer`.

mod directory;
mod feed;
mod leaderboard;
mod removal;
mod viewer;

use std::{mem, sync::Arc, time::Duration};

use tictactoe_protocol::{
    PlayerId,
    rules::BySeat,
    text::{Name, RoomCode},
    wire::{Opening, PROBE_TIME, Rejection, Status, Token, Wish},
};
use tokio::{
    sync::{
        Semaphore, broadcast,
        mpsc::{self, OwnedPermit, error::TrySendError},
        watch,
    },
    task::JoinSet,
    time::{Instant, MissedTickBehavior, interval},
};
use tracing::{debug, info};

use crate::{
    connection::{Arrival, Evictee, Peer, Role},
    context::Context,
    forget::Requests,
    limits,
    match_task::{
        Delivery, Forfeits, Format, Inbox, Matches, Presence, Progress, Report, Seeker, Start,
    },
    metrics,
    player::{Player, Seek, Ticket},
    results::Restored,
};
use directory::{Directory, Placement, TaskState};
use feed::Snapshot;
use leaderboard::LeaderboardQuery;
use removal::Remover;
use viewer::Viewer;

const REMOVALS: usize = 16;
const STATUS_INTERVAL: Duration = Duration::from_secs(60);

pub(crate) struct Lobby {
    context: Context,
    /// Only the lobby changes the directory. The feed and the viewers read it.
    directory: watch::Sender<Directory<Inbox>>,
    status: watch::Sender<Status>,
    onlookers: watch::Sender<u32>,
    snapshots: watch::Sender<Arc<Snapshot>>,
    removals: broadcast::Sender<PlayerId>,
    /// Who was last forgotten, and when.
    last_removal: Option<(PlayerId, Instant)>,
    matches: Matches,
    last_id: u64,
    leaderboards: Arc<Semaphore>,
}

impl Lobby {
    pub(crate) fn new(context: Context, last_id: u64) -> Self {
        let is_host = context.config.is_host();
        let format = Format {
            first_move: context.config.first_move,
            terms: context.config.terms,
            rounds: None,
            forfeits: if is_host { Forfeits::NotForAbsence } else { Forfeits::OnceBegun },
        };
        let results = Arc::new(context.store.clone());
        Self {
            directory: watch::Sender::new(Directory::new(context.config.owner.map(PlayerId::Key))),
            status: watch::Sender::new(Status { players: 0, is_host, has_ssh: context.config.ssh }),
            onlookers: watch::Sender::new(0),
            snapshots: watch::Sender::default(),
            removals: broadcast::Sender::new(REMOVALS),
            last_removal: None,
            matches: Matches::new(format, results, context.stalls.clone(), context.stop.clone()),
            last_id,
            leaderboards: Arc::new(Semaphore::new(limits::LEADERBOARDS)),
            context,
        }
    }

    /// Starts a task for each match from before a restart.
    pub(crate) fn restore(&mut self, matches: Vec<Restored>) {
        for restored in matches {
            let roster = Arc::clone(&restored.roster);
            let state = TaskState::Playing(Progress {
                score: restored.game.score(),
                presence: BySeat([Presence::Away; 2]),
                is_over: false,
            });
            let slots = BySeat::from_fn(|_| self.context.capacity.take_slot(Role::Player));
            let inbox = self.matches.start(roster.id, Start::Restored(Box::new(restored), slots));
            let [first, second] = roster.players.0.clone();
            self.update(|directory| {
                directory.insert(roster.id, inbox, roster.room.clone(), first, state);
                directory.add_player(roster.id, second);
            });
        }
    }

    /// Runs until the server stops. Without `requests`, no player can be forgotten meanwhile.
    pub(crate) async fn run(
        mut self,
        mut arrivals: mpsc::Receiver<Arrival>,
        requests: Option<Requests>,
    ) {
        let mut helpers = self.start_helpers(requests);
        let mut removals = self.removals.subscribe();
        let mut status = interval(STATUS_INTERVAL);
        status.set_missed_tick_behavior(MissedTickBehavior::Delay);
        loop {
            // Reports come first, so that a room that is free is never called full.
            tokio::select! {
                biased;
                () = self.context.stop.cancelled() => break,
                _ = status.tick() => self.log_status(),
                Ok(key) = removals.recv() => self.last_removal = Some((key, Instant::now())),
                (id, report) = self.matches.next() => self.note(id, report),
                Some(arrival) = arrivals.recv() => self.receive(arrival),
            }
        }
        self.log_status();
        helpers.shutdown().await;
        self.matches.finish().await;
    }

    fn start_helpers(&self, requests: Option<Requests>) -> JoinSet<()> {
        let store = &self.context.store;
        let mut helpers = JoinSet::new();
        helpers.spawn(feed::run(
            self.directory.subscribe(),
            self.onlookers.subscribe(),
            self.snapshots.clone(),
            store.clone(),
        ));
        if let Some(requests) = requests {
            let remover = Remover {
                directory: self.directory.clone(),
                viewers: self.removals.clone(),
                store: store.clone(),
            };
            helpers.spawn(remover.run(requests));
        }
        helpers
    }

    fn note(&mut self, id: u64, report: Report) {
        match report {
            Report::Progress(progress) => {
                self.update(|directory| directory.set_state(id, TaskState::of(progress)));
            }
            Report::Reclaimed(seat, ticket) => {
                self.update(|directory| directory.replace_ticket(id, seat, ticket));
            }
            Report::Redirect(seeker) => self.look_again(seeker),
            Report::Ended(unseated) => {
                self.update(|directory| directory.remove(id));
                for seeker in unseated {
                    self.look_again(Box::new(seeker));
                }
            }
        }
    }

    fn update(&self, change: impl FnOnce(&mut Directory<Inbox>)) {
        self.directory.send_modify(change);
        let directory = self.directory.borrow();
        let headcount = directory.headcount();
        let players = headcount.players();
        metrics::set_headcount(players, headcount.waiting, headcount.matches);
        self.status
            .send_if_modified(|status| mem::replace(&mut status.players, players) != players);
        self.context.host_state.send_replace(directory.host_state());
    }

    fn receive(&mut self, Arrival { peer, opening }: Arrival) {
        match opening {
            Opening::Seek { name, room, token, wish } => {
                let player = self.player(&peer, name, token);
                self.seek(*peer, Seek::new(player, room, wish));
            }
            Opening::Resume(token) => self.resume(peer, token),
            Opening::Watch { room, id } => self.watch(peer, room, id),
            Opening::Scores { top } => self.send_scores(*peer, top),
            Opening::Lobby { room } => self.add_viewer(*peer, room),
        }
    }

    fn player(&self, peer: &Peer, name: Name, token: Token) -> Player {
        Player { ticket: Ticket { key: peer.key, token }, id: self.id_of(peer, Some(&name)), name }
    }

    /// Anyone may type any name on a dedicated server, so only a host knows its guests by name.
    fn id_of(&self, peer: &Peer, name: Option<&Name>) -> PlayerId {
        match (&peer.guest, name) {
            (None, _) => peer.key,
            (Some(_), Some(name)) if self.context.config.is_host() => {
                let secret = self.context.store.secret();
                PlayerId::hosts_guest(secret.derive("guest name", &[name.folded().as_bytes()]))
            }
            (Some(guest), _) => guest.id,
        }
    }

    /// The leaderboard as `peer` may see it.
    fn leaderboard_for(&self, peer: &Peer) -> LeaderboardQuery {
        let name = peer.guest.as_ref().and_then(|guest| guest.name.as_ref());
        LeaderboardQuery {
            store: self.context.store.clone(),
            own_id: self.id_of(peer, name),
            own_key: peer.key,
            host: self.context.config.owner.map(PlayerId::Key).filter(|&owner| owner != peer.key),
        }
    }

    fn seek(&mut self, mut peer: Peer, mut seek: Seek) {
        if let Some(guest) = &peer.guest {
            seek.last_id = guest.last_id;
        }
        match self.placement(&mut peer, &seek) {
            Ok(placement) => {
                peer.log("joining", Some(&seek.player.name));
                self.send_to(placement, Box::new(Seeker { peer, seek, is_waiting: false }));
            }
            Err(reason) => peer.reject(reason),
        }
    }

    /// For a player whom a match task has not seated.
    fn look_again(&mut self, mut seeker: Box<Seeker>) {
        // A removal goes to every task, and so misses a player who is between two.
        if let Some((key, at)) = self.last_removal
            && seeker.seek.player.is(key)
            && seeker.peer.opened < at
        {
            return seeker.peer.reject(Rejection::Removed);
        }
        let placement = match self.placement(&mut seeker.peer, &seeker.seek) {
            Ok(placement) => placement,
            Err(reason) => return seeker.peer.reject(reason),
        };
        // Every sleeper ahead takes a probe's time, and the client must not give up meanwhile.
        if placement != Placement::Open && seeker.peer.opened.elapsed() >= PROBE_TIME {
            seeker.tell_to_wait(self.context.config.terms, *self.status.borrow());
        }
        self.send_to(placement, seeker);
    }

    /// A seat keeps its own slot, so only a newcomer can find the server full.
    fn placement(&self, peer: &mut Peer, seek: &Seek) -> Result<Placement, Rejection> {
        let placement = self.directory.borrow().place(seek)?;
        if !matches!(placement, Placement::Return(_)) {
            peer.take_slot(&self.context.capacity, Role::Player)?;
        }
        Ok(placement)
    }

    fn send_to(&mut self, placement: Placement, seeker: Box<Seeker>) {
        let id = match placement {
            Placement::Open => return self.open_seat(seeker),
            Placement::Pair(id) | Placement::Return(id) => id,
        };
        let permit = match self.reserve(id, Rejection::SeatGone) {
            Ok(permit) => permit,
            Err(Rejection::SeatGone) => return self.look_again(seeker),
            Err(reason) => return seeker.peer.reject(reason),
        };
        if placement == Placement::Pair(id) {
            self.update(|directory| {
                directory.add_player(id, seeker.seek.player.clone());
                directory.set_state(id, TaskState::Starting);
            });
        }
        permit.send(Box::new(Delivery::Seeker(seeker)));
    }

    fn open_seat(&mut self, seeker: Box<Seeker>) {
        let Seek { player, room, wish, last_id, listed, .. } = seeker.seek.clone();
        let (id, since) = listed.unwrap_or_else(|| {
            self.last_id += 1;
            (self.last_id, Instant::now())
        });
        let avoids = if let Wish::Avoid(key) = wish { Some(key.into()) } else { None };
        let inbox = self.matches.start(id, Start::Waiting(seeker, self.status.subscribe()));
        let state = TaskState::Open { since, avoids, last_id };
        self.update(|directory| directory.insert(id, inbox, room, player, state));
    }

    fn resume(&self, peer: Box<Peer>, token: Token) {
        let ticket = Ticket { key: peer.key, token };
        let id = self.directory.borrow().resume(ticket);
        match id.and_then(|id| self.reserve(id, Rejection::SeatGone)) {
            Ok(permit) => {
                peer.log("resuming", None);
                permit.send(Box::new(Delivery::Resume(peer, ticket)));
            }
            Err(reason) => peer.reject(reason),
        }
    }

    fn watch(&self, mut peer: Box<Peer>, room: Option<RoomCode>, id: Option<u64>) {
        let mut find = || {
            let id = self.directory.borrow().watch(&room, id)?;
            peer.take_slot(&self.context.capacity, Role::Visitor)?;
            self.reserve(id, Rejection::NoMatch)
        };
        match find() {
            Ok(permit) => drop(permit.send(Box::new(Delivery::Watcher(peer)))),
            Err(reason) => peer.reject(reason),
        }
    }

    fn send_scores(&self, mut peer: Peer, top: u32) {
        if let Err(reason) = peer.take_slot(&self.context.capacity, Role::Visitor) {
            return peer.reject(reason);
        }
        let turns = Arc::clone(&self.leaderboards);
        tokio::spawn(self.leaderboard_for(&peer).serve(peer, top, turns));
    }

    /// The list is the way back to a seat, so a full server still shows it to whoever has one.
    fn add_viewer(&self, mut peer: Peer, room: Option<RoomCode>) {
        let evictable = match peer.take_slot(&self.context.capacity, Role::Visitor) {
            Ok(()) => None,
            Err(_) if self.directory.borrow().has_seat(peer.key) => {
                Some(self.context.capacity.evictable.join(peer.origin, Evictee::WithoutSlot))
            }
            Err(reason) => return peer.reject(reason),
        };
        let viewer = Viewer {
            leaderboard: self.leaderboard_for(&peer),
            peer,
            room,
            directory: self.directory.subscribe(),
            snapshots: self.snapshots.subscribe(),
            status: self.status.subscribe(),
            onlookers: self.onlookers.clone(),
            removals: self.removals.subscribe(),
        };
        match evictable {
            Some(evictable) => drop(tokio::spawn(evictable.run(viewer.run()))),
            None => drop(tokio::spawn(viewer.run())),
        }
        // Wakes the feed, whose next list is the viewer's first.
        self.update(|_| {});
    }

    /// Room for one delivery to a match task.
    fn reserve(
        &self,
        id: u64,
        if_ended: Rejection,
    ) -> Result<OwnedPermit<Box<Delivery>>, Rejection> {
        let inbox = self.directory.borrow().inbox(id).cloned().ok_or(if_ended)?;
        inbox.try_reserve_owned().map_err(|error| match error {
            TrySendError::Full(_) => Rejection::ServerFull,
            TrySendError::Closed(_) => {
                self.update(|directory| directory.remove(id));
                if_ended
            }
        })
    }

    fn log_status(&self) {
        let directory = self.directory.borrow();
        let sockets = self.context.capacity.sockets_in_use();
        let slots = self.context.capacity.slots_in_use();
        debug!(sockets, slots, entries = directory.size(), "in use");
        let headcount = directory.headcount();
        info!(
            players = headcount.players(),
            waiting = headcount.waiting,
            matches = headcount.matches,
            refusals = self.context.refusals.take_count(),
            "status"
        );
    }
}
