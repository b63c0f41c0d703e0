use tictactoe_protocol::{rules::FirstMove, wire::Terms};
use tokio::sync::mpsc;
use tokio_util::sync::CancellationToken;

use crate::{arrival::Arrival, store::Store};

/// What the lobby gives a match task to work with.
pub(crate) struct MatchTask {
    pub(crate) id: u64,
    pub(crate) inbox: mpsc::Receiver<Box<Arrival>>,
    /// Tells the lobby that the match is over.
    pub(crate) endings: mpsc::Sender<u64>,
    pub(crate) first_move: FirstMove,
    pub(crate) terms: Terms,
    pub(crate) store: Store,
    pub(crate) stop: CancellationToken,
}
