use std::time::Duration;

use tictactoe_protocol::{
    rules::{Ending, Match, Phase, Refusal, Seat, Square},
    wire::{ClientMessage, ServerMessage, View, WireError},
};
use tokio::time::Instant;

use super::{Mode, Notice, Players, final_lines, story};
use crate::{failure::Failure, solver::Hint};

/// How long a player who leaves waits for the final score.
const LEAVE_TIME: Duration = Duration::from_secs(2);

/// News from whoever runs the match.
#[derive(Debug)]
pub(crate) enum Event {
    Message(ServerMessage),
    Failed(Failure),
}

/// What the player is being asked. Two questions are equal only if they are the same asking.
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

/// One client's part in one match, from asking for it to its end.
#[derive(Debug, Default)]
pub(crate) struct Session {
    mode: Mode,
    players: Option<Players>,
    view: Option<View>,
    /// Whether the answer to the current question is on its way.
    answered: bool,
    leave_by: Option<Instant>,
    finished: bool,
    failure: Option<Failure>,
}

impl Session {
    pub(crate) fn new(mode: Mode) -> Self {
        Self { mode, ..Self::default() }
    }

    pub(crate) fn handle(&mut self, event: Event) -> Vec<Notice> {
        match event {
            _ if self.finished => vec![],
            Event::Message(message) => self.hear(message),
            Event::Failed(failure) => self.fail(failure),
        }
    }

    fn hear(&mut self, message: ServerMessage) -> Vec<Notice> {
        match (message, &self.players) {
            (ServerMessage::Waiting, None) => vec![Notice::Waiting],
            (ServerMessage::Seated(info), None) => {
                self.players = Some(Players::new(&info, self.mode));
                if self.mode.is_offline() { vec![] } else { vec![Notice::Seated] }
            }
            (ServerMessage::View(view), Some(players)) => {
                let notices = story::tell(self.game(), &view.game, players);
                self.finished = view.game.ending().is_some();
                if self.asking() != Self::asking_in(&view.game, players) {
                    self.answered = false;
                }
                self.view = Some(view);
                notices
            }
            (ServerMessage::Refused(refusal), Some(_)) => {
                self.answered = false;
                vec![Notice::Refused(refusal)]
            }
            (ServerMessage::Rejected(reason), _) => self.fail(Failure::Rejected(reason)),
            _ => self.fail(Failure::BadServer(WireError::OutOfPlace)),
        }
    }

    fn fail(&mut self, failure: Failure) -> Vec<Notice> {
        self.finished = true;
        // Whoever was leaving anyway has lost nothing.
        self.failure = self.leave_by.is_none().then_some(failure);
        vec![]
    }

    /// Checks an answer against the rules, and returns the message that carries it.
    pub(crate) fn answer(&mut self, answer: Answer) -> Result<ClientMessage, Refusal> {
        let question = self.question();
        let game = self.game().ok_or(Refusal::NotAsked)?;
        let message = match (question, answer) {
            (Some(Question::Square { round, number, .. }), Answer::Square(square)) => {
                game.board().play(square)?;
                ClientMessage::Move { round, number, square }
            }
            (Some(Question::PlayAgain { round }), Answer::PlayAgain) => {
                ClientMessage::Rematch { round }
            }
            (_, Answer::Square(_)) if game.to_move().is_some() => return Err(Refusal::NotYourTurn),
            _ => return Err(Refusal::NotAsked),
        };
        self.answered = true;
        Ok(message)
    }

    /// Starts to leave, and returns the message that says so. A second call stops waiting.
    pub(crate) fn leave(&mut self, now: Instant) -> ClientMessage {
        self.finished |= self.view.is_none() || self.leave_by.is_some();
        self.leave_by = Some(now + LEAVE_TIME);
        ClientMessage::Leave
    }

    /// When [`tick`](Self::tick) next has something to do.
    pub(crate) fn deadline(&self) -> Option<Instant> {
        self.leave_by.filter(|_| !self.finished)
    }

    pub(crate) fn tick(&mut self, now: Instant) -> Vec<Notice> {
        self.finished |= self.leave_by.is_some_and(|deadline| now >= deadline);
        vec![]
    }

    /// The question that is open to an answer now.
    pub(crate) fn question(&self) -> Option<Question> {
        self.asking().filter(|_| !self.finished && self.leave_by.is_none() && !self.answered)
    }

    fn asking(&self) -> Option<Question> {
        Self::asking_in(self.game()?, self.players()?)
    }

    fn asking_in(game: &Match, players: &Players) -> Option<Question> {
        let seat = Seat::ALL.into_iter().find(|&seat| players.here[seat] && game.awaits(seat))?;
        let round = game.round();
        Some(match game.phase() {
            Phase::Playing => Question::Square { seat, round, number: game.board().move_number() },
            _ => Question::PlayAgain { round },
        })
    }

    /// Advice on the open question. There is none online, where it would be cheating.
    pub(crate) fn hint(&self) -> Option<Hint> {
        self.question().filter(|_| self.mode.is_offline())?;
        Hint::on(self.game()?.board())
    }

    /// Whether leaving now would lose a round.
    pub(crate) fn would_forfeit(&self) -> bool {
        let playing = self.game().zip(self.players().and_then(Players::you));
        playing.filter(|_| !self.mode.is_offline() && !self.finished).is_some_and(|(game, you)| {
            let mut left = *game;
            left.forfeit(Ending::Left(you));
            left.score() != game.score()
        })
    }

    /// Whether an offline match is about to answer. Keys typed ahead should wait for that.
    pub(crate) const fn is_settling(&self) -> bool {
        self.mode.is_offline() && !self.finished && (self.answered || self.view.is_none())
    }

    pub(crate) const fn mode(&self) -> Mode {
        self.mode
    }

    pub(crate) const fn players(&self) -> Option<&Players> {
        self.players.as_ref()
    }

    pub(crate) fn game(&self) -> Option<&Match> {
        self.view.as_ref().map(|view| &view.game)
    }

    pub(crate) const fn is_leaving(&self) -> bool {
        self.leave_by.is_some()
    }

    pub(crate) const fn is_finished(&self) -> bool {
        self.finished
    }

    /// Why the session finished early, if it did.
    pub(crate) const fn take_failure(&mut self) -> Option<Failure> {
        self.failure.take()
    }

    /// The closing lines, with the last score known. There are none if no match began.
    pub(crate) fn final_lines(&self) -> Option<[String; 3]> {
        Some(final_lines(self.players()?, self.game()?.score()))
    }
}
