//! Connections that give way when there are too many of their kind.

use std::{
    collections::{BTreeMap, BTreeSet},
    sync::{Arc, Mutex, MutexGuard, PoisonError},
};

use tokio_util::sync::CancellationToken;

use super::origin::Origin;

/// An origin that has this many connections in a queue makes room for its own next one, so that a
/// flood from one address evicts nobody else.
const FAIR_SHARE: usize = 8;

/// The oldest goes first, because real players do not stay in any of these queues for long.
pub(crate) struct EvictionQueue {
    limit: usize,
    members: Arc<Mutex<Members>>,
}

#[derive(Default)]
struct Members {
    last_number: u64,
    by_age: BTreeMap<u64, (Origin, CancellationToken)>,
    by_origin: BTreeSet<(Origin, u64)>,
}

/// Keeps a connection in a queue until this is dropped.
pub(crate) struct Evictable {
    number: u64,
    evicted: CancellationToken,
    members: Arc<Mutex<Members>>,
}

impl EvictionQueue {
    pub(crate) fn new(limit: usize) -> Self {
        Self { limit, members: Arc::default() }
    }

    /// Adds a connection, and evicts another if the queue is full.
    pub(crate) fn join(&self, origin: Origin) -> Evictable {
        let mut members = lock(&self.members);
        if members.by_age.len() >= self.limit {
            members.evict(Some(origin));
        }
        members.last_number += 1;
        let number = members.last_number;
        let evicted = CancellationToken::new();
        members.by_age.insert(number, (origin, evicted.clone()));
        members.by_origin.insert((origin, number));
        Evictable { number, evicted, members: Arc::clone(&self.members) }
    }

    pub(super) fn evict(&self, newcomer: Option<Origin>) {
        lock(&self.members).evict(newcomer);
    }

    pub(super) fn len(&self) -> usize {
        lock(&self.members).by_age.len()
    }
}

impl Members {
    fn evict(&mut self, newcomer: Option<Origin>) {
        let oldest = self.by_age.keys().next().copied();
        let victim = newcomer.and_then(|origin| self.oldest_beyond_share(origin)).or(oldest);
        if let Some(evicted) = victim.and_then(|number| self.remove(number)) {
            evicted.cancel();
        }
    }

    fn oldest_beyond_share(&self, origin: Origin) -> Option<u64> {
        let mut own = self.by_origin.range((origin, 0)..=(origin, u64::MAX));
        own.clone().nth(FAIR_SHARE - 1)?;
        own.next().map(|&(_, number)| number)
    }

    fn remove(&mut self, number: u64) -> Option<CancellationToken> {
        let (origin, evicted) = self.by_age.remove(&number)?;
        self.by_origin.remove(&(origin, number));
        Some(evicted)
    }
}

impl Evictable {
    /// Runs `work`, or returns `None` if the connection is evicted first.
    pub(crate) async fn run<T>(self, work: impl Future<Output = T>) -> Option<T> {
        self.evicted.run_until_cancelled(work).await
    }
}

impl Drop for Evictable {
    fn drop(&mut self) {
        lock(&self.members).remove(self.number);
    }
}

fn lock(members: &Mutex<Members>) -> MutexGuard<'_, Members> {
    members.lock().unwrap_or_else(PoisonError::into_inner)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn join(queue: &EvictionQueue, host: u8) -> Evictable {
        queue.join(Origin::of([10, 0, 0, host].into()))
    }

    #[test]
    fn the_oldest_gives_way_and_one_that_has_finished_makes_room() {
        let queue = EvictionQueue::new(2);
        let [first, second, third] = [1, 2, 3].map(|host| join(&queue, host));
        drop(third);
        let _fourth = join(&queue, 4);
        assert!(first.evicted.is_cancelled() && !second.evicted.is_cancelled());
    }

    #[test]
    fn a_flood_from_one_address_evicts_only_its_own() {
        let queue = EvictionQueue::new(20);
        let friend = join(&queue, 1);
        let flood = Vec::from_iter((0..100).map(|_| join(&queue, 2)));
        assert!(!friend.evicted.is_cancelled());
        assert_eq!(flood.iter().filter(|one| !one.evicted.is_cancelled()).count(), 19);
    }
}
