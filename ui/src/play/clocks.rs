//! The countdowns that a player sees. The server decides when time is up; these only show it.

use std::time::Duration;

use tictactoe_protocol::{
    rules::{BySeat, Seat},
    wire::{Terms, View},
};
use tokio::time::Instant;

use super::{Notice, Players};

const LOW_ON_TIME: u32 = 30;
/// When to say in words how much grace is left.
const GRACE_MARKS: [u32; 2] = [30, 10];

#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Clocks {
    pub(crate) terms: Terms,
    pub(crate) turn: Option<Countdown>,
    pub(crate) away: BySeat<Option<Countdown>>,
    /// Runs while this client is trying to reconnect.
    pub(crate) link: Option<Countdown>,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Countdown {
    left: Duration,
    /// When `left` was true, unless the countdown is paused.
    since: Option<Instant>,
}

impl Countdown {
    /// Rounded up, so that zero means that time is up.
    pub(crate) fn seconds(self, now: Instant) -> u32 {
        self.left(now).as_nanos().div_ceil(1_000_000_000).try_into().unwrap_or(u32::MAX)
    }

    fn left(self, now: Instant) -> Duration {
        self.left.saturating_sub(self.since.map_or(Duration::ZERO, |since| now - since))
    }

    /// When it comes down to `seconds`, if it is going to.
    fn reaches(self, seconds: u32) -> Option<Instant> {
        let to_go = self.left.checked_sub(Duration::from_secs(seconds.into()))?;
        if to_go.is_zero() { None } else { Some(self.since? + to_go) }
    }
}

impl Clocks {
    pub(super) fn show(&mut self, view: &View, now: Instant) {
        let countdown = |ms: u32, runs: bool| Countdown {
            left: Duration::from_millis(ms.into()),
            since: runs.then_some(now),
        };
        self.turn = view.clock_ms.map(|ms| countdown(ms, view.clock_runs()));
        self.away =
            BySeat::from_fn(|seat| view.away[seat].then(|| countdown(view.grace_ms[seat], true)));
    }

    /// Without a link, nothing is known of the other clocks.
    pub(super) fn lose_link(&mut self, own_grace_ms: Option<u32>, now: Instant) {
        let left = own_grace_ms.map_or(self.terms.grace(), |ms| Duration::from_millis(ms.into()));
        let link = Some(Countdown { left, since: Some(now) });
        *self = Self { terms: self.terms, link, ..Self::default() };
    }

    /// The seconds at which a turn counts as running low. A short turn gets a later warning.
    pub(crate) fn low_mark(&self) -> u32 {
        let turn = self.terms.turn_seconds;
        if turn > LOW_ON_TIME { LOW_ON_TIME } else { (turn / 2).min(10) }
    }

    /// The warnings that will fall due if nothing else happens, each with its time.
    pub(super) fn warnings(&self, match_up: Option<(&View, &Players)>) -> Vec<(Instant, Notice)> {
        let mut warnings = Vec::new();
        let mut warn = |countdown: Option<Countdown>, mark, notice| {
            warnings.extend(countdown.and_then(|c| c.reaches(mark)).map(|at| (at, notice)));
        };
        let low = self.low_mark();
        if let Some((view, players)) = match_up
            && low > 0
        {
            let awaited = || Seat::ALL.into_iter().filter(|&seat| view.game.awaits(seat));
            match (awaited().any(|seat| players.here[seat]), awaited().next()) {
                (true, _) => warn(self.turn, low, Notice::TimeLeft(low)),
                (false, Some(seat)) => warn(self.turn, low, Notice::TheirTimeLeft(seat, low)),
                (false, None) => {}
            }
        }
        for mark in GRACE_MARKS {
            warn(self.link, mark, Notice::TimeToReturn(mark));
            for seat in Seat::ALL {
                warn(self.away[seat], mark, Notice::SeatHeld(seat, mark));
            }
        }
        warnings
    }

    /// When the next of the shown numbers changes.
    pub(crate) fn next_second(&self, now: Instant) -> Option<Instant> {
        let all = [self.turn, self.link].into_iter().chain(self.away.0).flatten();
        all.filter_map(|countdown| countdown.reaches(countdown.seconds(now).checked_sub(1)?)).min()
    }
}
