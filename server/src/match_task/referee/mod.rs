//! The decisions of one match: the rules, plus who is there and what is saved. A plain value,
//! which is told what happened and when.

#[cfg(test)]
mod tests;
mod timekeeper;

use std::{mem, time::Duration};

use tictactoe_protocol::{
    rules::{BySeat, Ending, Match, Phase, Refusal, Seat},
    wire::{ClientMessage, Terms, View},
};
use tokio::time::Instant;

use crate::limits::SAVE_TIME;
use timekeeper::Timekeeper;

/// A tournament's match has this many rounds, so that each player opens once.
const TOURNAMENT_ROUNDS: u64 = 2;
/// How long a tournament's players see one round's result before the next round starts.
const BREAK_TIME: Duration = Duration::from_secs(2);

pub(super) struct Referee {
    game: Match,
    time: Timekeeper,
    presence: BySeat<Presence>,
    has_news: bool,
    write: Option<Write>,
    /// Set while a result is being saved. Until then it is not announced, and no move is taken.
    saving_until: Option<Instant>,
    unsaved: bool,
    /// Who has not been back since the server restarted or stalled. Until both have, no round is counted.
    missing: BySeat<bool>,
    /// The match after a move that would finish the round. It is held until no one is `missing`.
    held: Option<Match>,
    /// In a tournament nobody is asked whether to play again, and the next round starts after a break.
    is_tournament: bool,
    break_until: Option<Instant>,
    /// Whether a player who does not return loses the open round. At a host nobody does: the host's
    /// own client is never away, so nobody can tell whose link has failed.
    pub(super) absence_forfeits: bool,
}

/// The match must go to the store.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Write {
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
    pub(super) fn new(game: Match, terms: Terms, now: Instant) -> Self {
        Self {
            game,
            time: Timekeeper::new(terms, now),
            presence: BySeat([Presence::Here; 2]),
            has_news: false,
            write: None,
            saving_until: None,
            unsaved: false,
            missing: BySeat::default(),
            held: None,
            is_tournament: false,
            absence_forfeits: true,
            break_until: None,
        }
    }

    pub(super) fn of_tournament(game: Match, terms: Terms, now: Instant) -> Self {
        Self { is_tournament: true, ..Self::new(game, terms, now) }
    }

    /// A match from before a restart: both are away, with all their grace and a fresh clock.
    pub(super) fn restored(game: Match, terms: Terms, now: Instant) -> Self {
        Self {
            presence: BySeat([Presence::Away; 2]),
            missing: BySeat([true; 2]),
            ..Self::new(game, terms, now)
        }
    }

    /// Lets time pass. The caller does this before reporting any event.
    pub(super) fn advance(&mut self, now: Instant) {
        while let Some(deadline) = self.deadline().filter(|&deadline| deadline <= now) {
            self.time.charge(deadline, self.clock_runs(), self.grace_runs());
            if self.saving_until == Some(deadline) {
                self.saved(false);
            }
            if self.break_until == Some(deadline) {
                self.start_next_round();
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
        self.saving_until = self.saving_until.map(|_| now + SAVE_TIME);
        self.break_until = self.break_until.map(|_| now + BREAK_TIME);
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
        self.held = None;
        self.has_news = true;
        self.time.restart();
    }

    pub(super) fn hear(&mut self, seat: Seat, message: &ClientMessage) -> Result<(), Refusal> {
        self.time.hear(seat);
        // A turn only times out when its player is heard from, so a dead link is never taken for
        // slowness. The message that shows them to be there is then too late.
        if self.is_on_the_clock(seat) && self.time.is_turn_over() {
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
            ClientMessage::Rematch { round } if round == game.round() && !self.is_tournament => {
                game.rematch(seat)?
            }
            _ => return Err(Refusal::NotAsked),
        }
        if self.is_anyone_missing() && game.score() != self.game.score() {
            self.held = Some(game);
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

    /// The operator or the organiser has removed a player. The open round does not count.
    pub(super) fn remove(&mut self, seat: Seat) {
        self.presence[seat] = Presence::Gone;
        self.call_off(Ending::Left(seat));
    }

    /// The tournament has been stopped. The open round does not count.
    pub(super) fn complete(&mut self) {
        self.call_off(Ending::Completed);
    }

    /// The match must be stored again, though it has not changed.
    pub(super) fn request_write(&mut self) {
        self.write.get_or_insert(Write::Unawaited);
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
        match self.held.take() {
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

    /// Ends the saving phase.
    pub(super) fn saved(&mut self, is_saved: bool) {
        self.saving_until = None;
        self.unsaved = !is_saved;
        if self.is_tournament && self.game.ending().is_none() {
            self.break_until = Some(self.time.now + BREAK_TIME);
        }
    }

    fn start_next_round(&mut self) {
        let mut game = self.game;
        for seat in Seat::ALL {
            let _ = game.rematch(seat);
        }
        self.go_to(game);
    }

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
        if self.absence_forfeits { self.end(ending) } else { self.call_off(ending) }
    }

    /// Ends the match. Whoever caused that loses the open round, if it can count.
    fn end(&mut self, ending: Ending) {
        if self.is_anyone_missing() {
            self.call_off(ending);
        } else if self.game.ending().is_none() {
            let mut game = self.game;
            game.forfeit(ending);
            self.go_to(game);
        }
    }

    /// Ends the match without counting the open round.
    fn call_off(&mut self, ending: Ending) {
        if self.game.ending().is_none() {
            let mut game = self.game;
            game.end(ending);
            self.held = None;
            self.go_to(game);
        }
    }

    fn go_to(&mut self, mut game: Match) {
        if self.is_tournament && game.score().rounds() >= TOURNAMENT_ROUNDS {
            game.end(Ending::Completed);
        }
        self.break_until = None;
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
            self.write = Some(Write::Awaited);
            self.saving_until = Some(self.time.now + SAVE_TIME);
        } else if game.ending().is_some() {
            self.request_write();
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
        View {
            game: self.game,
            clock_ms: if is_on && self.break_until.is_none() { self.time.turn_ms() } else { None },
            grace_ms: self.time.grace_ms(),
            away: BySeat::from_fn(|seat| is_on && self.presence[seat] != Presence::Here),
            unsaved: self.unsaved,
            held: self.held.is_some(),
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

    pub(super) const fn take_write(&mut self) -> Option<Write> {
        self.write.take()
    }

    pub(super) const fn is_saving(&self) -> bool {
        self.saving_until.is_some()
    }

    /// Whether this player has gone for good, and has nothing more to be told.
    pub(super) fn has_departed(&self, seat: Seat) -> bool {
        self.presence[seat] == Presence::Gone && !self.has_news
    }

    /// Whether both players have gone for good, so that the task can end.
    pub(super) fn is_done(&self) -> bool {
        self.presence == BySeat([Presence::Gone; 2])
    }

    pub(super) fn deadline(&self) -> Option<Instant> {
        let running = Seat::ALL.into_iter().filter(|&seat| self.grace_runs()[seat]);
        running
            .map(|seat| self.time.end_of_grace(seat))
            .chain(self.saving_until)
            .chain(self.break_until)
            .min()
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
