//! The connections that have no slot, and so give way when the server runs short.

use std::{
    collections::{BTreeMap, BTreeSet},
    sync::Arc,
};

use parking_lot::Mutex;
use tokio_util::sync::CancellationToken;

use super::origin::Origin;
use crate::limits;

/// An origin that has this many connections in the queue makes room for its own next one, so that a
/// flood from one address evicts nobody else.
const FAIR_SHARE: usize = 8;

/// What an evictable connection is doing.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Evictee {
    Handshake,
    /// Logging in over SSH, or let into a full server because it may be on its way back to a seat.
    WithoutSlot,
    /// An SSH connection whose link is silent, or whose session has ended.
    Dead,
}

impl Evictee {
    /// How much of the queue one takes, in handshakes.
    const fn weight(self) -> usize {
        match self {
            Self::Handshake => 1,
            Self::WithoutSlot => limits::HANDSHAKES / limits::WITHOUT_SLOT,
            Self::Dead => limits::HANDSHAKES / limits::ssh::SESSIONS,
        }
    }
}

/// Dead connections go first, and then the oldest, because real players do not stay here for long.
#[derive(Default)]
pub(crate) struct EvictionQueue(Arc<Mutex<Members>>);

/// Whether a connection is alive, and its number in order of arrival.
type Position = (bool, u64);

#[derive(Default)]
struct Members {
    last_number: u64,
    weight: usize,
    in_order: BTreeMap<Position, (Origin, Evictee, CancellationToken)>,
    by_origin: BTreeSet<(Origin, Position)>,
}

/// Keeps a connection in the queue until this is dropped.
pub(crate) struct Evictable {
    position: Position,
    evicted: CancellationToken,
    members: Arc<Mutex<Members>>,
}

impl EvictionQueue {
    /// Adds a connection, and evicts others if the queue is full.
    pub(crate) fn join(&self, origin: Origin, kind: Evictee) -> Evictable {
        let mut members = self.0.lock();
        while members.weight + kind.weight() > limits::HANDSHAKES {
            members.evict(Some(origin));
        }
        members.last_number += 1;
        members.weight += kind.weight();
        let position = (kind != Evictee::Dead, members.last_number);
        let evicted = CancellationToken::new();
        members.in_order.insert(position, (origin, kind, evicted.clone()));
        members.by_origin.insert((origin, position));
        Evictable { position, evicted, members: Arc::clone(&self.0) }
    }

    /// Frees the socket that is least likely to be a player's.
    pub(crate) fn evict(&self, newcomer: Option<Origin>) {
        self.0.lock().evict(newcomer);
    }
}

impl Members {
    fn evict(&mut self, newcomer: Option<Origin>) {
        let Some(&first @ (is_alive, _)) = self.in_order.keys().next() else { return };
        let own = newcomer.filter(|_| is_alive).and_then(|origin| self.first_beyond_share(origin));
        if let Some(evicted) = self.remove(own.unwrap_or(first)) {
            evicted.cancel();
        }
    }

    fn first_beyond_share(&self, origin: Origin) -> Option<Position> {
        let mut own = self.by_origin.range((origin, (false, 0))..=(origin, (true, u64::MAX)));
        own.clone().nth(FAIR_SHARE - 1)?;
        own.next().map(|&(_, position)| position)
    }

    fn remove(&mut self, position: Position) -> Option<CancellationToken> {
        let (origin, kind, evicted) = self.in_order.remove(&position)?;
        self.by_origin.remove(&(origin, position));
        self.weight -= kind.weight();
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
        self.members.lock().remove(self.position);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn join(queue: &EvictionQueue, host: u8, kind: Evictee) -> Evictable {
        queue.join(Origin::of([10, 0, 0, host].into()), kind)
    }

    #[test]
    fn the_dead_give_way_first_then_the_oldest_and_one_that_has_finished_makes_room() {
        let queue = EvictionQueue::default();
        let mut all = Vec::from_iter((1..200).map(|host| join(&queue, host, Evictee::WithoutSlot)));
        let dead = join(&queue, 200, Evictee::Dead);
        all.extend([201, 202].map(|host| join(&queue, host, Evictee::WithoutSlot)));
        drop(all.pop());
        all.push(join(&queue, 203, Evictee::WithoutSlot));
        let evicted = Vec::from_iter(all.iter().map(|one| one.evicted.is_cancelled()));
        assert!(dead.evicted.is_cancelled() && evicted[0] && !evicted[1..].contains(&true));
    }

    #[test]
    fn a_flood_from_one_address_evicts_only_its_own() {
        let queue = EvictionQueue::default();
        let friend = join(&queue, 1, Evictee::Handshake);
        let flood = Vec::from_iter((0..21_000).map(|_| join(&queue, 2, Evictee::Handshake)));
        assert!(!friend.evicted.is_cancelled());
        assert_eq!(flood.iter().filter(|one| !one.evicted.is_cancelled()).count(), 19_999);
    }
}
