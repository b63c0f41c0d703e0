//! Forgets a player while the server runs: first their connections and matches end, and then the
//! store erases them, so that no late write can bring them back.

use tictactoe_protocol::PlayerId;
use tokio::sync::{broadcast, watch};
use tokio_util::task::TaskTracker;
use tracing::info;

use super::directory::Directory;
use crate::{
    forget::{ForgetOutcome, IdPrefix, Requests},
    match_task::{Delivery, Inbox},
    store::{Candidate, Store, StoreError},
};

pub(super) struct Remover {
    pub(super) directory: watch::Sender<Directory<Inbox>>,
    pub(super) viewers: broadcast::Sender<PlayerId>,
    pub(super) store: Store,
}

impl Remover {
    pub(super) async fn run(self, requests: Requests) {
        loop {
            let id = requests.next().await;
            let outcome = self.forget(&id).await;
            let answer = outcome.unwrap_or_else(|error| ForgetOutcome::Failed(error.to_string()));
            requests.answer(&id, answer).await;
        }
    }

    async fn forget(&self, id: &IdPrefix) -> Result<ForgetOutcome, StoreError> {
        let found = self.find(id).await?;
        if let [Candidate { key, .. }] = found[..] {
            self.disconnect(key.into()).await;
            let erased = self.store.erase(key).await;
            // The top of the leaderboard may have changed, and the feed follows the directory.
            self.directory.send_modify(|_| {});
            erased?;
            info!(id = %id, player = format_args!("{key:.8}"), "forgot a player");
        }
        Ok(ForgetOutcome::about(&found))
    }

    /// Someone who is waiting for their first opponent is in the directory only.
    async fn find(&self, id: &IdPrefix) -> Result<Vec<Candidate>, StoreError> {
        let mut found = self.store.find(id.range()).await?;
        for key in self.directory.borrow().keys_in(&id.range()) {
            if found.iter().all(|candidate| candidate.key != key) {
                found.push(Candidate { id: key, key, name: None });
            }
        }
        Ok(found)
    }

    /// Every match task is told, since the directory does not know who watches.
    async fn disconnect(&self, key: PlayerId) {
        let _ = self.viewers.send(key);
        let removals = TaskTracker::new();
        let inboxes: Vec<_> = self.directory.borrow().inboxes().cloned().collect();
        for inbox in inboxes {
            let removal = Delivery::Removal { id: key, done: Some(removals.token()) };
            let _ = inbox.send(Box::new(removal)).await;
        }
        removals.close();
        removals.wait().await;
    }
}
