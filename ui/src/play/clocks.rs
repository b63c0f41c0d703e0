//! The countdowns that a player sees. The server decides when time is up; these only show the time.

use std::time::Duration;

use tictactoe_protocol::{
    rules::{BySeat, Match, Seat},
    wire::{Terms, View},
};
use tokio::time::Instant;

use super::{Notice, Players};
use crate::text::whole_seconds;

const LOW_ON_TIME: u32 = 30;
/// When to say in words how much grace is left.
const GRACE_MARKS: [u32; 2] = [30, 10];

#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Clocks {
    pub(crate) terms: Terms,
    countdowns: Countdowns,
    /// Warnings up to this moment have been given.
    warned: Option<Instant>,
}

#[derive(Clone, Copy, Debug)]
enum Countdowns {
    Connected {
        turn: Option<Countdown>,
        /// The grace that is left to each player who is away.
        away: BySeat<Option<Countdown>>,
    },
    /// This client is reconnecting, and knows no clock but its own grace.
    Reconnecting(Countdown),
}

impl Default for Countdowns {
    fn default() -> Self {
        Self::Connected { turn: None, away: BySeat::default() }
    }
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
    /// No clock runs for a player who waits for an opponent.
    pub(super) fn wait(&mut self, terms: Terms) {
        self.terms = terms;
        self.countdowns = Countdowns::default();
    }

    pub(super) fn show(&mut self, view: &View, now: Instant) {
        let countdown = |ms: u32, runs: bool| Countdown {
            left: Duration::from_millis(ms.into()),
            since: runs.then_some(now),
        };
        self.countdowns = Countdowns::Connected {
            turn: view.clock_ms.map(|ms| countdown(ms, view.clock_runs())),
            away: BySeat::from_fn(|seat| {
                view.away[seat].then(|| countdown(view.grace_ms[seat], true))
            }),
        };
    }

    /// Returns the time in which the player must be back.
    pub(super) fn lose_link(&mut self, own_grace_ms: Option<u32>, now: Instant) -> Countdown {
        let left = own_grace_ms.map_or(self.terms.grace(), |ms| Duration::from_millis(ms.into()));
        let countdown = Countdown { left, since: Some(now) };
        self.countdowns = Countdowns::Reconnecting(countdown);
        countdown
    }

    pub(super) const fn note_warned(&mut self, now: Instant) {
        self.warned = Some(now);
    }

    pub(crate) const fn turn(&self) -> Option<Countdown> {
        let Countdowns::Connected { turn, .. } = self.countdowns else { return None };
        turn
    }

    pub(crate) fn away(&self, seat: Seat) -> Option<Countdown> {
        let Countdowns::Connected { away, .. } = self.countdowns else { return None };
        away[seat]
    }

    /// This client's own grace, while it is reconnecting.
    pub(crate) const fn time_to_return(&self) -> Option<Countdown> {
        let Countdowns::Reconnecting(countdown) = self.countdowns else { return None };
        Some(countdown)
    }

    pub(crate) const fn is_reconnecting(&self) -> bool {
        matches!(self.countdowns, Countdowns::Reconnecting(_))
    }

    /// The seconds at which a turn counts as running low. A short turn gets a later warning.
    pub(crate) fn low_mark(&self) -> u32 {
        let turn = self.terms.turn_seconds;
        if turn > LOW_ON_TIME { LOW_ON_TIME } else { (turn / 2).min(10) }
    }

    /// The warnings that will fall due if nothing else happens, each with its time.
    pub(super) fn warnings(&self, match_up: Option<(&Match, &Players)>) -> Vec<(Instant, Notice)> {
        let mut warnings = Vec::new();
        let mut warn = |countdown: Option<Countdown>, mark, notice| {
            warnings.extend(countdown.and_then(|c| c.reaches(mark)).map(|at| (at, notice)));
        };
        let low = self.low_mark();
        if let Some((game, players)) = match_up
            && low > 0
        {
            let mut awaited = Seat::ALL.into_iter().filter(|&seat| game.awaits(seat));
            if awaited.clone().any(|seat| players.here[seat]) {
                warn(self.turn(), low, Notice::TimeLeft(low));
            } else if let Some(seat) = awaited.next() {
                warn(self.turn(), low, Notice::TheirTimeLeft(seat, low));
            }
        }
        for mark in GRACE_MARKS {
            warn(self.time_to_return(), mark, Notice::TimeToReturn(mark));
            for seat in Seat::ALL {
                warn(self.away(seat), mark, Notice::SeatHeld(seat, mark));
            }
        }
        warnings.retain(|&(at, _)| Some(at) > self.warned);
        warnings
    }
}
