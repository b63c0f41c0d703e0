//! Prepares the lobby's list once for all viewers, and only while there are viewers.

use std::{collections::HashMap, sync::Arc, time::Duration};

use tictactoe_protocol::{PlayerId, wire::Standing};
use tokio::{
    sync::watch,
    time::{sleep, timeout},
};

use super::directory::{Directory, SeatList};
use crate::store::{Store, StoreError};

/// The least time between two snapshots.
const PAUSE: Duration = Duration::from_millis(500);
/// If the store fails or takes longer, a snapshot has the same records as the last.
const STORE_TIME: Duration = Duration::from_secs(1);
pub(super) const TOP_ROWS: u32 = 5;

/// The public lobby at one moment.
#[derive(Debug, Default, PartialEq, Eq)]
pub(super) struct Snapshot {
    pub(super) listing: SeatList,
    pub(super) records: Records,
}

/// The part of a snapshot that comes from the store.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(super) struct Records {
    pub(super) top: Vec<Standing>,
    /// The all-time wins of each waiting player who has a record.
    pub(super) wins: HashMap<PlayerId, u64>,
}

/// Wakes the viewers after every change to the directory or the onlookers, even if the public lobby is
/// the same: a viewer's room or own seat may have changed.
pub(super) async fn run<T>(
    mut directory: watch::Receiver<Directory<T>>,
    mut onlookers: watch::Receiver<u32>,
    snapshots: watch::Sender<Arc<Snapshot>>,
    store: Store,
) {
    loop {
        let changed = tokio::select! {
            biased;
            changed = directory.changed() => changed,
            changed = onlookers.changed() => changed,
        };
        if changed.is_err() {
            return;
        }
        onlookers.mark_unchanged();
        if snapshots.is_closed() {
            // So that no name stays in memory after its player has been forgotten.
            snapshots.send_replace(Arc::default());
            continue;
        }
        let listing = directory.borrow_and_update().listing(&None);
        let records = match timeout(STORE_TIME, read_records(&store, &listing)).await {
            Ok(Ok(records)) => records,
            Ok(Err(_)) | Err(_) => snapshots.borrow().records.clone(),
        };
        let snapshot = Snapshot { listing, records };
        snapshots.send_modify(|last| {
            // Keeping the same `Arc` lets each viewer see by its address that nothing has changed.
            if snapshot != **last {
                *last = Arc::new(snapshot);
            }
        });
        sleep(PAUSE).await;
    }
}

async fn read_records(store: &Store, listing: &SeatList) -> Result<Records, StoreError> {
    let waiting = listing.open.iter().map(|(_, player, _)| player.id).collect();
    Ok(Records { top: store.top(TOP_ROWS).await?, wins: store.wins(waiting).await? })
}
