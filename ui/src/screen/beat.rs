//! A beat that all screens in a process share. Countdowns change on it, so that a server wakes once
//! for the clocks of many SSH players. Waking costs it more than drawing a clock does.

use std::{sync::LazyLock, time::Duration};

use tokio::time::Instant;

/// Also the most by which a countdown is shown late.
const BEAT: Duration = Duration::from_millis(50);

/// By the real clock, because a test's paused clock may have run far ahead of another's.
static FIRST: LazyLock<Instant> = LazyLock::new(|| std::time::Instant::now().into());

/// The first beat that is not before `time`.
pub(super) fn round_up(time: Instant) -> Instant {
    let since_first = (time - *FIRST).as_nanos();
    time + Duration::from_nanos_u128(since_first.next_multiple_of(BEAT.as_nanos()) - since_first)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn changes_within_a_beat_are_shown_together_at_its_end() {
        let at = |ms| *FIRST + Duration::from_millis(ms);
        let shown = [1000, 1001, 1020, 1050, 1051].map(at).map(round_up);
        assert_eq!(shown, [1000, 1050, 1050, 1050, 1100].map(at));
    }
}
