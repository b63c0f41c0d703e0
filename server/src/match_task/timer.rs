use std::{
    pin::Pin,
    task::{Context, Poll},
    time::Duration,
};

use tokio::time::{Instant, Sleep, sleep};

/// Later than this, the process was not running: its machine slept, or it was stopped.
const OVERSLEPT: Duration = Duration::from_secs(2);

/// A timer that is cheap to set after every message, because it only ever moves earlier. Ringing
/// too early costs one look at the deadlines.
pub(super) struct Timer(Pin<Box<Sleep>>);

impl Timer {
    pub(super) fn new() -> Self {
        Self(Box::pin(sleep(Duration::ZERO)))
    }

    /// Wakes the task by `deadline`.
    pub(super) fn poll(&mut self, cx: &mut Context<'_>, deadline: Instant) -> Poll<()> {
        if self.0.is_elapsed() || deadline < self.0.deadline() {
            self.0.as_mut().reset(deadline);
        }
        self.0.as_mut().poll(cx)
    }

    pub(super) fn overslept(&self, now: Instant) -> bool {
        now > self.0.deadline() + OVERSLEPT
    }
}
