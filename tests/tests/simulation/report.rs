//! The servers' side of a run.

use std::{
    collections::BTreeMap,
    ops::{Range, RangeInclusive},
};

use tictactoe_protocol::rules::Score;
use tokio::time::Instant;

pub(crate) struct Report {
    pub(crate) stops: Vec<Stop>,
    /// When a commit was tried.
    pub(crate) commits: Vec<Instant>,
    /// When the disk held up all commits.
    pub(crate) slow_spells: Vec<RangeInclusive<Instant>>,
    /// What the store has in the end.
    pub(crate) records: BTreeMap<usize, Score>,
    pub(crate) rivalries: BTreeMap<[usize; 2], Score>,
}

/// A restart or a crash.
pub(crate) struct Stop {
    pub(crate) at: Instant,
    pub(crate) is_crash: bool,
    /// The highest id that had reached the store.
    pub(crate) last_id: u64,
    /// The player who was erased before the next start.
    pub(crate) forgotten: Option<usize>,
}

impl Report {
    pub(crate) fn has_crashed(&self) -> bool {
        self.stops.iter().any(|stop| stop.is_crash)
    }

    pub(crate) fn stops_in(&self, span: Range<Instant>) -> impl Iterator<Item = &Stop> {
        self.stops.iter().filter(move |stop| span.contains(&stop.at))
    }
}
