mod events;
mod leaving;

use tictactoe_protocol::{
    rules::{Board, Match, Refusal, Seat, Square},
    tls::Fingerprint,
    wire::{ClientMessage, Phrase, ServerMessage, Status, View},
};
use tokio::time::Instant;

use super::{Answer, Clocks, Mode, Notice, Players, Question, history::History};
use crate::{error::Error, play::Hint};

/// News from whoever runs the match.
#[derive(Debug)]
pub(crate) enum Event {
    Connected(Fingerprint),
    Message(ServerMessage),
    /// The link is being restored. The next message shows that it has been.
    LinkLost,
    Failed(Error),
}

/// One client's part in one match, from asking for it to its end.
#[derive(Debug, Default)]
pub(crate) struct Session {
    mode: Mode,
    server_key: Option<Fingerprint>,
    /// What the server last said of itself while the player waited.
    status: Option<Status>,
    players: Option<Players>,
    view: Option<View>,
    clocks: Clocks,
    /// Warnings up to this moment have been given.
    warned: Option<Instant>,
    /// Whether the answer to the current question is on its way.
    answered: bool,
    /// That answer, if it is a move.
    last_move: Option<Square>,
    /// Whether a crash began this round unasked, and the player has yet to move in it.
    is_unasked: bool,
    /// The last round in which the player took a hint or a move back.
    helped_round: Option<u32>,
    history: History,
    leave_by: Option<Instant>,
    finished: bool,
    error: Option<Error>,
}

impl Session {
    pub(crate) fn new(mode: Mode) -> Self {
        Self { mode, ..Self::default() }
    }

    /// Checks an answer against the rules, and returns the message that carries it.
    pub(crate) fn answer(&mut self, answer: Answer) -> Result<ClientMessage, Refusal> {
        let (Some(game), None) = (self.game(), self.clocks.link) else {
            return Err(Refusal::NotAsked);
        };
        let refusal =
            if game.to_move().is_some() { Refusal::NotYourTurn } else { Refusal::NotAsked };
        let message =
            self.question().and_then(|question| question.message(answer)).ok_or(refusal)?;
        self.last_move = match answer {
            Answer::Square(square) => game.board().play(square).map(|_| Some(square))?,
            Answer::PlayAgain => None,
        };
        (self.answered, self.is_unasked) = (true, false);
        Ok(message)
    }

    /// The message that carries a phrase, or why there is none.
    pub(crate) fn say(&self, phrase: Phrase) -> Result<ClientMessage, Notice> {
        if self.clocks.link.is_some() {
            return Err(Notice::Reconnecting);
        }
        Ok(ClientMessage::Say(phrase))
    }

    /// Whether `notice` is worth the bell: an opponent has come, dropped or left.
    pub(crate) fn rings_for(&self, notice: Notice) -> bool {
        let opponent = self.players().and_then(Players::you).map(Seat::other);
        self.mode == Mode::Online
            && match notice {
                Notice::Seated => true,
                Notice::Away(seat) | Notice::Left(seat) => Some(seat) == opponent,
                _ => false,
            }
    }

    pub(crate) const fn status(&self) -> Option<Status> {
        self.status
    }

    /// When [`tick`](Self::tick) next has something to do.
    pub(crate) fn deadline(&self) -> Option<Instant> {
        self.leave_by.or_else(|| self.warnings().map(|(at, _)| at).min())
    }

    pub(crate) fn tick(&mut self, now: Instant) -> Vec<Notice> {
        self.finished |= self.leave_by.is_some_and(|deadline| now >= deadline);
        let due = self.warnings().filter(|&(at, _)| at <= now).map(|(_, notice)| notice).collect();
        self.warned = Some(now);
        due
    }

    fn warnings(&self) -> impl Iterator<Item = (Instant, Notice)> {
        let all = self.clocks.warnings(self.view.as_ref().zip(self.players()));
        all.into_iter().filter(|&(at, _)| Some(at) > self.warned && !self.is_leaving())
    }

    /// The question that is open to an answer now.
    pub(crate) fn question(&self) -> Option<Question> {
        let is_closed =
            self.finished || self.is_leaving() || self.answered || self.clocks.link.is_some();
        if is_closed { None } else { self.asking() }
    }

    fn asking(&self) -> Option<Question> {
        Question::of(self.game()?, self.players()?)
    }

    /// Advice on the open question. There is none online, where it would be cheating.
    pub(crate) fn hint(&mut self) -> Option<Hint> {
        let game = *self.game().filter(|_| self.question().is_some() && self.mode.is_offline())?;
        let hint = Hint::on(game.board())?;
        self.helped_round = Some(game.round());
        Some(hint)
    }

    /// The board as it was before the player's last move in the open round. The question is closed
    /// until the match has gone back to it.
    pub(crate) fn undo(&mut self) -> Option<Board> {
        let game =
            *self.game().filter(|_| matches!(self.question(), Some(Question::Square { .. })))?;
        let mut moves = game.board().moves().to_vec();
        moves.truncate(moves.len().checked_sub(if self.mode == Mode::Computer { 2 } else { 1 })?);
        let board = moves.try_into().ok()?;
        (self.helped_round, self.answered) = (Some(game.round()), true);
        Some(board)
    }

    /// Whether the current round has had a hint or an undo.
    pub(crate) fn was_helped(&self) -> bool {
        self.game().is_some_and(|game| self.helped_round == Some(game.round()))
    }

    /// For adding what the record knows of them.
    pub(crate) const fn players_mut(&mut self) -> Option<&mut Players> {
        self.players.as_mut()
    }

    pub(crate) const fn history(&self) -> &History {
        &self.history
    }

    /// Whether an offline match is about to ask something. Keys typed ahead should wait for that.
    pub(crate) fn is_settling(&self) -> bool {
        self.mode.is_offline() && !self.finished && self.question().is_none()
    }

    pub(crate) const fn mode(&self) -> Mode {
        self.mode
    }

    pub(crate) const fn server_key(&self) -> Option<Fingerprint> {
        self.server_key
    }

    pub(crate) const fn players(&self) -> Option<&Players> {
        self.players.as_ref()
    }

    pub(crate) fn game(&self) -> Option<&Match> {
        self.view.as_ref().map(|view| &view.game)
    }

    pub(crate) const fn clocks(&self) -> &Clocks {
        &self.clocks
    }

    pub(crate) const fn is_finished(&self) -> bool {
        self.finished
    }

    /// Why the session finished early, if it did.
    pub(crate) const fn take_error(&mut self) -> Option<Error> {
        self.error.take()
    }
}
