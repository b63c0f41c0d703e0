//! One task per match. It owns the board and the connections, and checks every move.
//!
//! A task starts when its first player arrives, or in a tournament with both. It is `waiting` until
//! the second comes, then `playing`: the `referee` makes every decision, and `seating` says whose
//! connection has which seat.

mod connections;
mod playing;
mod referee;
mod seating;
mod stalls;
mod waiting;

use std::{panic::AssertUnwindSafe, sync::Arc};

use futures_util::FutureExt;
use tictactoe_protocol::{
    rules::{BySeat, FirstMove, Match, Score, Seat},
    tls::Fingerprint,
    wire::{Rejection, Status, Terms},
};
use tokio::{
    sync::{mpsc, oneshot, watch},
    task::JoinSet,
};
use tokio_util::sync::CancellationToken;
use tracing::{Instrument, error, info_span};

use crate::{
    Config,
    connection::{Capacity, Peer, Place, Refusals},
    player::{Seek, Ticket},
    store::{Restored, Store},
};
use playing::Playing;
pub(crate) use referee::Presence;
pub(crate) use stalls::Stalls;

/// The parts of the server that the lobby or a tournament works with, and starts its matches from.
#[derive(Clone)]
pub(crate) struct Context {
    pub(crate) config: Config,
    pub(crate) store: Store,
    pub(crate) capacity: Arc<Capacity>,
    pub(crate) refusals: Arc<Refusals>,
    pub(crate) stalls: Stalls,
    pub(crate) stop: CancellationToken,
}

/// Each match task ends with its id, and the players that it has not seated.
pub(crate) type Tasks = JoinSet<(u64, Vec<Seeker>)>;

struct MatchTask {
    id: u64,
    inbox: mpsc::Receiver<Box<Delivery>>,
    status: watch::Receiver<Status>,
    first_move: FirstMove,
    terms: Terms,
    absence_forfeits: bool,
    stakes: Stakes,
    stalls: Stalls,
    stop: CancellationToken,
}

/// What a match's rounds count for, and who hears of the match.
pub(crate) enum Stakes {
    /// The all-time scores in this store. The match goes on for as long as both players like.
    Scores(Store, mpsc::Sender<(u64, Report)>),
    /// A tournament's points. The match has two rounds.
    Points(mpsc::Sender<Update>),
}

/// How a task begins.
pub(crate) enum Start {
    Waiting(Box<Seeker>),
    /// With both players, whom a tournament has paired.
    Paired(Box<BySeat<Seeker>>),
    /// From before a restart. A seat's place is empty if the server is full.
    Restored(Box<Restored>, BySeat<Option<Place>>),
}

/// A connected player who is looking for a seat.
pub(crate) struct Seeker {
    pub(crate) peer: Peer,
    pub(crate) seek: Seek,
    /// Whether the player has been sent Waiting.
    pub(crate) is_waiting: bool,
}

/// The way to a match task. Deliveries are boxed, because tokio allocates slots 32 at a time.
pub(crate) type Inbox = mpsc::Sender<Box<Delivery>>;

/// From the lobby or a tournament to a match task.
pub(crate) enum Delivery {
    /// The second player, or someone who may have a seat here.
    Seeker(Box<Seeker>),
    Resume(Box<Peer>, Ticket),
    Watcher(Box<Peer>),
    Removal(Removal),
}

/// The operator or a tournament's organiser removes a player, so that player's connections and
/// match must end.
pub(crate) struct Removal {
    pub(crate) key: Fingerprint,
    /// Dropped once the task has queued its last write about the player.
    pub(crate) _done: mpsc::Sender<()>,
}

/// From a match task to the lobby. Each report is sent before the players are told the same.
pub(crate) enum Report {
    /// The match has started, or its progress has changed.
    Progress(Progress),
    /// A seat has been taken back, under a new token.
    Reclaimed(Seat, Ticket),
    /// There is no seat here for this player, so the lobby must look again.
    Redirect(Box<Seeker>),
}

/// From a match task to its tournament: the match has changed.
pub(crate) struct Update {
    pub(crate) id: u64,
    pub(crate) game: Match,
    /// A new result is not told until the tournament has answered here whether it is saved.
    pub(crate) saved: Option<oneshot::Sender<bool>>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Progress {
    pub(crate) score: Score,
    pub(crate) presence: BySeat<Presence>,
    /// The players can still come back for the result.
    pub(crate) is_over: bool,
}

impl Context {
    /// Starts a match task, and returns its inbox, which holds `inbox_size` deliveries.
    pub(crate) fn spawn_match(
        &self,
        tasks: &mut Tasks,
        id: u64,
        start: Start,
        stakes: Stakes,
        status: watch::Receiver<Status>,
        inbox_size: usize,
    ) -> Inbox {
        let (sender, inbox) = mpsc::channel(inbox_size);
        let mut task = MatchTask {
            id,
            inbox,
            status,
            first_move: self.config.first_move,
            terms: self.config.terms,
            absence_forfeits: !self.config.is_host() || self.config.tournament.is_some(),
            stakes,
            stalls: self.stalls.clone(),
            // Each task polls a token of its own, because polling a shared one takes a shared lock.
            stop: self.stop.child_token(),
        };
        let span = info_span!(parent: None, "match", id);
        let running = async move { task.run(start).await };
        tasks.spawn(survive_panic(id, running).instrument(span));
        sender
    }
}

impl MatchTask {
    /// Returns the players who have found no seat here. The lobby looks again for each.
    async fn run(&mut self, start: Start) -> Vec<Seeker> {
        let mut unseated = Vec::new();
        // Boxed, so that the memory used while waiting is freed once the match starts.
        if let Some(mut playing) = Box::pin(self.begin(start, &mut unseated)).await {
            playing.run(self).await;
        }

        self.inbox.close();
        while let Ok(delivery) = self.inbox.try_recv() {
            match *delivery {
                Delivery::Seeker(seeker) => unseated.push(*seeker),
                Delivery::Resume(peer, _) => peer.reject(Rejection::SeatGone),
                Delivery::Watcher(peer) => peer.reject(Rejection::NoMatch),
                Delivery::Removal(removal) => {
                    for seeker in
                        unseated.extract_if(.., |seeker| seeker.seek.player.is(removal.key))
                    {
                        seeker.peer.reject(Rejection::Removed);
                    }
                }
            }
        }
        unseated
    }

    async fn begin(&mut self, start: Start, unseated: &mut Vec<Seeker>) -> Option<Box<Playing>> {
        match start {
            Start::Restored(restored, places) => Some(Playing::restore(*restored, places, self)),
            Start::Paired(pair) => Some(Playing::start(*pair, self).await),
            Start::Waiting(first) => {
                let pair = waiting::wait(self, *first, unseated).await?;
                Some(Playing::start(pair, self).await)
            }
        }
    }

    async fn report(&self, report: Report) {
        if let Stakes::Scores(_, lobby) = &self.stakes {
            // This fails only once the server is stopping. Boxed, or every task would keep room for it.
            let _ = Box::pin(lobby.send((self.id, report))).await;
        }
    }
}

/// A task that panics ends like any other, so that its entry is removed.
fn survive_panic(
    id: u64,
    task: impl Future<Output = Vec<Seeker>>,
) -> impl Future<Output = (u64, Vec<Seeker>)> {
    AssertUnwindSafe(task).catch_unwind().map(move |outcome| {
        (id, outcome.inspect_err(|_| error!("the match failed")).unwrap_or_default())
    })
}

#[cfg(test)]
mod tests {
    #[tokio::test]
    async fn a_task_that_panics_is_reported_by_its_id() {
        let (id, unseated) = super::survive_panic(7, async { panic!("planted") }).await;
        assert!(id == 7 && unseated.is_empty());
    }
}
