//! The countdowns that a player sees. The server decides when time is up; these only show the time.

use std::time::Duration;

use tictactoe_protocol::{
    rules::BySeat,
    wire::{Terms, View},
};
use tokio::time::Instant;

use crate::text::whole_seconds;

const LOW_ON_TIME: u32 = 30;

#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Clocks {
    pub(crate) terms: Terms,
    pub(crate) turn: Option<Countdown>,
    /// The grace that is left to each player who is away.
    pub(crate) away: BySeat<Option<Countdown>>,
    /// This client's own grace, while it is reconnecting. It then knows no other clock.
    pub(crate) time_to_return: Option<Countdown>,
    /// When to tell the player that their turn is running low.
    pub(super) warn_at: Option<Instant>,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Countdown {
    left: Duration,
    /// When `left` was true, unless the countdown is paused.
    since: Option<Instant>,
}

impl Countdown {
    pub(crate) fn until(end: Instant, now: Instant) -> Self {
        Self { left: end - now, since: Some(now) }
    }

    /// When the [seconds](Self::seconds) next change.
    pub(crate) fn next_tick(self, now: Instant) -> Option<Instant> {
        self.reaches(self.seconds(now).checked_sub(1)?)
    }

    pub(crate) fn seconds(self, now: Instant) -> u32 {
        whole_seconds(self.left(now))
    }

    fn left(self, now: Instant) -> Duration {
        self.left.saturating_sub(self.since.map_or(Duration::ZERO, |since| now - since))
    }

    /// When the countdown comes down to `seconds`, if it is going to.
    pub(crate) fn reaches(self, seconds: u32) -> Option<Instant> {
        let to_go = self.left.checked_sub(Duration::from_secs(seconds.into()))?;
        if to_go.is_zero() { None } else { Some(self.since? + to_go) }
    }
}

impl Clocks {
    /// The clocks of a player who waits for an opponent, of which none runs.
    pub(super) fn stopped(terms: Terms) -> Self {
        Self { terms, ..Self::default() }
    }

    /// Sets the clocks from `view`. Only a player who `is_awaited` is warned of a low clock.
    pub(super) fn show(&mut self, view: &View, is_awaited: bool, now: Instant) {
        let countdown = |ms: u32, runs: bool| Countdown {
            left: Duration::from_millis(ms.into()),
            since: runs.then_some(now),
        };
        self.turn = view.clock_ms.map(|ms| countdown(ms, view.clock_runs()));
        self.away =
            BySeat::from_fn(|seat| view.away[seat].then(|| countdown(view.grace_ms[seat], true)));
        self.time_to_return = None;
        let low = self.low_mark();
        self.warn_at =
            self.turn.filter(|_| is_awaited && low > 0).and_then(|turn| turn.reaches(low));
    }

    /// Stops the clocks, and starts and returns the time in which the player must be back.
    pub(super) fn lose_link(&mut self, own_grace_ms: Option<u32>, now: Instant) -> Countdown {
        let left = own_grace_ms.map_or(self.terms.grace(), |ms| Duration::from_millis(ms.into()));
        *self = Self::stopped(self.terms);
        *self.time_to_return.insert(Countdown { left, since: Some(now) })
    }

    pub(crate) const fn is_reconnecting(&self) -> bool {
        self.time_to_return.is_some()
    }

    /// The seconds at which a turn counts as running low. A short turn gets a later warning.
    pub(crate) fn low_mark(&self) -> u32 {
        let turn = self.terms.turn_seconds;
        if turn > LOW_ON_TIME { LOW_ON_TIME } else { (turn / 2).min(10) }
    }
}
