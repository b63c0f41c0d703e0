//! A beat that all screens in a process share. Countdowns change on it, so that a server wakes once
//! for the clocks of many SSH players. Waking costs it more than drawing a clock does.

use std::{sync::LazyLock, time::Duration};

use tokio::time::Instant;

/// Also the most by which a countdown is shown late.
const BEAT: Duration = Duration::from_millis(50);

static FIRST: LazyLock<Instant> = LazyLock::new(|| std::time::Instant::now().into());

/// The beat that is to show the next change, given what finds the first change after a time.
pub(super) fn next(
    now: Instant,
    change_after: impl FnOnce(Instant) -> Option<Instant>,
) -> Option<Instant> {
    // A change since the last beat is in the past, but has not been shown yet.
    let last = now - Duration::from_nanos_u128((now - *FIRST).as_nanos() % BEAT.as_nanos());
    let beats = (change_after(last)? - last).div_duration_f64(BEAT).ceil();
    Some(last + BEAT * (beats as u32).max(1))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn changes_within_a_beat_are_shown_together_at_its_end_whenever_one_asks() {
        let at = |ms| *FIRST + Duration::from_millis(ms);
        for change in [1001, 1020, 1050] {
            for now in [0, 7, 1000, 1010, 1049] {
                let change_after = |time| (time < at(change)).then(|| at(change));
                assert_eq!(next(at(now), change_after), Some(at(1050)), "{change} at {now}");
                assert_eq!(next(at(1050), change_after), None);
            }
        }
    }
}
