//! What waits to be written, and whether writing works. Adding to the queue never blocks.

use std::{collections::BTreeMap, mem, time::Duration};

use parking_lot::Mutex;
use tictactoe_protocol::{text::Name, tls::Fingerprint};
use tokio::{
    sync::{Notify, oneshot},
    time::Instant,
};

use super::{error::StoreError, matches::Write};
use crate::limits::SAVE_TIME;

/// The most matches, and the most names, that may wait. Each has one place at most, so the queue
/// grows only while the disk is failing.
const CAPACITY: usize = 200_000;
/// A write that has taken this long counts as failing: a little before its players are told so.
const STALL_TIME: Duration = SAVE_TIME.saturating_sub(Duration::from_secs(1));

#[derive(Default)]
pub(super) struct Queue {
    state: Mutex<QueueState>,
    changed: Notify,
}

#[derive(Default)]
struct QueueState {
    batch: Batch,
    health: Health,
    is_closed: bool,
}

#[derive(Clone, Copy, Default, PartialEq, Eq)]
enum Health {
    #[default]
    Idle,
    Writing {
        since: Instant,
    },
    /// From a failed write until one succeeds.
    Failing,
}

/// All that the writer does in one turn.
#[derive(Default)]
pub(super) struct Batch {
    pub(super) changes: Changes,
    /// By match id. Each is told whether the changes are on disk.
    pub(super) waiters: BTreeMap<u64, oneshot::Sender<bool>>,
    /// Players are forgotten one at a time.
    pub(super) erasure: Option<Erasure>,
}

/// What goes into one transaction.
#[derive(Default)]
pub(super) struct Changes {
    /// By match id. A later write replaces an earlier one, whose score it includes.
    pub(super) matches: BTreeMap<u64, Write>,
    pub(super) ssh_names: BTreeMap<Fingerprint, Name>,
}

pub(super) struct Erasure {
    pub(super) key: Fingerprint,
    pub(super) done: oneshot::Sender<Result<(), StoreError>>,
}

impl Queue {
    /// If the queue is full, the write is dropped, and `waiter` sees that as a failed save.
    pub(super) fn push_match(&self, write: Write, waiter: Option<oneshot::Sender<bool>>) {
        let id = write.roster.id;
        self.change(|QueueState { batch, .. }| {
            let matches = &mut batch.changes.matches;
            if matches.len() < CAPACITY || matches.contains_key(&id) {
                matches.insert(id, write);
                batch.waiters.extend(waiter.map(|waiter| (id, waiter)));
            }
        });
    }

    pub(super) fn push_ssh_name(&self, key: Fingerprint, name: Name) {
        self.change(|state| {
            let names = &mut state.batch.changes.ssh_names;
            if names.len() < CAPACITY {
                names.insert(key, name);
            }
        });
    }

    pub(super) fn push_erasure(&self, erasure: Erasure) {
        self.change(|state| state.batch.erasure = Some(erasure));
    }

    pub(super) fn close(&self) {
        self.change(|state| state.is_closed = true);
    }

    pub(super) fn is_closed(&self) -> bool {
        self.state.lock().is_closed
    }

    /// Whether writes are reaching the disk.
    pub(super) fn is_healthy(&self) -> bool {
        match self.state.lock().health {
            Health::Idle => true,
            Health::Writing { since } => since.elapsed() < STALL_TIME,
            Health::Failing => false,
        }
    }

    /// Resolves once something has been added since it last did, or the queue has been closed.
    pub(super) async fn changed(&self) {
        self.changed.notified().await;
    }

    /// The writer must follow this with [`succeeded`](Self::succeeded) or [`failed`](Self::failed).
    pub(super) fn take(&self) -> Batch {
        let mut state = self.state.lock();
        if state.health == Health::Idle {
            state.health = Health::Writing { since: Instant::now() };
        }
        mem::take(&mut state.batch)
    }

    pub(super) fn succeeded(&self) {
        self.state.lock().health = Health::Idle;
    }

    /// Puts `changes` back for the next batch. Any that have come meanwhile replace them.
    pub(super) fn failed(&self, mut changes: Changes) {
        let mut state = self.state.lock();
        state.health = Health::Failing;
        let newer = &mut state.batch.changes;
        changes.matches.append(&mut newer.matches);
        changes.ssh_names.append(&mut newer.ssh_names);
        *newer = changes;
    }

    pub(super) fn has_failed(&self) -> bool {
        self.state.lock().health == Health::Failing
    }

    fn change(&self, change: impl FnOnce(&mut QueueState)) {
        change(&mut self.state.lock());
        self.changed.notify_one();
    }
}
