//! Prepares the lobby's list once for all its viewers, and only while there are any.

use std::{collections::HashMap, sync::Arc, time::Duration};

use futures_util::future::try_join;
use tictactoe_protocol::{tls::Fingerprint, wire::Standing};
use tokio::{
    sync::watch,
    time::{sleep, timeout},
};

use super::directory::{Directory, Listing};
use crate::store::Store;

/// The least time between two editions.
const PAUSE: Duration = Duration::from_millis(500);
/// If the store takes longer, the edition goes out with the figures of the one before.
const STORE_TIME: Duration = Duration::from_secs(1);
const TOP_ROWS: u32 = 5;

/// The public list at one moment.
#[derive(Debug, Default, PartialEq, Eq)]
pub(super) struct Edition {
    pub(super) listing: Listing,
    pub(super) top: Vec<Standing>,
    /// The all-time wins of those who wait and have a record.
    pub(super) wins: HashMap<Fingerprint, u64>,
}

/// Publishes after every change to the directory. An edition that equals the last is the same `Arc`.
pub(super) async fn run<T>(
    mut directory: watch::Receiver<Directory<T>>,
    editions: watch::Sender<Arc<Edition>>,
    store: Store,
) {
    while directory.changed().await.is_ok() {
        if editions.is_closed() {
            // So that no name stays in memory after its player has been forgotten.
            editions.send_replace(Arc::default());
            continue;
        }
        let listing = directory.borrow_and_update().listing(&None);
        let waiting = listing.open.iter().map(|(_, player, _)| player.ticket.key).collect();
        let reading = try_join(store.top(TOP_ROWS), store.wins(waiting));
        let figures = timeout(STORE_TIME, reading).await.ok().and_then(Result::ok);
        editions.send_modify(|last| {
            let (top, wins) = figures.unwrap_or_else(|| (last.top.clone(), last.wins.clone()));
            let edition = Edition { listing, top, wins };
            if edition != **last {
                *last = Arc::new(edition);
            }
        });
        sleep(PAUSE).await;
    }
}
