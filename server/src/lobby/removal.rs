//! Forgets a player while the server runs: first their connections and matches end, and then the
//! store erases them, so that no late write can bring them back.

use std::collections::BTreeSet;

use tictactoe_protocol::tls::Fingerprint;
use tokio::sync::{broadcast, mpsc, watch};
use tracing::info;

use super::directory::Directory;
use crate::{
    forget::{Answer, Requests},
    match_task::{Delivery, Removal},
    player_id::PlayerId,
    store::Store,
};

pub(super) struct Remover {
    pub(super) directory: watch::Sender<Directory<mpsc::Sender<Delivery>>>,
    pub(super) viewers: broadcast::Sender<Fingerprint>,
    pub(super) store: Store,
}

impl Remover {
    pub(super) async fn run(self, requests: Requests) {
        loop {
            let id = requests.next().await;
            requests.answer(&id, self.forget(&id).await).await;
        }
    }

    async fn forget(&self, id: &PlayerId) -> Answer {
        let Ok(stored) = self.store.find(id.keys()).await else {
            return Answer::Failed("the scores cannot be read".into());
        };
        let found: BTreeSet<_> =
            self.directory.borrow().keys_in(&id.keys()).chain(stored).collect();
        let key = match Vec::from_iter(found)[..] {
            [] => return Answer::Unknown,
            [key] => key,
            _ => return Answer::Ambiguous,
        };
        self.disconnect(key).await;
        let erased = self.store.erase(key).await;
        // The top of the leaderboard may have changed, and the feed follows the directory.
        self.directory.send_modify(|_| {});
        match erased {
            Ok(()) => {
                info!(player = format_args!("{key:.8}"), "forgot a player");
                Answer::Forgot(key)
            }
            Err(reason) => Answer::Failed(reason),
        }
    }

    /// Every task is told, since the directory does not know who watches.
    async fn disconnect(&self, key: Fingerprint) {
        let _ = self.viewers.send(key);
        let (done, mut all_done) = mpsc::channel(1);
        let inboxes: Vec<_> = self.directory.borrow().inboxes().cloned().collect();
        for inbox in inboxes {
            let _ =
                inbox.send(Delivery::Removal(Box::new(Removal { key, _done: done.clone() }))).await;
        }
        drop(done);
        all_done.recv().await;
    }
}
