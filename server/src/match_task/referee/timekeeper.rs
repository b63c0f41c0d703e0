//! The turn clock and each seat's grace. The referee says which of them are running.

use std::{mem, time::Duration};

use tictactoe_protocol::{
    rules::{BySeat, Seat},
    wire::{PING_INTERVAL, SILENCE_LIMIT, Terms},
};
use tokio::time::Instant;

const PING_OVERDUE: Duration = PING_INTERVAL.saturating_add(Duration::from_secs(1));
/// The time that players get to reconnect after a stall, even where there is no grace.
const LEAST_GRACE: Duration = Duration::from_secs(2);

pub(super) struct Timekeeper {
    terms: Terms,
    pub(super) now: Instant,
    /// What is left, as of `now`.
    turn: Duration,
    grace: BySeat<Duration>,
    /// When each player last showed that their link works.
    heard: BySeat<Instant>,
    /// Time is given back only once a turn. Otherwise a player could stop the clock by dropping the link.
    may_refund: bool,
}

impl Timekeeper {
    pub(super) fn new(terms: Terms, now: Instant) -> Self {
        Self {
            terms,
            now,
            turn: terms.turn(),
            grace: BySeat([terms.grace(); 2]),
            heard: BySeat([now; 2]),
            may_refund: true,
        }
    }

    pub(super) fn charge(&mut self, now: Instant, turn_runs: bool, grace_runs: BySeat<bool>) {
        let elapsed = now.saturating_duration_since(mem::replace(&mut self.now, now));
        if turn_runs {
            self.turn = self.turn.saturating_sub(elapsed);
        }
        for seat in Seat::ALL.into_iter().filter(|&seat| grace_runs[seat]) {
            self.grace[seat] = self.grace[seat].saturating_sub(elapsed);
        }
    }

    pub(super) fn hear(&mut self, seat: Seat) {
        self.heard[seat] = self.now;
    }

    /// Gives back the turn time that passed between a link dying and the server noticing. Returns
    /// whether any was given back.
    pub(super) fn refund(&mut self, seat: Seat) -> bool {
        let quiet = self.now - self.heard[seat];
        let was_dead = quiet > PING_OVERDUE || self.is_turn_over();
        if !was_dead || !self.may_refund {
            return false;
        }
        self.may_refund = false;
        self.turn = self.terms.turn().min(self.turn + quiet);
        true
    }

    pub(super) fn start_turn(&mut self) {
        self.turn = self.terms.turn();
        self.may_refund = true;
    }

    pub(super) fn start_round(&mut self) {
        self.grace = BySeat([self.terms.grace(); 2]);
    }

    pub(super) fn restart(&mut self) {
        self.start_turn();
        self.grace = BySeat([self.terms.grace().max(LEAST_GRACE); 2]);
    }

    /// Sets how long the result is kept for the players. A client may need `SILENCE_LIMIT` to
    /// notice a dead link, and then retries for the grace time.
    pub(super) fn end_match(&mut self) {
        self.grace = BySeat([self.terms.grace() + SILENCE_LIMIT; 2]);
    }

    pub(super) const fn is_turn_over(&self) -> bool {
        self.turn.is_zero()
    }

    /// When this seat's grace ends, if it keeps running.
    pub(super) fn end_of_grace(&self, seat: Seat) -> Instant {
        self.now + self.grace[seat]
    }

    /// The time left for the turn, if the match has a clock.
    pub(super) fn turn_ms(&self) -> Option<u32> {
        (self.terms.turn_seconds > 0).then(|| millis(self.turn))
    }

    pub(super) fn grace_ms(&self) -> BySeat<u32> {
        BySeat(self.grace.0.map(millis))
    }
}

fn millis(time: Duration) -> u32 {
    time.as_millis().try_into().unwrap_or(u32::MAX)
}
