//! Group commit: whatever has come since the last transaction goes into the next.

use std::{
    collections::BTreeMap,
    mem,
    ops::Range,
    sync::{Mutex, MutexGuard, PoisonError},
    time::Duration,
};

use rusqlite::{Connection, TransactionBehavior, ffi};
use tictactoe_protocol::{text::Name, tls::Fingerprint};
use tokio::{
    sync::{Notify, oneshot},
    time::{Instant, sleep_until, timeout},
};
use tracing::{error, info};

use super::{
    file, forget,
    matches::{self, Write},
    monitor::Watch,
    names,
};
use crate::limits::SAVE_TIME;

/// The least time between two commits. The first result after a pause is committed at once.
const GATHER_TIME: Duration = Duration::from_millis(5);
/// Much of a commit's cost is the same for one result as for many. So while this many are waiting,
/// the server is busy but the group is still small, and it gets more time to grow.
const SMALL_GROUP: Range<usize> = 2..20;
/// A group is committed after this many times `GATHER_TIME`, however small it is.
const GATHER_STEPS: u32 = 5;
/// After this long without a write, a failed one is tried again, or else the journal is emptied.
const IDLE_TIME: Duration = Duration::from_secs(1);
/// How long results may wait while the journal is emptied of a forgotten player.
const ERASE_TIME: Duration = Duration::from_millis(250);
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
    names: BTreeMap<Fingerprint, Name>,
    /// Players are forgotten one at a time.
    erasure: Option<(Fingerprint, oneshot::Sender<rusqlite::Result<()>>)>,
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

    pub(super) fn push_name(&self, key: Fingerprint, name: Name) {
        let mut pending = self.lock();
        if pending.names.len() < MAX_MATCHES {
            pending.names.insert(key, name);
            self.changed.notify_one();
        }
    }

    pub(super) fn push_erasure(
        &self,
        key: Fingerprint,
        done: oneshot::Sender<rusqlite::Result<()>>,
    ) {
        self.lock().erasure = Some((key, done));
        self.changed.notify_one();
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
pub(super) async fn run(
    db: &mut Connection,
    queue: &Queue,
    mut watch: Watch,
) -> rusqlite::Result<()> {
    let mut is_failing = false;
    loop {
        if timeout(IDLE_TIME, queue.changed.notified()).await.is_err() && !is_failing {
            // A quiet server's store is one file, unless that would mean waiting for a reader.
            let _ = watch.guard(db, |db| empty_journal_within(db, Duration::ZERO));
            queue.changed.notified().await;
        }
        let began = Instant::now();
        let Pending { mut writes, waiters, names, erasure, is_closed } =
            mem::take(&mut *queue.lock());
        let outcome = watch.guard(db, |db| commit(db, &writes, &names));
        match (&outcome, mem::replace(&mut is_failing, outcome.is_err())) {
            (Err(error), false) => {
                error!(%error, "cannot save scores; play goes on, and saving is retried")
            }
            (Ok(()), true) => info!("scores are being saved again"),
            _ => {}
        }
        if is_failing {
            // The failed writes go back, and any that came meanwhile replace them. A name is not worth a retry.
            let newer = &mut queue.lock().writes;
            writes.append(newer);
            *newer = writes;
        }
        for waiter in waiters.into_values() {
            let _ = waiter.send(!is_failing);
        }
        // While writes are failing, a later retry could store the player again.
        if let Some((key, done)) = erasure
            && !is_failing
        {
            let _ = done.send(watch.guard(db, |db| {
                forget::erase(db, key).and_then(|()| empty_journal_within(db, ERASE_TIME))
            }));
        }
        if is_closed {
            return outcome.map_err(|error| with_losses(error, db, &queue.lock().writes));
        }
        for step in 1..=GATHER_STEPS {
            sleep_until(began + GATHER_TIME * step).await;
            if !SMALL_GROUP.contains(&queue.lock().waiters.len()) {
                break;
            }
        }
    }
}

/// Adds to the last commit's error how many results go with it.
fn with_losses(
    error: rusqlite::Error,
    db: &Connection,
    writes: &BTreeMap<u64, Write>,
) -> rusqlite::Error {
    let Some(&code) = error.sqlite_error() else { return error };
    let unsaved = || writes.values().map(|write| matches::unsaved_rounds(db, write)).sum();
    // The open file says nothing of what the one in its place has.
    let losses = if code.extended_code.get() == ffi::SQLITE_READONLY_DBMOVED {
        "results that the new file lacks are lost".into()
    } else {
        match unsaved() {
            Ok(0_u64) => "only open rounds were lost".into(),
            Ok(1) => "1 result was lost".into(),
            Ok(count) => format!("{count} results were lost"),
            Err(_) => format!("results of up to {} matches were lost", writes.len()),
        }
    };
    rusqlite::Error::SqliteFailure(code, Some(format!("{error}; {losses}")))
}

fn empty_journal_within(db: &Connection, patience: Duration) -> rusqlite::Result<()> {
    db.busy_timeout(patience)?;
    let emptied = file::empty_journal(db);
    db.busy_timeout(SAVE_TIME).and(emptied)
}

fn commit(
    db: &mut Connection,
    writes: &BTreeMap<u64, Write>,
    names: &BTreeMap<Fingerprint, Name>,
) -> rusqlite::Result<()> {
    if writes.is_empty() && names.is_empty() {
        return Ok(());
    }
    let transaction = db.transaction_with_behavior(TransactionBehavior::Immediate)?;
    writes.values().try_for_each(|write| matches::write(&transaction, write))?;
    names.iter().try_for_each(|(key, name)| names::write(&transaction, *key, name))?;
    transaction.commit()
}
