//! What passes between the lobby and a match task.

use tictactoe_protocol::{
    rules::{BySeat, FirstMove, Score, Seat},
    tls::Fingerprint,
    wire::{Status, Terms},
};
use tokio::sync::{mpsc, watch};
use tokio_util::sync::CancellationToken;

use crate::{connection::arrival::Arrival, player::Ticket, store::Store};

/// What the lobby gives a match task to work with.
pub(crate) struct MatchTask {
    pub(crate) id: u64,
    pub(crate) inbox: mpsc::Receiver<Delivery>,
    pub(crate) reports: mpsc::Sender<(u64, Report)>,
    pub(crate) status: watch::Receiver<Status>,
    pub(crate) first_move: FirstMove,
    pub(crate) terms: Terms,
    pub(crate) store: Store,
    pub(crate) stop: CancellationToken,
}

/// From the lobby to a match task.
pub(crate) enum Delivery {
    Arrival(Box<Arrival>),
    Removal(Box<Removal>),
}

/// The operator is having a player forgotten, so their connections and their match must end.
#[derive(Clone)]
pub(crate) struct Removal {
    pub(crate) key: Fingerprint,
    /// Dropped once the task has queued its last write about them.
    pub(crate) _done: mpsc::Sender<()>,
}

/// From a match task to the lobby. Each is sent before the players are told the same.
pub(crate) enum Report {
    /// The match has started, or this much of it has changed.
    Progress(Progress),
    /// A seat has been taken back, under a new token.
    Reclaimed(Seat, Ticket),
    Ended,
    /// There is no seat here for this player, so the lobby must look again.
    Redirect(Box<Arrival>),
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Progress {
    pub(crate) score: Score,
    pub(crate) away: BySeat<bool>,
}

impl MatchTask {
    pub(super) async fn report(&self, report: Report) {
        // This fails only once the server is stopping.
        let _ = self.reports.send((self.id, report)).await;
    }
}
