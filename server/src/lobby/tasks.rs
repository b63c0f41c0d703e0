//! The running match tasks.

use std::panic::AssertUnwindSafe;

use futures_util::FutureExt;
use tokio::task::JoinSet;
use tracing::{Instrument, error, info_span};

use crate::connection::arrival::Arrival;

#[derive(Default)]
pub(super) struct Tasks(JoinSet<(u64, Vec<Arrival>)>);

impl Tasks {
    /// A task that panics ends like any other, so that its entry is removed.
    pub(super) fn spawn(
        &mut self,
        id: u64,
        task: impl Future<Output = Vec<Arrival>> + Send + 'static,
    ) {
        let guarded = AssertUnwindSafe(task).catch_unwind().map(move |outcome| {
            (id, outcome.inspect_err(|_| error!("the match failed")).unwrap_or_default())
        });
        self.0.spawn(guarded.instrument(info_span!(parent: None, "match", id)));
    }

    /// The id of the next task to end, and whom it has not served. `None` if no task is running.
    pub(super) async fn next_ended(&mut self) -> Option<(u64, Vec<Arrival>)> {
        self.0.join_next().await?.ok()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[tokio::test]
    async fn a_task_that_panics_is_reported_by_its_id() {
        let mut tasks = Tasks::default();
        tasks.spawn(7, async { panic!("planted") });
        assert!(matches!(tasks.next_ended().await, Some((7, unserved)) if unserved.is_empty()));
    }
}
