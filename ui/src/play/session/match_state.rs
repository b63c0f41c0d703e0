//! A match that has begun: its latest view, and what the player has done about that view.

use tictactoe_protocol::{
    rules::{Board, Ending, Match, Phase, Refusal, Score, Seat, Square},
    wire::{ClientMessage, View},
};

use crate::{play::Players, solver::Hint};

/// How many rounds' winners are kept, which is more than any window shows.
const WINNERS_KEPT: usize = 64;

/// What the player is being asked. The round and move number tell one question from the next.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Question {
    Square { seat: Seat, round: u32, number: u8 },
    PlayAgain { round: u32 },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Answer {
    Square(Square),
    PlayAgain,
}

impl Question {
    /// What `game` wants from this keyboard.
    fn of(game: &Match, players: &Players) -> Option<Self> {
        let seat = Seat::ALL.into_iter().find(|&seat| players.here[seat] && game.awaits(seat))?;
        let round = game.round();
        Some(match game.phase() {
            Phase::Playing => Self::Square { seat, round, number: game.board().move_number() },
            _ => Self::PlayAgain { round },
        })
    }

    /// The message that carries `answer`, if that answers this question.
    pub(super) const fn message(self, answer: Answer) -> Option<ClientMessage> {
        match (self, answer) {
            (Self::Square { round, number, .. }, Answer::Square(square)) => {
                Some(ClientMessage::Move { round, number, square })
            }
            (Self::PlayAgain { round }, Answer::PlayAgain) => {
                Some(ClientMessage::Rematch { round })
            }
            _ => None,
        }
    }
}

#[derive(Debug)]
pub(super) struct MatchState {
    pub(super) players: Players,
    pub(super) view: View,
    reply: AnswerState,
    /// The last round in which the player took a hint or a move back.
    pub(super) helped_round: Option<u32>,
    /// Who won each of the latest rounds, oldest first. A draw has no winner.
    pub(super) winners: Vec<Option<Seat>>,
}

/// Where the player's answer to the view's question stands.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum AnswerState {
    Open,
    Sent(Answer),
    /// The question has lapsed, or a move is being taken back. The next view brings another.
    Closed,
}

impl MatchState {
    pub(super) fn new(players: Players, view: View) -> Self {
        let mut state =
            Self { players, view, reply: AnswerState::Open, helped_round: None, winners: vec![] };
        state.note_winner(Score::default(), view.game.score());
        state
    }

    pub(super) const fn game(&self) -> &Match {
        &self.view.game
    }

    /// What the view asks of this keyboard, whether or not that has been answered.
    pub(super) fn question(&self) -> Option<Question> {
        Question::of(self.game(), &self.players)
    }

    pub(super) fn open_question(&self) -> Option<Question> {
        self.question().filter(|_| self.reply == AnswerState::Open)
    }

    pub(super) fn send(&mut self, answer: Answer) -> Result<(), Refusal> {
        if let Answer::Square(square) = answer {
            self.game().board().play(square)?;
        }
        self.reply = AnswerState::Sent(answer);
        Ok(())
    }

    /// Treats an answer that is on its way as lost, so that the question is asked again.
    pub(super) const fn reopen(&mut self) {
        self.reply = AnswerState::Open;
    }

    /// Drops an answer that came too late for its question.
    pub(super) const fn lapse(&mut self) {
        if let AnswerState::Sent(_) = self.reply {
            self.reply = AnswerState::Closed;
        }
    }

    pub(super) const fn sent_move(&self) -> Option<Square> {
        let AnswerState::Sent(Answer::Square(square)) = self.reply else { return None };
        Some(square)
    }

    /// Whether `next` still asks the question to which an answer has been sent.
    pub(super) fn is_unheard_in(&self, next: &Match) -> bool {
        matches!(self.reply, AnswerState::Sent(_))
            && self.question().is_some()
            && self.question() == Question::of(next, &self.players)
    }

    /// Moves on to the next view. An answer stays on its way only while its question stands.
    pub(super) fn advance(&mut self, next: View) {
        if !self.is_unheard_in(&next.game) {
            self.reopen();
        }
        self.note_winner(self.game().score(), next.game.score());
        self.view = next;
    }

    /// Adds a round's winner. If the score has jumped, their order is unknown and the list starts again.
    fn note_winner(&mut self, before: Score, now: Score) {
        if now.rounds() == before.rounds() + 1 {
            self.winners.push(now.saturating_sub(before).leader());
            self.winners.drain(..self.winners.len().saturating_sub(WINNERS_KEPT));
        } else if now != before {
            self.winners.clear();
        }
    }

    pub(super) fn hint(&mut self) -> Option<Hint> {
        let hint = Hint::on(self.game().board())?;
        self.helped_round = Some(self.game().round());
        Some(hint)
    }

    /// The board as it was `count` moves ago, if the round has had that many.
    pub(super) fn take_back(&mut self, count: usize) -> Option<Board> {
        let mut moves = self.game().board().moves().to_vec();
        moves.truncate(moves.len().checked_sub(count)?);
        let board = moves.try_into().ok()?;
        self.helped_round = Some(self.game().round());
        self.reply = AnswerState::Closed;
        Some(board)
    }

    /// Whether the round has gone far enough for the player to lose it by leaving. A move that is on
    /// its way counts, because the server will have the move before the goodbye.
    pub(super) fn has_round_at_stake(&self) -> bool {
        let Some(you) = self.players.you() else { return false };
        let mut game = *self.game();
        if let Some(square) = self.sent_move() {
            let _ = game.play(you, square);
        }
        let before = game.score();
        game.forfeit(Ending::Left(you));
        game.score() != before
    }
}
