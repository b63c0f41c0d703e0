//! Shares the thread out among those who draw, so that nobody's drawing takes another's share.
//!
//! Frames are drawn one at a time, and keys, moves and logins get the thread in between. Whoever has
//! drawn least goes first. So a player who holds a key down waits, and the others do not.

use std::{
    collections::BTreeMap,
    sync::{Arc, Mutex, MutexGuard, PoisonError},
    time::Duration,
};

use tokio::{
    sync::{Notify, oneshot},
    task::yield_now,
    time::Instant,
};

/// The most drawing time that a quiet player saves up, which is enough for a burst of frames.
const CREDIT: Duration = Duration::from_millis(20);
/// No frame takes longer than this by itself. If one seems to, the system had paused the thread.
const LONGEST_FRAME: Duration = Duration::from_millis(2);
/// Clocks are redrawn on a common beat. It is too quick to show in their seconds.
const BEAT: Duration = Duration::from_millis(25);

pub(super) struct Turns {
    queue: Mutex<Queue>,
    asked: Notify,
    first_beat: Instant,
}

impl Default for Turns {
    fn default() -> Self {
        Self { queue: Mutex::default(), asked: Notify::new(), first_beat: Instant::now() }
    }
}

#[derive(Default)]
struct Queue {
    /// By drawing time used, and then by connection. Each connection waits once at most.
    waiting: BTreeMap<(Duration, u64), oneshot::Sender<()>>,
    /// The most drawing time that anyone had used when given a turn.
    most_used: Duration,
}

/// One connection's account of drawing time.
pub(super) struct Share {
    turns: Arc<Turns>,
    connection_id: u64,
    used: Duration,
}

impl Turns {
    /// Gives out turns, for ever. It must run on the thread that draws.
    pub(super) async fn run(self: Arc<Self>) {
        loop {
            self.asked.notified().await;
            while self.give_one() {
                yield_now().await;
            }
        }
    }

    fn give_one(&self) -> bool {
        let mut queue = self.lock();
        let Some(((used, _), turn)) = queue.waiting.pop_first() else { return false };
        queue.most_used = queue.most_used.max(used);
        let _ = turn.send(());
        true
    }

    fn lock(&self) -> MutexGuard<'_, Queue> {
        self.queue.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Share {
    pub(super) const fn new(turns: Arc<Turns>, connection_id: u64) -> Self {
        Self { turns, connection_id, used: Duration::ZERO }
    }

    /// The first beat after `due`.
    pub(super) fn next_beat(&self, due: Instant) -> Instant {
        let since_beat = (due - self.turns.first_beat).as_nanos() % BEAT.as_nanos();
        due + (BEAT - Duration::from_nanos_u128(since_beat))
    }

    /// Pays for the last frame, and joins the queue for the next.
    pub(super) fn ask(&mut self, last_frame_took: Duration) -> oneshot::Receiver<()> {
        let mut queue = self.turns.lock();
        self.used += last_frame_took.min(LONGEST_FRAME);
        self.used = self.used.max(queue.most_used.saturating_sub(CREDIT));
        let (giver, turn) = oneshot::channel();
        queue.waiting.insert((self.used, self.connection_id), giver);
        self.turns.asked.notify_one();
        turn
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Has each of `shares` draw `frames` costly frames, with all of them waiting at once.
    fn flood(turns: &Turns, shares: &mut [Share], frames: usize) {
        for _ in 0..frames {
            for share in &mut *shares {
                share.ask(LONGEST_FRAME);
            }
            while turns.give_one() {}
        }
    }

    #[test]
    fn a_quiet_player_goes_before_a_flood_until_their_credit_is_spent() {
        let turns = Arc::new(Turns::default());
        let mut holders = Vec::from_iter((0..50).map(|id| Share::new(Arc::clone(&turns), id)));
        let mut quiet = Share::new(Arc::clone(&turns), 50);
        flood(&turns, &mut holders, 100);
        let _waiting = Vec::from_iter(holders.iter_mut().map(|share| share.ask(LONGEST_FRAME)));

        let goes_first = |_: &u32| {
            let mut turn = quiet.ask(LONGEST_FRAME);
            turns.give_one() && turn.try_recv().is_ok()
        };
        assert_eq!((0..100).take_while(goes_first).count(), 11);
    }

    #[test]
    fn ticks_that_are_due_at_nearly_the_same_time_share_a_beat() {
        let turns = Arc::new(Turns::default());
        let (first, share) = (turns.first_beat, Share::new(turns, 0));
        let beat =
            |millis| (share.next_beat(first + Duration::from_millis(millis)) - first).as_millis();
        assert_eq!([1001, 1024, 1026].map(beat), [1025, 1025, 1050]);
    }

    #[test]
    fn a_pause_of_the_whole_thread_is_not_held_against_whoever_was_drawing() {
        let turns = Arc::new(Turns::default());
        let [mut holder, mut unlucky] = [0, 1].map(|id| Share::new(Arc::clone(&turns), id));
        flood(&turns, std::slice::from_mut(&mut holder), 100);
        let _waiting = holder.ask(LONGEST_FRAME);
        let mut turn = unlucky.ask(Duration::from_secs(5));
        assert!(turns.give_one() && turn.try_recv().is_ok());
    }
}
