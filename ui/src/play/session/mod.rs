//! One client's part in one match, from asking for the match to its end.

mod events;
mod leaving;
mod match_state;

use tictactoe_protocol::{
    rules::{Board, Match, Refusal, Seat, Square},
    tls::Fingerprint,
    wire::{ClientMessage, ServerMessage, Status},
};
use tokio::time::Instant;

use super::{Clocks, Mode, Notice, Players};
use crate::{error::Error, solver::Hint};
use match_state::MatchState;
pub(crate) use match_state::{Answer, Question};

/// News from whoever runs the match.
#[derive(Debug)]
pub(crate) enum MatchEvent {
    Connected(Fingerprint),
    Message(ServerMessage),
    /// The link is being restored. The next message shows that the link is back.
    LinkLost,
    Failed(Error),
}

/// Who decides how long a match lasts.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum MatchLength {
    /// The players, who are asked after each round whether to play again.
    Open,
    /// The server, which starts each round. Whoever leaves early loses a round, even one with no move.
    Fixed,
}

#[derive(Debug)]
pub(crate) struct Session {
    pub(crate) mode: Mode,
    pub(crate) length: MatchLength,
    pub(crate) server_key: Option<Fingerprint>,
    state: SessionState,
    participation: Participation,
    pub(crate) clocks: Clocks,
}

#[derive(Debug)]
enum SessionState {
    /// There is no opponent yet. The status is what the server last said of itself.
    Waiting(Option<Status>),
    /// The players are known, and the first view is on its way.
    Seated(Box<Players>),
    Playing(Box<MatchState>),
}

/// Whether this client still takes part. Its match can be at any stage.
#[derive(Debug)]
enum Participation {
    Present,
    /// The player has left, and waits until then for the final score.
    Leaving(Instant),
    /// The session is over, with the error that ended it early, if there was one.
    Finished(Option<Error>),
}

impl Session {
    pub(crate) fn new(mode: Mode) -> Self {
        Self {
            mode,
            length: MatchLength::Open,
            server_key: None,
            state: SessionState::Waiting(None),
            participation: Participation::Present,
            clocks: Clocks::default(),
        }
    }

    /// The question that is open to an answer now.
    pub(crate) fn question(&self) -> Option<Question> {
        if !self.is_present() || self.clocks.is_reconnecting() {
            return None;
        }
        let question = self.match_state()?.open_question()?;
        let is_skipped =
            self.length == MatchLength::Fixed && matches!(question, Question::PlayAgain { .. });
        (!is_skipped).then_some(question)
    }

    /// Checks an answer against the rules, and returns the message that carries it.
    pub(crate) fn answer(&mut self, answer: Answer) -> Result<ClientMessage, Refusal> {
        let message = self.question().and_then(|question| question.message(answer));
        let SessionState::Playing(state) = &mut self.state else { return Err(Refusal::NotAsked) };
        let Some(message) = message else {
            let is_someones_turn =
                state.game().to_move().is_some() && !self.clocks.is_reconnecting();
            return Err(if is_someones_turn { Refusal::NotYourTurn } else { Refusal::NotAsked });
        };
        state.send(answer)?;
        Ok(message)
    }

    /// The player's move, from when it is sent until the server shows it, refuses it or is lost.
    pub(crate) fn sent_move(&self) -> Option<Square> {
        self.match_state()?
            .sent_move()
            .filter(|_| self.is_present() && !self.clocks.is_reconnecting())
    }

    /// Advice on the open question. There is none online, where advice would be cheating.
    pub(crate) fn hint(&mut self) -> Option<Hint> {
        if !self.mode.is_offline() || self.question().is_none() {
            return None;
        }
        self.match_state_mut()?.hint()
    }

    /// The board as it was before the player's last move in the open round. The question is closed
    /// until the match has gone back to that board.
    pub(crate) fn undo(&mut self) -> Option<Board> {
        let Question::Square { .. } = self.question()? else { return None };
        let moves = if self.mode == Mode::Computer { 2 } else { 1 };
        self.match_state_mut()?.take_back(moves)
    }

    /// When [`tick`](Self::tick) next has something to do.
    pub(crate) fn deadline(&self) -> Option<Instant> {
        match self.participation {
            Participation::Present => self.clocks.warn_at,
            Participation::Leaving(deadline) => Some(deadline),
            Participation::Finished(_) => None,
        }
    }

    /// Returns the warning of a low clock, if that has fallen due.
    pub(crate) fn tick(&mut self, now: Instant) -> Vec<Notice> {
        if matches!(self.participation, Participation::Leaving(deadline) if now >= deadline) {
            self.participation = Participation::Finished(None);
        }
        let is_due = self.is_present() && self.clocks.warn_at.take_if(|at| *at <= now).is_some();
        Vec::from_iter(is_due.then(|| Notice::TimeLeft(self.clocks.low_mark())))
    }

    /// Whether `notice` is worth the bell: an opponent has come, dropped or left.
    pub(crate) fn rings_for(&self, notice: Notice) -> bool {
        let is_about_opponent = match notice {
            Notice::Seated => true,
            Notice::Away(seat) | Notice::Left(seat) => self.you() == Some(seat.other()),
            _ => false,
        };
        self.mode == Mode::Online && is_about_opponent
    }

    /// Whether an offline match is about to ask something. Keys typed ahead should wait for that.
    pub(crate) fn is_settling(&self) -> bool {
        self.mode.is_offline() && !self.is_finished() && self.question().is_none()
    }

    /// Whether the current round has had a hint or an undo.
    pub(crate) fn was_helped(&self) -> bool {
        self.match_state().is_some_and(|state| state.helped_round == Some(state.game().round()))
    }

    /// The winners of the last `count` rounds, oldest first. A draw has no winner.
    pub(crate) fn last_winners(&self, count: usize) -> &[Option<Seat>] {
        let winners = self.match_state().map_or(&[][..], |state| &state.winners);
        &winners[winners.len().saturating_sub(count)..]
    }

    /// What the server has said of itself, while the player waits.
    pub(crate) const fn status(&self) -> Option<Status> {
        match self.state {
            SessionState::Waiting(status) => status,
            SessionState::Seated(_) | SessionState::Playing(_) => None,
        }
    }

    pub(crate) fn players(&self) -> Option<&Players> {
        match &self.state {
            SessionState::Waiting(_) => None,
            SessionState::Seated(players) => Some(players),
            SessionState::Playing(state) => Some(&state.players),
        }
    }

    /// The players, for adding what the record knows of them.
    pub(crate) fn players_mut(&mut self) -> Option<&mut Players> {
        match &mut self.state {
            SessionState::Waiting(_) => None,
            SessionState::Seated(players) => Some(players),
            SessionState::Playing(state) => Some(&mut state.players),
        }
    }

    pub(crate) fn game(&self) -> Option<&Match> {
        self.match_state().map(MatchState::game)
    }

    fn you(&self) -> Option<Seat> {
        self.players()?.you()
    }

    fn match_state(&self) -> Option<&MatchState> {
        let SessionState::Playing(state) = &self.state else { return None };
        Some(state)
    }

    fn match_state_mut(&mut self) -> Option<&mut MatchState> {
        let SessionState::Playing(state) = &mut self.state else { return None };
        Some(state)
    }

    const fn is_present(&self) -> bool {
        matches!(self.participation, Participation::Present)
    }

    pub(crate) const fn is_leaving(&self) -> bool {
        matches!(self.participation, Participation::Leaving(_))
    }

    pub(crate) const fn is_finished(&self) -> bool {
        matches!(self.participation, Participation::Finished(_))
    }

    pub(crate) const fn take_error(&mut self) -> Option<Error> {
        let Participation::Finished(error) = &mut self.participation else { return None };
        error.take()
    }
}
