//! One task per match. It owns the board and the connections, and checks every move.
//!
//! A table starts when its first player arrives. It is `waiting` until the second comes, then
//! `playing`, where the `referee` makes every decision.

mod alarm;
mod playing;
mod referee;
mod waiting;

use std::sync::Arc;

use tokio::sync::mpsc;

use crate::{guest::Guest, shared::Shared};
use playing::Playing;

pub(crate) struct Table {
    id: u64,
    inbox: mpsc::Receiver<Box<Guest>>,
    endings: mpsc::Sender<u64>,
    shared: Arc<Shared>,
}

/// What a table's task leaves behind.
pub(crate) struct Closed {
    pub(crate) id: u64,
    /// Guests who were sent here too late. The lobby finds them another answer.
    pub(crate) unserved: Vec<Guest>,
}

impl Table {
    pub(crate) const fn new(
        id: u64,
        inbox: mpsc::Receiver<Box<Guest>>,
        endings: mpsc::Sender<u64>,
        shared: Arc<Shared>,
    ) -> Self {
        Self { id, inbox, endings, shared }
    }

    pub(crate) async fn open(mut self, first: Box<Guest>) -> Closed {
        // Each stage is boxed, so that a match does not carry the memory of its wait.
        let start =
            Box::pin(async { Playing::start(waiting::wait(&mut self, first).await?, &self) });
        if let Some(mut playing) = start.await {
            playing.run(&mut self).await;
        }
        self.close()
    }

    fn close(mut self) -> Closed {
        self.inbox.close();
        let unserved = std::iter::from_fn(|| self.inbox.try_recv().ok()).map(|guest| *guest);
        Closed { unserved: unserved.collect(), id: self.id }
    }
}
