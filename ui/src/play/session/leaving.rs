//! Leaving a match: what that would cost, and the lines that close the match.

use std::time::Duration;

use tictactoe_protocol::{
    rules::Match,
    wire::{ClientMessage, Rejection},
};
use tokio::time::Instant;

use super::{MatchLength, Participation, Session, match_state::MatchState};
use crate::{
    error::Error,
    play::{Mode, final_lines},
};

/// How long a player who leaves waits for the final score.
const LEAVE_TIME: Duration = Duration::from_secs(2);
const OUT_OF_REACH: &str =
    "The server was out of reach. The open round may count as a loss, though never at a host.";

impl Session {
    /// Starts to leave, and returns the message that says so. The session then waits briefly for
    /// the final score, unless this is called again.
    pub(crate) fn leave(&mut self, now: Instant) -> ClientMessage {
        let is_score_due =
            self.game().is_some() && self.mode != Mode::Watch && !self.clocks.is_reconnecting();
        match self.participation {
            Participation::Present if is_score_due => {
                self.participation = Participation::Leaving(now + LEAVE_TIME)
            }
            Participation::Present | Participation::Leaving(_) => {
                self.participation = Participation::Finished(None)
            }
            Participation::Finished(_) => {}
        }
        ClientMessage::Leave
    }

    pub(crate) fn would_forfeit(&self) -> bool {
        // A server does not count a round that is left while the opponent is away.
        let is_excused = self.you().is_some_and(|you| self.clocks.away[you.other()].is_some());
        let is_at_stake = self.length == MatchLength::Fixed || self.has_round_at_stake();
        self.is_present() && !is_excused && is_at_stake
    }

    /// Whether an offline match is under way, with moves or a score that leaving would put an end to.
    pub(crate) fn has_offline_progress(&self) -> bool {
        let has_begun = |game: &Match| game.round() > 1 || !game.board().moves().is_empty();
        self.mode.is_offline() && self.is_present() && self.game().is_some_and(has_begun)
    }

    fn has_round_at_stake(&self) -> bool {
        self.mode == Mode::Online && self.match_state().is_some_and(MatchState::has_round_at_stake)
    }

    /// How the final lines may differ from what the server keeps.
    pub(crate) fn caveats(&self) -> Vec<&'static str> {
        let was_cut_off = match &self.participation {
            Participation::Finished(None | Some(Error::Lost)) => true,
            Participation::Finished(Some(Error::Rejected(Rejection::SeatGone))) => {
                self.clocks.is_reconnecting()
            }
            _ => false,
        };
        let mut caveats = Vec::new();
        if was_cut_off && self.length == MatchLength::Open && self.has_round_at_stake() {
            caveats.push(OUT_OF_REACH);
        }
        if self.match_state().is_some_and(|state| state.view.unsaved) {
            caveats.push("The server had trouble writing, and may lose results of this match.");
        }
        caveats
    }

    /// The closing lines, with the last score known. There are none if no match began, or for a
    /// watcher who goes before the match has ended.
    pub(crate) fn final_lines(&self) -> Option<[String; 3]> {
        let state = self.match_state()?;
        if self.mode == Mode::Watch && state.game().ending().is_none() {
            return None;
        }
        Some(final_lines(&state.players, state.game().score()))
    }
}
