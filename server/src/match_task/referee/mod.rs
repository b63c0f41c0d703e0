//! The decisions of one match: the rules, plus who is there and what is saved. A plain value,
//! which is told what happened and when.

#[cfg(test)]
mod tests;
mod timekeeper;

use std::{mem, time::Duration};

use tictactoe_protocol::{
    rules::{BySeat, Ending, FirstMove, Match, Phase, Refusal, Seat},
    wire::{ClientMessage, Terms, View},
};
use tokio::time::Instant;

use crate::limits::SAVE_TIME;
use timekeeper::Timekeeper;

/// In a match of a fixed length, how long a round's result is shown before the next round starts.
const BREAK_TIME: Duration = Duration::from_secs(2);

/// The rules of a match, beyond those of the game.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Format {
    pub(crate) first_move: FirstMove,
    pub(crate) terms: Terms,
    /// The length of a match whose rounds start by themselves, and which then hands its players
    /// back. Without it, the match goes on for as long as both want another round.
    pub(crate) rounds: Option<u64>,
    pub(crate) forfeits: Forfeits,
}

impl Format {
    const fn is_fixed_length(self) -> bool {
        self.rounds.is_some()
    }
}

/// When a player who ends the match loses the open round.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Forfeits {
    /// Once both have moved in it.
    OnceBegun,
    /// The same, but never for a lost connection. This is for a host, whose own client is never
    /// away, so that nobody can tell whose link has failed.
    NotForAbsence,
    /// Even if nobody has moved in it.
    Walkover,
}

pub(super) struct Referee {
    format: Format,
    game: Match,
    state: Readiness,
    time: Timekeeper,
    presence: BySeat<Presence>,
    /// Who has not been back since the server restarted or stalled. Until both have, no round is counted.
    missing: BySeat<bool>,
    /// Whether everyone is owed a view.
    has_news: bool,
    save: Option<Save>,
    /// Whether the latest result has failed to be saved.
    unsaved: bool,
}

/// Whether the match takes moves, and if not, what it waits for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Readiness {
    Open,
    /// A move would finish the round like this, but someone is `missing`.
    Held(Match),
    /// A result is being saved, and is not told until then, or until this deadline.
    Saving(Instant),
    /// The next round starts at this time.
    Break(Instant),
}

/// A request to save the match.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Save {
    /// The match has a new result. The referee waits to hear that it is [saved](Referee::saved).
    Awaited,
    Unawaited,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum Presence {
    #[default]
    Here,
    Away,
    /// Has left, or has used up their grace.
    Gone,
}

/// What the referee is told.
impl Referee {
    pub(super) fn new(game: Match, format: Format, now: Instant) -> Self {
        Self {
            format,
            game,
            state: Readiness::Open,
            time: Timekeeper::new(format.terms, now),
            presence: BySeat([Presence::Here; 2]),
            missing: BySeat::default(),
            has_news: false,
            save: None,
            unsaved: false,
        }
    }

    /// A match from before a restart: both are away, with all their grace and a fresh clock.
    pub(super) fn restored(game: Match, format: Format, now: Instant) -> Self {
        Self {
            presence: BySeat([Presence::Away; 2]),
            missing: BySeat([true; 2]),
            ..Self::new(game, format, now)
        }
    }

    /// Lets time pass. The caller does this before reporting any event.
    pub(super) fn advance(&mut self, now: Instant) {
        while let Some(deadline) = self.deadline().filter(|&deadline| deadline <= now) {
            self.time.charge(deadline, self.clock_runs(), self.grace_runs());
            if self.state == Readiness::Saving(deadline) {
                self.saved(false);
            } else if self.state == Readiness::Break(deadline) {
                let mut game = self.game;
                game.start_next_round();
                self.go_to(game);
            }
            for seat in Seat::ALL {
                if self.grace_runs()[seat] && self.time.end_of_grace(seat) == deadline {
                    self.set_presence(seat, Presence::Gone);
                }
            }
        }
        self.time.charge(now, self.clock_runs(), self.grace_runs());
    }

    /// Lets time pass at no one's cost, because the server itself was not running.
    pub(super) fn skip_to(&mut self, now: Instant) {
        match &mut self.state {
            Readiness::Saving(until) | Readiness::Break(until) => *until += now - self.time.now,
            Readiness::Open | Readiness::Held(_) => {}
        }
        self.time.now = now;
    }

    /// A long stall is like a restart: both are away with all their grace, and must both return.
    pub(super) fn restart(&mut self) {
        for seat in Seat::ALL {
            if self.presence[seat] == Presence::Here {
                self.presence[seat] = Presence::Away;
            }
        }
        self.missing = BySeat([true; 2]);
        self.take_held();
        self.has_news = true;
        self.time.restart();
    }

    /// A player's link has shown that it works.
    pub(super) fn hear_from(&mut self, seat: Seat) {
        self.time.hear(seat);
        // A turn only times out when its player is heard from, so a dead link is never taken for
        // slowness. The message that shows them to be there is then too late.
        if self.is_on_the_clock(seat) && self.time.is_turn_over() {
            let both = self.game.awaits(seat.other());
            self.end(if both { Ending::Abandoned } else { Ending::OutOfTime(seat) });
        }
    }

    pub(super) fn hear(&mut self, seat: Seat, message: &ClientMessage) -> Result<(), Refusal> {
        self.hear_from(seat);
        let mut game = self.game;
        match *message {
            ClientMessage::Ping => return Ok(()),
            ClientMessage::Leave if self.presence[seat] != Presence::Gone => {
                self.leave(seat);
                return Ok(());
            }
            _ if self.state != Readiness::Open => return Err(Refusal::NotAsked),
            ClientMessage::Move { round, number, square }
                if (round, number) == (game.round(), game.board().move_number()) =>
            {
                game.play(seat, square)?;
            }
            ClientMessage::Rematch { round } if round == game.round() => game.rematch(seat)?,
            _ => return Err(Refusal::NotAsked),
        }
        if self.is_anyone_missing() && game.score() != self.game.score() {
            self.state = Readiness::Held(game);
            self.has_news = true;
        } else {
            self.go_to(game);
        }
        Ok(())
    }

    /// Giving up on an opponent who is away costs nothing, so that round does not count.
    pub(super) fn leave(&mut self, seat: Seat) {
        self.presence[seat] = Presence::Gone;
        if self.presence[seat.other()] == Presence::Here {
            self.end(Ending::Left(seat));
        } else {
            self.call_off(Ending::Left(seat));
        }
    }

    /// A player has been removed. The open round does not count.
    pub(super) fn remove(&mut self, seat: Seat) {
        self.presence[seat] = Presence::Gone;
        self.call_off(Ending::Left(seat));
    }

    /// A match of a fixed length cannot go on after a stop, so it ends without its open round.
    pub(super) fn stop(&mut self) {
        if self.format.is_fixed_length() {
            self.call_off(Ending::Completed);
        }
    }

    /// The match must be stored again, though it has not changed.
    pub(super) fn request_save(&mut self) {
        self.save.get_or_insert(Save::Unawaited);
    }

    pub(super) fn disconnect(&mut self, seat: Seat) {
        if self.presence[seat] == Presence::Here {
            self.refund(seat);
            self.set_presence(seat, Presence::Away);
        }
    }

    /// A player has a new connection. Returns whether the seat is still theirs.
    pub(super) fn reconnect(&mut self, seat: Seat) -> bool {
        if self.presence[seat] == Presence::Gone {
            return false;
        }
        let was_missing = mem::take(&mut self.missing[seat]);
        match self.take_held() {
            Some(game) if was_missing => self.go_to(game),
            // The player who made the held move has reconnected, and is asked for it again.
            Some(_) => self.has_news = true,
            None => {}
        }
        match self.presence[seat] {
            Presence::Away => self.set_presence(seat, Presence::Here),
            _ => self.refund(seat),
        }
        self.time.hear(seat);
        true
    }

    pub(super) fn saved(&mut self, is_saved: bool) {
        self.unsaved = !is_saved;
        let has_break = self.format.is_fixed_length() && self.game.ending().is_none();
        self.state =
            if has_break { Readiness::Break(self.time.now + BREAK_TIME) } else { Readiness::Open };
    }

    fn take_held(&mut self) -> Option<Match> {
        let Readiness::Held(game) = self.state else { return None };
        self.state = Readiness::Open;
        Some(game)
    }

    /// Gives a player back the turn time that ran after their link had died.
    fn refund(&mut self, seat: Seat) {
        self.has_news |= self.is_on_the_clock(seat) && self.time.refund(seat);
    }

    /// A player who does not return forfeits only if the opponent is connected. If both stay away,
    /// the server's own network may be at fault, so the round does not count.
    fn set_presence(&mut self, seat: Seat, presence: Presence) {
        use Presence::{Gone, Here};

        self.presence[seat] = presence;
        self.has_news |= self.game.ending().is_none();
        let ending = match self.presence.0 {
            [Gone, Here] => Ending::Left(Seat::One),
            [Here, Gone] => Ending::Left(Seat::Two),
            [Gone, Gone] => Ending::Abandoned,
            _ => return,
        };
        match self.format.forfeits {
            Forfeits::NotForAbsence => self.call_off(ending),
            Forfeits::OnceBegun | Forfeits::Walkover => self.end(ending),
        }
    }

    /// Ends the match. Whoever caused that loses the open round, if it can count.
    fn end(&mut self, ending: Ending) {
        if self.is_anyone_missing() {
            self.call_off(ending);
        } else if self.game.ending().is_none() {
            let mut game = self.game;
            match self.format.forfeits {
                Forfeits::Walkover => game.walk_over(ending),
                Forfeits::OnceBegun | Forfeits::NotForAbsence => game.forfeit(ending),
            }
            self.go_to(game);
        }
    }

    /// Ends the match without counting the open round.
    fn call_off(&mut self, ending: Ending) {
        if self.game.ending().is_none() {
            let mut game = self.game;
            game.end(ending);
            self.go_to(game);
        }
    }

    fn go_to(&mut self, mut game: Match) {
        if self.format.rounds == Some(game.score().rounds()) {
            game.end(Ending::Completed);
        }
        if !self.is_saving() {
            self.state = Readiness::Open;
        }
        match game.phase() {
            Phase::Over(_) => self.time.end_match(),
            // The second answer to a rematch is on the same clock as the first.
            Phase::Asking { ready: Some(_) } => {}
            _ => self.time.start_turn(),
        }
        if game.round() != self.game.round() {
            self.time.start_round();
        }
        if game.score() != self.game.score() {
            self.save = Some(Save::Awaited);
            self.state = Readiness::Saving(self.time.now + SAVE_TIME);
        } else if game.ending().is_some() {
            self.request_save();
        }
        self.game = game;
        self.has_news = true;
    }
}

/// What the referee is asked.
impl Referee {
    pub(super) const fn game(&self) -> Match {
        self.game
    }

    pub(super) const fn presence(&self) -> BySeat<Presence> {
        self.presence
    }

    pub(super) fn view(&self) -> View {
        let is_on = self.game.ending().is_none();
        let asks_nothing = self.format.is_fixed_length() && self.game.result().is_some();
        View {
            game: self.game,
            clock_ms: if is_on && !asks_nothing { self.time.turn_ms() } else { None },
            grace_ms: self.time.grace_ms(),
            away: BySeat::from_fn(|seat| is_on && self.presence[seat] != Presence::Here),
            unsaved: self.unsaved,
            held: matches!(self.state, Readiness::Held(_)),
        }
    }

    /// Whether a view is due to everyone, now or as soon as the result is saved.
    pub(super) const fn has_news(&self) -> bool {
        self.has_news
    }

    /// Whether to send everyone the view now. After the view that ends the match, there is no more news.
    pub(super) fn take_news(&mut self) -> bool {
        !self.is_saving() && mem::take(&mut self.has_news)
    }

    pub(super) const fn take_save(&mut self) -> Option<Save> {
        self.save.take()
    }

    pub(super) const fn is_saving(&self) -> bool {
        matches!(self.state, Readiness::Saving(_))
    }

    /// Whether this player has gone for good, and has nothing more to be told.
    pub(super) fn has_departed(&self, seat: Seat) -> bool {
        self.presence[seat] == Presence::Gone && !self.has_news
    }

    /// Whether the task can end. It keeps the result until both players have gone, unless it hands
    /// them back.
    pub(super) fn is_done(&self) -> bool {
        (self.hands_back() && self.game.ending().is_some())
            || self.presence == BySeat([Presence::Gone; 2])
    }

    /// Whether the players' connections go back to whoever started the match, instead of closing.
    pub(super) const fn hands_back(&self) -> bool {
        self.format.is_fixed_length()
    }

    pub(super) fn deadline(&self) -> Option<Instant> {
        let running = Seat::ALL.into_iter().filter(|&seat| self.grace_runs()[seat]);
        let end_of_wait = match self.state {
            Readiness::Saving(until) | Readiness::Break(until) => Some(until),
            Readiness::Open | Readiness::Held(_) => None,
        };
        running.map(|seat| self.time.end_of_grace(seat)).chain(end_of_wait).min()
    }

    fn clock_runs(&self) -> bool {
        !self.is_saving() && self.view().clock_runs()
    }

    fn is_on_the_clock(&self, seat: Seat) -> bool {
        self.game.awaits(seat) && self.clock_runs()
    }

    /// Whose grace is running down. After the match ends, it runs for connected players too: their
    /// seat is kept until they confirm the last view, which may have been sent into a dead link.
    fn grace_runs(&self) -> BySeat<bool> {
        BySeat(self.presence.0.map(|presence| match presence {
            Presence::Here => self.game.ending().is_some(),
            Presence::Away => true,
            Presence::Gone => false,
        }))
    }

    fn is_anyone_missing(&self) -> bool {
        self.missing.0.contains(&true)
    }
}
