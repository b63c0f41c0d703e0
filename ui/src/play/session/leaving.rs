//! Leaving a match: what it would cost, and the lines that close it.

use std::time::Duration;

use tictactoe_protocol::{
    rules::Ending,
    wire::{ClientMessage, Rejection},
};
use tokio::time::Instant;

use super::Session;
use crate::{
    error::Error,
    play::{Mode, Players, final_lines},
};

/// How long a player who leaves waits for the final score.
const LEAVE_TIME: Duration = Duration::from_secs(2);

impl Session {
    /// Starts to leave, and returns the message that says so. The session then waits briefly for
    /// the final score, unless this is called again.
    pub(crate) fn leave(&mut self, now: Instant) -> ClientMessage {
        let no_answer_is_due =
            self.view.is_none() || self.mode == Mode::Watch || self.clocks.link.is_some();
        self.finished |= no_answer_is_due || self.is_leaving();
        self.leave_by = Some(now + LEAVE_TIME);
        ClientMessage::Leave
    }

    pub(crate) const fn is_leaving(&self) -> bool {
        self.leave_by.is_some()
    }

    /// Whether "no" still answers the question that a crash skipped.
    pub(crate) const fn may_decline(&self) -> bool {
        self.is_unasked
    }

    /// Whether leaving now would lose a round.
    pub(crate) fn would_forfeit(&self) -> bool {
        let Some(you) = self.players().and_then(Players::you) else {
            return false;
        };
        // A server does not count a round that is left while the opponent is away.
        let is_excused = self.clocks.away[you.other()].is_some();
        !self.finished && !is_excused && self.has_round_at_stake()
    }

    /// How the final lines may differ from what the server keeps.
    pub(crate) fn caveats(&self) -> Vec<&'static str> {
        let was_cut_off = matches!(
            (&self.error, self.clocks.link),
            (None | Some(Error::Lost), _) | (Some(Error::Rejected(Rejection::SeatGone)), Some(_))
        );
        let mut caveats = Vec::new();
        if was_cut_off && self.has_round_at_stake() {
            caveats.push("The server was out of reach, and may count the open round as a loss.");
        }
        if self.view.is_some_and(|view| view.unsaved) {
            caveats.push("The server had trouble writing, and may lose results of this match.");
        }
        caveats
    }

    /// Whether an online round has gone far enough to be lost by leaving. A move that is on its way
    /// counts, because the server will have it before the goodbye.
    fn has_round_at_stake(&self) -> bool {
        let (Mode::Online, Some(mut game), Some(you)) =
            (self.mode, self.game().copied(), self.players().and_then(Players::you))
        else {
            return false;
        };
        if let (true, Some(square)) = (self.answered, self.last_move) {
            let _ = game.play(you, square);
        }
        let before = game.score();
        game.forfeit(Ending::Left(you));
        game.score() != before
    }

    /// The closing lines, with the last score known. There are none if no match began, or for a
    /// watcher who goes before its end.
    pub(crate) fn final_lines(&self) -> Option<[String; 3]> {
        let game =
            self.game().filter(|game| self.mode != Mode::Watch || game.ending().is_some())?;
        Some(final_lines(self.players()?, game.score()))
    }
}
