//! Pauses between attempts to connect. They are random, so that a crowd does not return all at once.

use std::time::Duration;

use fastrand::Rng;
use tokio::time::{Instant, sleep};

const SHORTEST_PAUSE: Duration = Duration::from_millis(100);
const LONGEST_PAUSE: Duration = Duration::from_secs(2);
/// A connection that lasts this long was a success, and the next loss is retried at once.
pub(super) const SETTLED: Duration = Duration::from_secs(1);

#[derive(Default)]
pub(super) struct Backoff {
    pub(super) attempts: u32,
    rng: Rng,
}

impl Backoff {
    /// Waits until the next attempt is due. The first is due at once.
    pub(super) async fn pause(&mut self) {
        if self.attempts > 0 {
            let longest = LONGEST_PAUSE.min(SHORTEST_PAUSE * (1 << self.attempts.min(8)));
            sleep(longest.mul_f64(self.rng.f64())).await;
        }
        self.attempts = self.attempts.saturating_add(1);
    }

    /// A connection that was opened at `began` has been lost.
    pub(super) fn note_loss(&mut self, began: Instant) {
        if began.elapsed() >= SETTLED {
            self.reset();
        }
    }

    pub(super) const fn reset(&mut self) {
        self.attempts = 0;
    }
}
