//! Keeps a crowd's work from holding up all else on its thread.

use std::{sync::Arc, task::Poll};

use futures_util::{pending, poll};
use tokio::{sync::Semaphore, task::yield_now};

/// A queue for one kind of work, such as handshakes. It is first come, first served.
#[derive(Clone)]
pub(crate) struct Turns(Arc<Semaphore>);

impl Turns {
    /// Lets `at_once` callers go on at a time.
    pub(crate) fn new(at_once: usize) -> Self {
        Self(Arc::new(Semaphore::new(at_once)))
    }

    /// Waits for the caller's turn. Between two turns, every other ready task gets to run.
    pub(crate) async fn wait(&self) {
        let _turn = self.0.acquire().await;
        yield_now().await;
    }

    /// Runs `work`, which waits for a turn each time that it is woken. It holds none while it waits
    /// for its peer, so silent connections cannot use the turns up.
    pub(crate) async fn pace<F: Future + Unpin>(&self, mut work: F) -> F::Output {
        loop {
            self.wait().await;
            match poll!(&mut work) {
                Poll::Ready(output) => return output,
                Poll::Pending => pending!(),
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use std::{
        pin::pin,
        sync::atomic::{AtomicUsize, Ordering::Relaxed},
    };

    use super::*;

    #[tokio::test]
    async fn a_crowd_runs_a_few_steps_at_a_time_and_the_silent_hold_no_turn() {
        let (turns, steps) = (Turns::new(4), Arc::new(AtomicUsize::new(0)));
        for _ in 0..200 {
            let (turns, steps) = (turns.clone(), Arc::clone(&steps));
            let step_then_silence = async move {
                steps.fetch_add(1, Relaxed);
                std::future::pending::<()>().await;
            };
            tokio::spawn(async move { turns.pace(pin!(step_then_silence)).await });
        }
        let live_match = tokio::spawn(async move {
            let mut seen = 0;
            for _ in 0..1000 {
                yield_now().await;
                let before = std::mem::replace(&mut seen, steps.load(Relaxed));
                assert!(seen - before <= 8, "{} steps in a row", seen - before);
            }
            seen
        });
        assert_eq!(live_match.await.unwrap(), 200);
    }

    #[tokio::test]
    async fn other_work_does_not_wait_for_the_whole_queue() {
        let (turns, drawn) = (Turns::new(1), Arc::new(AtomicUsize::new(0)));
        let frames = Vec::from_iter((0..20).map(|_| {
            let (turns, drawn) = (turns.clone(), Arc::clone(&drawn));
            tokio::spawn(async move {
                turns.wait().await;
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
