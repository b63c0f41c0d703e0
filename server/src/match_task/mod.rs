//! One task per match. It owns the board and the connections, and checks every move.
//!
//! A task starts when its first player arrives. It is `waiting` until the second comes, then
//! `playing`: the `referee` makes every decision, and the `connections` is who hears of them.

mod connections;
mod playing;
mod referee;
mod timer;
mod waiting;

use std::sync::Arc;

use tokio::sync::mpsc;

use crate::{arrival::Arrival, shared::Shared, store::Restored};
use playing::Playing;

pub(crate) struct MatchTask {
    pub(crate) id: u64,
    pub(crate) inbox: mpsc::Receiver<Box<Arrival>>,
    /// Tells the lobby that the match is over.
    pub(crate) endings: mpsc::Sender<u64>,
    pub(crate) shared: Arc<Shared>,
}

/// How a task begins.
pub(crate) enum Opening {
    Player(Box<Arrival>),
    Restored(Box<Restored>),
}

/// What a task's task leaves behind.
pub(crate) struct Closed {
    pub(crate) id: u64,
    /// Arrivals who were sent here too late. The lobby finds them another answer.
    pub(crate) unserved: Vec<Arrival>,
}

impl MatchTask {
    pub(crate) async fn run(mut self, opening: Opening) -> Closed {
        // Boxed, so that a match does not carry the memory of its wait.
        if let Some(mut playing) = Box::pin(self.begin(opening)).await {
            playing.run(&mut self).await;
        }
        self.inbox.close();
        let unserved = std::iter::from_fn(|| self.inbox.try_recv().ok()).map(|arrival| *arrival);
        Closed { unserved: unserved.collect(), id: self.id }
    }

    async fn begin(&mut self, opening: Opening) -> Option<Box<Playing>> {
        match opening {
            Opening::Player(first) => Playing::start(waiting::wait(self, first).await?, self).await,
            Opening::Restored(restored) => Some(Playing::restore(*restored, self)),
        }
    }
}
