//! Group commit: whatever has come since the last transaction goes into the next.

use std::{
    collections::BTreeMap,
    mem,
    sync::{Mutex, MutexGuard, PoisonError},
    time::Duration,
};

use rusqlite::{Connection, TransactionBehavior};
use tokio::{
    sync::{Notify, oneshot},
    time::{Instant, sleep_until, timeout},
};
use tracing::{error, info};

use super::{
    file,
    matches::{self, Write},
};
use crate::limits::SAVE_TIME;

/// The least time between two commits. The first result after a pause is committed at once.
const GATHER_TIME: Duration = Duration::from_millis(5);
/// After this long without a write, a failed one is tried again, or else the journal is emptied.
const IDLE_TIME: Duration = Duration::from_secs(1);
/// Bounds the queue. Each match has one entry at most, so it grows only while the disk is failing.
const MAX_MATCHES: usize = 200_000;

#[derive(Default)]
pub(super) struct Queue {
    pending: Mutex<Pending>,
    changed: Notify,
}

#[derive(Default)]
struct Pending {
    /// By match id. A later write replaces an earlier, whose score it includes.
    writes: BTreeMap<u64, Write>,
    waiters: BTreeMap<u64, oneshot::Sender<bool>>,
    is_closed: bool,
}

impl Queue {
    /// If the queue is full, the write is dropped, and `waiter` sees that as a failed save.
    pub(super) fn push(&self, write: Write, waiter: Option<oneshot::Sender<bool>>) {
        let (id, mut pending) = (write.roster.id, self.lock());
        if pending.writes.len() < MAX_MATCHES || pending.writes.contains_key(&id) {
            pending.writes.insert(id, write);
            pending.waiters.extend(waiter.map(|waiter| (id, waiter)));
            drop(pending);
            self.changed.notify_one();
        }
    }

    pub(super) fn close(&self) {
        self.lock().is_closed = true;
        self.changed.notify_one();
    }

    fn lock(&self) -> MutexGuard<'_, Pending> {
        self.pending.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

/// Runs until the queue is closed, and returns how the last commit went.
pub(super) async fn run(db: &mut Connection, queue: &Queue) -> rusqlite::Result<()> {
    let mut is_failing = false;
    loop {
        if timeout(IDLE_TIME, queue.changed.notified()).await.is_err() && !is_failing {
            tidy(db);
            queue.changed.notified().await;
        }
        let began = Instant::now();
        let Pending { mut writes, waiters, is_closed } = mem::take(&mut *queue.lock());
        let outcome = commit(db, &writes);
        match (&outcome, mem::replace(&mut is_failing, outcome.is_err())) {
            (Err(error), false) => {
                error!(%error, "cannot save scores; play goes on, and saving is retried")
            }
            (Ok(()), true) => info!("scores are being saved again"),
            _ => {}
        }
        if is_failing {
            // The failed writes go back, and any that came meanwhile replace them.
            let newer = &mut queue.lock().writes;
            writes.append(newer);
            *newer = writes;
        }
        for waiter in waiters.into_values() {
            let _ = waiter.send(!is_failing);
        }
        if is_closed {
            return outcome;
        }
        sleep_until(began + GATHER_TIME).await;
    }
}

/// Empties the journal, so that a quiet server's store is one file. It never waits for a reader.
fn tidy(db: &Connection) {
    let _ = db.busy_timeout(Duration::ZERO).and_then(|()| file::empty_journal(db));
    let _ = db.busy_timeout(SAVE_TIME);
}

fn commit(db: &mut Connection, writes: &BTreeMap<u64, Write>) -> rusqlite::Result<()> {
    if writes.is_empty() {
        return Ok(());
    }
    let transaction = db.transaction_with_behavior(TransactionBehavior::Immediate)?;
    writes.values().try_for_each(|write| matches::write(&transaction, write))?;
    transaction.commit()
}
