//! Counts the connections that are turned away, and keeps them from flooding the log.

use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use parking_lot::Mutex;
use tokio::time::Instant;

use crate::{
    limits::{self, Allowance},
    metrics,
};

pub(crate) struct Refusals {
    count: AtomicU64,
    log_lines: Mutex<Allowance>,
}

impl Refusals {
    pub(crate) const fn new() -> Self {
        Self { count: AtomicU64::new(0), log_lines: Mutex::new(limits::STRANGER_LOGS) }
    }

    /// Counts a refusal under its label in the metrics. Returns whether it may have a line in the log.
    pub(crate) fn note(&self, label: &str) -> bool {
        metrics::count_refusal(label);
        self.count.fetch_add(1, Relaxed);
        self.log_lines.lock().spend(Instant::now())
    }

    /// How many refusals there have been since the last call.
    pub(crate) fn take_count(&self) -> u64 {
        self.count.swap(0, Relaxed)
    }
}
