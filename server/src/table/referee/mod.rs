//! The decisions of one match: the rules, plus who is there and what time does. A plain value,
//! which is told what happened and when.

#[cfg(test)]
mod tests;

use std::{mem, time::Duration};

use tictactoe_protocol::{
    rules::{BySeat, Ending, Match, Phase, Refusal, Seat},
    wire::{ClientMessage, PING_INTERVAL, SILENCE_LIMIT, Terms, View},
};
use tokio::time::Instant;

use crate::limits::SAVE_TIME;

const PING_OVERDUE: Duration = PING_INTERVAL.saturating_add(Duration::from_secs(1));

pub(super) struct Referee {
    game: Match,
    terms: Terms,
    presence: BySeat<Presence>,
    /// What is left of the turn and of each seat's grace, as of `now`.
    clock: Duration,
    grace: BySeat<Duration>,
    now: Instant,
    /// When each player last showed that their link works.
    heard: BySeat<Instant>,
    /// Time is given back once a turn, or dropping the link would be a way to stop the clock.
    may_refund: bool,
    changed: bool,
    write: Option<Write>,
    /// While a result is on its way to the disk, no one is told of it and nothing is asked.
    saving_until: Option<Instant>,
    unsaved: bool,
    /// Who has not been back since the server restarted. Until both have, no round is counted.
    missing: BySeat<bool>,
    /// A move that would finish the round, and so waits for them.
    held: Option<Match>,
}

/// The match must go to the store.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Write {
    /// It has a new result. The referee waits to hear that it is [saved](Referee::saved).
    Awaited,
    Unawaited,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Presence {
    Here,
    Away,
    /// Has left, or has used up their grace.
    Gone,
}

impl Referee {
    pub(super) fn new(game: Match, terms: Terms, now: Instant) -> Self {
        Self {
            game,
            terms,
            presence: BySeat([Presence::Here; 2]),
            clock: seconds(terms.turn_seconds),
            grace: BySeat([seconds(terms.grace_seconds); 2]),
            now,
            heard: BySeat([now; 2]),
            may_refund: true,
            changed: false,
            write: None,
            saving_until: None,
            unsaved: false,
            missing: BySeat::default(),
            held: None,
        }
    }

    /// A match from before a restart: both are away, with all their grace and a fresh clock.
    pub(super) fn restored(game: Match, terms: Terms, now: Instant) -> Self {
        let (presence, missing) = (BySeat([Presence::Away; 2]), BySeat([true; 2]));
        Self { presence, missing, ..Self::new(game, terms, now) }
    }

    /// Lets time pass. It comes before every event.
    pub(super) fn advance(&mut self, now: Instant) {
        while let Some(deadline) = self.deadline().filter(|&deadline| deadline <= now) {
            self.charge(deadline);
            self.expire();
        }
        self.charge(now);
    }

    /// Lets time pass at no one's cost, because the server itself was not running.
    pub(super) fn skip_to(&mut self, now: Instant) {
        self.saving_until = self.saving_until.map(|_| now + SAVE_TIME);
        self.now = now;
    }

    pub(super) fn hear(&mut self, seat: Seat, message: &ClientMessage) -> Result<(), Refusal> {
        self.heard[seat] = self.now;
        // Time is called only on a player who is known to be there, and before their message counts.
        if self.clock_runs() && self.clock.is_zero() && self.game.awaits(seat) {
            let both = self.game.awaits(seat.other());
            self.end(if both { Ending::Abandoned } else { Ending::OutOfTime(seat) });
        }
        let mut game = self.game;
        match *message {
            ClientMessage::Ping => return Ok(()),
            ClientMessage::Leave if self.presence[seat] != Presence::Gone => {
                self.leave(seat);
                return Ok(());
            }
            _ if self.is_saving() || self.held.is_some() => return Err(Refusal::NotAsked),
            ClientMessage::Move { round, number, square }
                if (round, number) == (game.round(), game.board().move_number()) =>
            {
                game.play(seat, square)?;
            }
            ClientMessage::Rematch { round } if round == game.round() => game.rematch(seat)?,
            _ => return Err(Refusal::NotAsked),
        }
        if self.is_anyone_missing() && game.score() != self.game.score() {
            self.held = Some(game);
            self.changed = true;
        } else {
            self.go_to(game);
        }
        Ok(())
    }

    pub(super) fn leave(&mut self, seat: Seat) {
        self.presence[seat] = Presence::Gone;
        self.end(Ending::Left(seat));
    }

    pub(super) fn lose(&mut self, seat: Seat) {
        if self.presence[seat] == Presence::Here {
            self.refund(seat);
            self.set_presence(seat, Presence::Away);
        }
    }

    /// Returns whether the seat is still theirs.
    pub(super) fn welcome_back(&mut self, seat: Seat) -> bool {
        if self.presence[seat] == Presence::Gone {
            return false;
        }
        let was_missing = mem::take(&mut self.missing[seat]);
        // A move is held for the one who was missing. Its own player is simply asked again.
        self.changed |= self.held.is_some();
        if let Some(game) = self.held.take().filter(|_| was_missing) {
            self.go_to(game);
        }
        match self.presence[seat] {
            Presence::Away => self.set_presence(seat, Presence::Here),
            _ => self.refund(seat),
        }
        self.heard[seat] = self.now;
        true
    }

    /// Gives back the time that ran while a link was dead and no one knew.
    fn refund(&mut self, seat: Seat) {
        let quiet = self.now - self.heard[seat];
        let was_dead = quiet > PING_OVERDUE || self.clock.is_zero();
        if was_dead
            && self.clock_runs()
            && self.game.awaits(seat)
            && mem::take(&mut self.may_refund)
        {
            self.clock = seconds(self.terms.turn_seconds).min(self.clock + quiet);
            self.changed = true;
        }
    }

    /// Ends the saving phase.
    pub(super) const fn saved(&mut self, is_saved: bool) {
        self.saving_until = None;
        self.unsaved = !is_saved;
    }

    pub(super) const fn game(&self) -> Match {
        self.game
    }

    pub(super) fn view(&self) -> View {
        let is_on = self.game.ending().is_none();

        View {
            game: self.game,
            clock_ms: (is_on && self.terms.turn_seconds > 0).then(|| millis(self.clock)),
            grace_ms: BySeat::from_fn(|seat| millis(self.grace[seat])),
            away: BySeat::from_fn(|seat| is_on && self.presence[seat] != Presence::Here),
            unsaved: self.unsaved,
            held: self.held.is_some(),
        }
    }

    /// Whether everyone is going to get a view, now or once it is saved.
    pub(super) const fn has_news(&self) -> bool {
        self.changed
    }

    /// Whether everyone should get the view now. The one that ends the match is the last.
    pub(super) fn take_news(&mut self) -> bool {
        !self.is_saving() && mem::take(&mut self.changed)
    }

    pub(super) const fn take_write(&mut self) -> Option<Write> {
        self.write.take()
    }

    pub(super) const fn is_saving(&self) -> bool {
        self.saving_until.is_some()
    }

    /// Whether this player has gone for good, and has nothing more to be told.
    pub(super) fn is_through(&self, seat: Seat) -> bool {
        self.presence[seat] == Presence::Gone && !self.changed
    }

    /// Whether no one is left who could still ask how the match ended.
    pub(super) fn is_done(&self) -> bool {
        self.presence == BySeat([Presence::Gone; 2])
    }

    pub(super) fn deadline(&self) -> Option<Instant> {
        let graces = Seat::ALL.map(|seat| self.grace_runs(seat).then_some(self.grace[seat]));
        let first = graces.into_iter().flatten().min().map(|left| self.now + left);
        first.into_iter().chain(self.saving_until).min()
    }

    fn clock_runs(&self) -> bool {
        !self.is_saving() && self.view().clock_runs()
    }

    fn is_anyone_missing(&self) -> bool {
        self.missing.0.contains(&true)
    }

    /// After the end, a seat is kept until its player confirms it: the last view may have gone
    /// into a dead link.
    fn grace_runs(&self, seat: Seat) -> bool {
        match self.presence[seat] {
            Presence::Here => self.game.ending().is_some(),
            Presence::Away => true,
            Presence::Gone => false,
        }
    }

    fn charge(&mut self, now: Instant) {
        let elapsed = now.saturating_duration_since(mem::replace(&mut self.now, now));
        if self.clock_runs() {
            self.clock = self.clock.saturating_sub(elapsed);
        }
        for seat in Seat::ALL {
            if self.grace_runs(seat) {
                self.grace[seat] = self.grace[seat].saturating_sub(elapsed);
            }
        }
    }

    fn expire(&mut self) {
        if self.saving_until.is_some_and(|deadline| deadline <= self.now) {
            self.saved(false);
        }

        for seat in Seat::ALL {
            if self.grace_runs(seat) && self.grace[seat].is_zero() {
                self.set_presence(seat, Presence::Gone);
            }
        }
    }

    /// One who is gone loses only to one who is here. If both stay away, the fault may have been
    /// the server's network, and the round is not counted.
    fn set_presence(&mut self, seat: Seat, presence: Presence) {
        use Presence::{Gone, Here};

        self.presence[seat] = presence;
        self.changed |= self.game.ending().is_none();
        match self.presence.0 {
            [Gone, Here] => self.end(Ending::Left(Seat::One)),
            [Here, Gone] => self.end(Ending::Left(Seat::Two)),
            [Gone, Gone] => self.end(Ending::Abandoned),
            _ => {}
        }
    }

    fn end(&mut self, ending: Ending) {
        let mut game = self.game;
        self.held = None;

        if self.is_anyone_missing() {
            game.end(ending)
        } else {
            game.forfeit(ending)
        }
        if game != self.game {
            self.go_to(game);
        }
    }

    fn go_to(&mut self, game: Match) {
        // The second answer to a rematch is on the same clock as the first.
        if !matches!(game.phase(), Phase::Asking { ready: Some(_) }) {
            (self.clock, self.may_refund) = (seconds(self.terms.turn_seconds), true);
        }
        if game.ending().is_some() {
            // A client starts its own count only once it has noticed a dead link.
            self.grace = BySeat([seconds(self.terms.grace_seconds) + SILENCE_LIMIT; 2]);
        } else if game.round() != self.game.round() {
            self.grace = BySeat([seconds(self.terms.grace_seconds); 2]);
        }
        if game.score() != self.game.score() {
            self.write = Some(Write::Awaited);
            self.saving_until = Some(self.now + SAVE_TIME);
        } else if game.ending().is_some() {
            self.write = self.write.or(Some(Write::Unawaited));
        }
        self.game = game;
        self.changed = true;
    }
}

fn seconds(count: u32) -> Duration {
    Duration::from_secs(count.into())
}

fn millis(time: Duration) -> u32 {
    time.as_millis().try_into().unwrap_or(u32::MAX)
}
