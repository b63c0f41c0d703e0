//! Keeps a crowd's handshakes from holding up live matches.

use std::task::Poll;

use futures_util::{pending, poll};
use tokio::{sync::Semaphore, task::yield_now};

/// Runs `work`, but lets every other ready task go first each time that `work` is woken.
///
/// `turns` limits how many handshakes can be lined up to run at once. A permit is held only while
/// yielding, never while waiting for the peer, so silent connections cannot use them up.
pub(super) async fn paced<F: Future + Unpin>(turns: &Semaphore, mut work: F) -> F::Output {
    loop {
        let turn = turns.acquire().await;
        yield_now().await;
        drop(turn);
        match poll!(&mut work) {
            Poll::Ready(output) => return output,
            Poll::Pending => pending!(),
        }
    }
}

#[cfg(test)]
mod tests {
    use std::{
        pin::pin,
        sync::{
            Arc,
            atomic::{AtomicUsize, Ordering::Relaxed},
        },
    };

    use super::*;

    #[tokio::test]
    async fn a_crowd_runs_a_few_steps_at_a_time_and_the_silent_hold_no_turn() {
        let (turns, steps) = (Arc::new(Semaphore::new(4)), Arc::new(AtomicUsize::new(0)));
        for _ in 0..200 {
            let (turns, steps) = (Arc::clone(&turns), Arc::clone(&steps));
            let step_then_silence = async move {
                steps.fetch_add(1, Relaxed);
                std::future::pending::<()>().await;
            };
            tokio::spawn(async move { paced(&turns, pin!(step_then_silence)).await });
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
}
