//! Shares one thread out among all who draw.

use std::sync::Arc;

use tokio::{sync::Mutex, task::yield_now};

/// tokio's mutex is a queue: first come, first served.
#[derive(Clone, Default)]
pub(crate) struct Turns(Arc<Mutex<()>>);

impl Turns {
    /// Resolves for one caller at a time. Between two, the thread does all else that it has to do.
    pub(super) async fn wait(self) {
        let _turn = self.0.lock().await;
        yield_now().await;
    }
}

#[cfg(test)]
mod tests {
    use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

    use super::*;

    #[tokio::test]
    async fn other_work_does_not_wait_for_the_whole_queue() {
        let (turns, drawn) = (Turns::default(), Arc::new(AtomicUsize::new(0)));
        let frames = Vec::from_iter((0..20).map(|_| {
            let (turn, drawn) = (turns.clone().wait(), Arc::clone(&drawn));
            tokio::spawn(async move {
                turn.await;
                drawn.fetch_add(1, Relaxed)
            })
        }));
        let other_work = tokio::spawn(async move {
            yield_now().await;
            drawn.load(Relaxed)
        });
        assert!(other_work.await.unwrap() <= 1);
        for (place, frame) in frames.into_iter().enumerate() {
            assert_eq!(frame.await.unwrap(), place);
        }
    }
}
