//! One task per match. It owns the board and the connections, and checks every move.
//!
//! A task is `waiting` until it has two players, and then `playing`: the `referee` makes every
//! decision, and `seating` says whose connection has which seat. Whoever starts [`Matches`] gives
//! them a [`Format`] and a place for their [`Results`], sends them [`Delivery`]s, and gets [`Report`]s.

mod connections;
mod playing;
mod referee;
mod seating;
mod stalls;
mod waiting;

use std::{panic::AssertUnwindSafe, sync::Arc};

use futures_util::FutureExt;
use tictactoe_protocol::{
    PlayerId,
    rules::{BySeat, Score, Seat},
    wire::{Rejection, ServerMessage, Status},
};
use tokio::{
    sync::{mpsc, watch},
    task::JoinSet,
};
use tokio_util::{sync::CancellationToken, task::task_tracker::TaskTrackerToken};
use tracing::{Instrument, error, info_span};

use crate::{
    connection::{Peer, Slot},
    limits,
    player::{Seek, Ticket},
    results::{Restored, Results},
};
use playing::Playing;
pub(crate) use referee::{Forfeits, Format, Presence};
pub(crate) use stalls::Stalls;

/// Room for every watcher to arrive at once. The space is only taken when it is used.
const INBOX_SIZE: usize = 2 * limits::WATCHERS;
const REPORTS: usize = 256;

/// Match tasks that have one format, and one place for their results. Dropping this ends them.
pub(crate) struct Matches {
    format: Format,
    results: Arc<dyn Results>,
    stalls: Stalls,
    /// Stops the matches that have been started under it.
    pub(crate) stop: CancellationToken,
    reporter: mpsc::Sender<(u64, Report)>,
    reports: mpsc::Receiver<(u64, Report)>,
    tasks: JoinSet<(u64, Vec<Seeker>)>,
}

/// How a task begins.
pub(crate) enum Start {
    /// With one player, who is kept up to date with the server's status until the second comes.
    Waiting(Box<Seeker>, watch::Receiver<Status>),
    Paired(Box<BySeat<Seeker>>),
    /// From before a restart. A seat's slot is empty if the server is full.
    Restored(Box<Restored>, BySeat<Option<Slot>>),
}

/// A connected player who is looking for a seat.
pub(crate) struct Seeker {
    pub(crate) peer: Peer,
    pub(crate) seek: Seek,
    /// Whether the player has been kept waiting, and so must be probed before they are seated.
    pub(crate) is_waiting: bool,
}

/// The way to a match task. Deliveries are boxed, because tokio allocates slots 32 at a time.
pub(crate) type Inbox = mpsc::Sender<Box<Delivery>>;

/// To a match task.
pub(crate) enum Delivery {
    /// The second player, or someone who may have a seat here.
    Seeker(Box<Seeker>),
    Resume(Box<Peer>, Ticket),
    Watcher(Box<Peer>),
    /// For the player in this seat, if they are connected.
    Messages(Seat, Vec<ServerMessage>),
    /// This player's connections and match must end.
    Removal {
        id: PlayerId,
        /// Dropped once the task will record nothing more about the player.
        done: Option<TaskTrackerToken>,
    },
}

/// From a match task. Each report is sent before the players are told the same.
pub(crate) enum Report {
    /// The match has started, or its progress has changed.
    Progress(Progress),
    /// A seat has been taken back, under a new token.
    Reclaimed(Seat, Ticket),
    /// There is no seat here for this player.
    Redirect(Box<Seeker>),
    /// The task has ended, and hands back the players who are still connected.
    Ended(Vec<Seeker>),
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Progress {
    pub(crate) score: Score,
    pub(crate) presence: BySeat<Presence>,
    /// The players can still come back for the result.
    pub(crate) is_over: bool,
}

struct MatchTask {
    id: u64,
    inbox: mpsc::Receiver<Box<Delivery>>,
    format: Format,
    results: Arc<dyn Results>,
    reporter: mpsc::Sender<(u64, Report)>,
    stalls: Stalls,
    stop: CancellationToken,
}

impl Matches {
    pub(crate) fn new(
        format: Format,
        results: Arc<dyn Results>,
        stalls: Stalls,
        stop: CancellationToken,
    ) -> Self {
        let (reporter, reports) = mpsc::channel(REPORTS);
        Self { format, results, stalls, stop, reporter, reports, tasks: JoinSet::new() }
    }

    pub(crate) fn start(&mut self, id: u64, start: Start) -> Inbox {
        let (sender, inbox) = mpsc::channel(INBOX_SIZE);
        let mut task = MatchTask {
            id,
            inbox,
            format: self.format,
            results: Arc::clone(&self.results),
            reporter: self.reporter.clone(),
            stalls: self.stalls.clone(),
            // Each task polls a token of its own, because polling a shared one takes a shared lock.
            stop: self.stop.child_token(),
        };
        let span = info_span!(parent: None, "match", id);
        let running = async move { task.run(start).await };
        self.tasks.spawn(survive_panic(id, running).instrument(span));
        sender
    }

    /// The next report, and the id of its match. This is cancel safe.
    pub(crate) async fn next(&mut self) -> (u64, Report) {
        // A task's reports come before its end.
        tokio::select! {
            biased;
            Some(report) = self.reports.recv() => report,
            Some(Ok((id, players))) = self.tasks.join_next() => (id, Report::Ended(players)),
        }
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.tasks.is_empty()
    }

    /// Waits for all tasks to end, which they do after a stop.
    pub(crate) async fn finish(mut self) {
        self.reports.close();
        while self.tasks.join_next().await.is_some() {}
    }
}

impl MatchTask {
    /// Returns the players who are still connected, and have no seat here any more.
    async fn run(&mut self, start: Start) -> Vec<Seeker> {
        let mut unseated = Vec::new();
        // Boxed, so that the memory used while waiting is freed once the match starts.
        if let Some(mut playing) = Box::pin(self.begin(start, &mut unseated)).await {
            unseated = playing.run(self).await;
        }
        self.inbox.close();
        while let Ok(delivery) = self.inbox.try_recv() {
            match *delivery {
                Delivery::Seeker(seeker) => unseated.push(*seeker),
                Delivery::Resume(peer, _) => peer.reject(Rejection::SeatGone),
                Delivery::Watcher(peer) => peer.reject(Rejection::NoMatch),
                Delivery::Messages(..) => {}
                Delivery::Removal { id, .. } => {
                    for seeker in unseated.extract_if(.., |seeker| seeker.seek.player.is(id)) {
                        seeker.peer.reject(Rejection::Removed);
                    }
                }
            }
        }
        unseated
    }

    async fn begin(&mut self, start: Start, unseated: &mut Vec<Seeker>) -> Option<Box<Playing>> {
        let pair = match start {
            Start::Restored(restored, slots) => {
                return Some(Playing::restore(*restored, slots, self));
            }
            Start::Waiting(first, status) => {
                waiting::for_second(self, *first, status, unseated).await?
            }
            Start::Paired(pair) => *pair,
        };
        let pair = waiting::confirm_both(self, pair, unseated).await?;
        Some(Playing::start(pair, self).await)
    }

    async fn report(&self, report: Report) {
        // This fails only once the server is stopping. Boxed, or every task would keep room for it.
        let _ = Box::pin(self.reporter.send((self.id, report))).await;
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
