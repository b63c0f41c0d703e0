//! Notices when the server itself was not running: it was stopped, or its machine slept.

use std::{
    mem,
    sync::Arc,
    time::{Duration, SystemTime},
};

use parking_lot::Mutex;
use tictactoe_protocol::wire::{PING_INTERVAL, SILENCE_LIMIT};
use tokio::time::{Instant, sleep};
use tracing::warn;

const LOOK_INTERVAL: Duration = Duration::from_secs(1);
const SHORT: Duration = Duration::from_secs(3);
/// After this long, a client may have taken the server for dead.
const LONG: Duration = SILENCE_LIMIT.saturating_sub(PING_INTERVAL);

/// One for the whole server, so that an idle match needs no timer to tell a stall from a quiet spell.
#[derive(Clone)]
pub(crate) struct Stalls {
    last_sample: Arc<Mutex<Sample>>,
    /// The monotonic clock may stand still while the machine sleeps, and this one does not.
    wall_clock: fn() -> SystemTime,
}

struct Sample {
    at: Instant,
    wall: SystemTime,
    count: Count,
}

/// How many stalls there have been.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) struct Count {
    all: u64,
    long: u64,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Stall {
    Short,
    /// The clients may have taken the server for dead.
    Long,
}

impl Stalls {
    pub(crate) fn new(wall_clock: fn() -> SystemTime) -> Self {
        let look = Sample { at: Instant::now(), wall: wall_clock(), count: Count::default() };
        Self { last_sample: Arc::new(Mutex::new(look)), wall_clock }
    }

    /// Keeps looking, so that any longer gap between two looks is a stall.
    pub(crate) async fn run(self) {
        loop {
            self.count();
            sleep(LOOK_INTERVAL).await;
        }
    }

    /// The worst stall since there were `known` of them. This brings `known` up to date.
    pub(super) fn since(&self, known: &mut Count) -> Option<Stall> {
        let before = mem::replace(known, self.count());
        if before.long != known.long {
            Some(Stall::Long)
        } else if before.all != known.all {
            Some(Stall::Short)
        } else {
            None
        }
    }

    /// Takes a look of its own, so whichever task runs first after a stall knows of it.
    pub(super) fn count(&self) -> Count {
        let mut last = self.last_sample.lock();
        last.advance(Instant::now(), (self.wall_clock)())
    }
}

impl Sample {
    fn advance(&mut self, at: Instant, wall: SystemTime) -> Count {
        let gap = (at - self.at).max(wall.duration_since(self.wall).unwrap_or_default());
        self.at = at;
        self.wall = wall;
        if gap >= SHORT {
            warn!(
                seconds = gap.as_secs(),
                "the server was not running; that costs no player any time"
            );
            self.count.all += 1;
            self.count.long += u64::from(gap >= LONG);
        }
        self.count
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_gap_on_either_clock_is_a_stall_and_a_clock_set_back_is_none() {
        let (at, wall, seconds) = (Instant::now(), SystemTime::UNIX_EPOCH, Duration::from_secs);
        for (monotonic, on_wall, all, long) in
            [(1, 101, 0, 0), (4, 104, 1, 0), (9, 109, 1, 1), (0, 999, 1, 1), (1, 0, 0, 0)]
        {
            let mut look = Sample { at, wall: wall + seconds(100), count: Count::default() };
            let count = look.advance(at + seconds(monotonic), wall + seconds(on_wall));
            assert_eq!(count, Count { all, long });
        }
    }
}
