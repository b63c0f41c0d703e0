//! Group commit: whatever has come since the last transaction goes into the next.

use std::{path::PathBuf, sync::Arc, time::Duration};

use rusqlite::{Connection, TransactionBehavior};
use tokio::time::{Instant, sleep_until, timeout};
use tracing::{error, info};

use super::{
    error::{LastSaveError, Loss, StoreError},
    file, forget, matches,
    monitor::FileMonitor,
    players,
    queue::{Batch, Changes, Erasure, Queue},
    secret::Secret,
};
use crate::{limits::SAVE_TIME, metrics};

/// The least time between two commits, since much of a commit's cost is the same for one result as
/// for many. The first result after a pause is committed at once.
const GATHER_TIME: Duration = Duration::from_millis(4);
/// After this long without a write, a failed one is tried again, or else the journal is emptied.
const IDLE_TIME: Duration = Duration::from_secs(1);
/// How long emptying the journal waits for a reader, after a player has been forgotten.
const ERASE_TIME: Duration = Duration::from_millis(250);

pub(super) struct Writer {
    db: Connection,
    path: PathBuf,
    monitor: FileMonitor,
    secret: Secret,
    queue: Arc<Queue>,
}

impl Writer {
    pub(super) fn new(db: Connection, path: PathBuf, secret: Secret, queue: Arc<Queue>) -> Self {
        Self { db, monitor: FileMonitor::new(&path), path, secret, queue }
    }

    /// Runs until the queue is closed, and returns how the last commit went.
    pub(super) async fn run(&mut self) -> Result<(), LastSaveError> {
        loop {
            self.wait_for_work().await;
            let began = Instant::now();
            // Read before the batch is taken, so that the last batch has all that came before.
            let is_last = self.queue.is_closed();
            let outcome = self.write(self.queue.take());
            if is_last {
                return outcome.map_err(|cause| self.last_save_error(cause));
            }
            sleep_until(began + GATHER_TIME).await;
        }
    }

    async fn wait_for_work(&mut self) {
        let is_idle = timeout(IDLE_TIME, self.queue.changed()).await.is_err();
        if is_idle && !self.queue.has_failed() {
            // A quiet server's store is one file, unless that would mean waiting for a reader.
            let _ = self.monitor.guard(&mut self.db, |db| empty_journal_within(db, Duration::ZERO));
            self.queue.changed().await;
        }
    }

    fn write(&mut self, Batch { changes, waiters, erasure }: Batch) -> Result<(), StoreError> {
        let outcome = self.monitor.guard(&mut self.db, |db| commit(db, &self.secret, &changes));
        // The queue's health changes before anyone is told, so that their next question sees it.
        let had_failed = self.queue.has_failed();
        if let Err(error) = &outcome {
            self.queue.failed(changes);
            if !had_failed {
                error!(%error, "cannot save scores; play goes on, and saving is retried");
            }
        } else {
            self.queue.succeeded();
            if had_failed {
                info!("scores are being saved again");
            }
        }
        for waiter in waiters.into_values() {
            let _ = waiter.send(outcome.is_ok());
        }
        if let Some(erasure) = erasure {
            self.erase(erasure);
        }
        outcome
    }

    fn erase(&mut self, Erasure { key, done }: Erasure) {
        let outcome = if self.queue.has_failed() {
            // Retrying the failed writes could store the player again.
            Err(StoreError::NotSaving)
        } else {
            self.monitor.guard(&mut self.db, |db| {
                forget::erase(db, key)?;
                empty_journal_within(db, ERASE_TIME)
            })
        };
        let _ = done.send(outcome);
    }

    fn last_save_error(&self, cause: StoreError) -> LastSaveError {
        // In the first two cases, what this connection reads is not what the next start will find.
        let loss = match cause {
            StoreError::Moved => Loss::NotInNewFile,
            StoreError::JournalInUse => Loss::Unknown,
            _ => self.count_unsaved_results(),
        };
        LastSaveError { path: self.path.clone(), cause, loss }
    }

    fn count_unsaved_results(&self) -> Loss {
        let writes = self.queue.take().changes.matches;
        match writes.values().map(|write| matches::unsaved_rounds(&self.db, write)).sum() {
            Ok(0_u64) => Loss::OpenRounds,
            Ok(1) => Loss::OneResult,
            Ok(count) => Loss::Results(count),
            Err(_) => Loss::Unknown,
        }
    }
}

fn commit(db: &mut Connection, secret: &Secret, changes: &Changes) -> Result<(), StoreError> {
    if changes.matches.is_empty() && changes.ssh_names.is_empty() {
        return Ok(());
    }
    let began = Instant::now();
    let transaction = db.transaction_with_behavior(TransactionBehavior::Immediate)?;
    matches::write_all(&transaction, secret, &changes.matches)?;
    for (key, name) in &changes.ssh_names {
        players::set_ssh_name(&transaction, *key, name)?;
    }
    transaction.commit()?;
    metrics::record_save(began.elapsed());
    Ok(())
}

fn empty_journal_within(db: &Connection, patience: Duration) -> Result<(), StoreError> {
    db.busy_timeout(patience)?;
    let emptied = file::empty_journal(db);
    db.busy_timeout(SAVE_TIME)?;
    emptied
}
