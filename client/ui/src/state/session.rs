use std::time::Duration;

use tictactoe_protocol::{
    rules::{Board, Ending, Match, Refusal, Seat, Square},
    tls::Fingerprint,
    wire::{ClientMessage, Phrase, Rejection, ServerMessage, Status, View, WireError},
};
use tokio::time::Instant;

use super::{
    Answer, Clocks, Mode, Notice, Players, Question, changes, final_lines, history::History,
};
use crate::{error::Error, solver::Hint};

/// How long a player who leaves waits for the final score.
const LEAVE_TIME: Duration = Duration::from_secs(2);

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

    pub(crate) fn handle(&mut self, event: Event, now: Instant) -> Vec<Notice> {
        match event {
            _ if self.finished => vec![],
            Event::Connected(key) => {
                self.server_key = Some(key);
                vec![Notice::Connected(key)]
            }
            Event::Message(message) => self.hear(message, now).unwrap_or_else(|why| self.fail(why)),
            Event::LinkLost if self.is_leaving() => self.fail(Error::Lost),
            Event::LinkLost if self.clocks.link.is_some() => vec![],
            Event::LinkLost => {
                let own = self.view.zip(self.players().and_then(Players::you));
                self.clocks.lose_link(own.map(|(view, you)| view.grace_ms[you]), now);
                let left = self.clocks.link.map(|left| Notice::TimeToReturn(left.seconds(now)));
                [Notice::Reconnecting].into_iter().chain(left).collect()
            }
            Event::Failed(error) => self.fail(error),
        }
    }

    fn hear(&mut self, message: ServerMessage, now: Instant) -> Result<Vec<Notice>, Error> {
        let is_resuming = self.clocks.link.is_some();
        Ok(match (message, self.players.is_some()) {
            (ServerMessage::Waiting(terms), false) => {
                self.clocks = Clocks { terms, ..Clocks::default() };
                if is_resuming {
                    vec![Notice::Reconnected, Notice::Waiting]
                } else {
                    vec![Notice::Waiting]
                }
            }
            (ServerMessage::Seated(info), seated) if is_resuming || !seated => {
                self.clocks.terms = info.terms;
                self.players = Some(Players::new(&info, self.mode));
                vec![]
            }
            (ServerMessage::Status(status), false) => {
                // Only the first count is said. The screen shows the later ones.
                let is_first = self.status.replace(status).is_none();
                if is_first && !status.is_host {
                    vec![Notice::Headcount(status.players)]
                } else {
                    vec![]
                }
            }
            (ServerMessage::Opponent(key), true) => {
                if let Some(players) = &mut self.players {
                    players.opponent_key = Some(key);
                }
                vec![]
            }
            (ServerMessage::Said(seat, phrase), true) => vec![Notice::Said(seat, phrase)],
            (ServerMessage::Unheard(why), true) => vec![Notice::Unheard(why)],
            (ServerMessage::View(view), true) => self.see(view, now)?,
            (ServerMessage::Refused(refusal), true) => {
                // A refused answer reopens the question, unless the question itself has lapsed.
                if refusal != Refusal::NotAsked {
                    self.answered = false;
                }
                vec![Notice::Refused(refusal)]
            }
            (ServerMessage::Rejected(reason), _) => return Err(Error::Rejected(reason)),
            _ => return Err(Error::BadServer(WireError::OutOfPlace)),
        })
    }

    fn see(&mut self, view: View, now: Instant) -> Result<Vec<Notice>, Error> {
        let out_of_place = || Error::BadServer(WireError::OutOfPlace);
        let players = self.players.as_ref().ok_or_else(out_of_place)?;
        let resumed = self.clocks.link.take().is_some();
        if self.mode.is_offline()
            && let Some(notices) =
                self.game().and_then(|before| changes::taken_back(before, &view.game))
        {
            (self.view, self.answered) = (Some(view), false);
            return Ok(notices);
        }
        // Otherwise a match can only go backwards across a lost connection, if the server crashed meanwhile.
        if !resumed && self.game().is_some_and(|before| !changes::follows(before, &view.game)) {
            return Err(out_of_place());
        }
        let mut notices = Vec::from_iter(resumed.then_some(Notice::Reconnected));
        if self.view.is_none() && !self.mode.is_offline() {
            notices.push(Notice::Seated);
            // Someone who takes a seat back needs the score, which otherwise comes only with a result.
            if self.mode == Mode::Online && view.game.round() > 1 && view.game.result().is_none() {
                notices.push(Notice::Score(view.game.score()));
            }
            notices.extend(players.all_time(view.game.score()).map(Notice::AllTime));
            let seconds = self.clocks.terms.turn_seconds;
            notices.extend((seconds > 0).then_some(Notice::TurnTime(seconds)));
        }
        notices.extend(changes::between(self.view.as_ref(), &view, players));
        let has_agreed = self.game().is_none_or(|before| {
            before.result().is_some() && (self.answered || self.asking().is_none())
        });
        let is_later_round = self.game().is_some_and(|before| before.round() < view.game.round());
        if self.mode == Mode::Online && resumed && is_later_round && !has_agreed {
            self.is_unasked = view.game.ending().is_none();
            notices.extend(self.is_unasked.then_some(Notice::RoundUnasked));
        }
        // An answer that was lost on the way is not sent again: the question is asked again.
        let question = Question::of(&view.game, players);
        let is_same_question = question.is_some() && question == self.asking();
        let is_unheard = self.answered && is_same_question;
        self.answered = is_unheard && !resumed;
        self.finished = view.game.ending().is_some();
        self.clocks.show(&view, now);
        if resumed && !self.finished {
            notices.push(Notice::Position(view.game.board()));
            notices.extend(is_unheard.then_some(Notice::AnswerLost));
            let left = self.clocks.turn.map(|turn| turn.seconds(now));
            let is_low = |&left: &u32| question.is_some() && left <= self.clocks.low_mark();
            notices.extend(left.filter(is_low).map(Notice::TimeLeft));
        }
        self.history.see(view.game.score());
        self.view = Some(view);
        Ok(notices)
    }

    fn fail(&mut self, error: Error) -> Vec<Notice> {
        self.finished = true;
        // For a player who was leaving anyway, this is a normal end.
        if !self.is_leaving() {
            self.error = Some(error);
        }
        vec![]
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
        match self.players() {
            _ if self.clocks.link.is_some() => Err(Notice::Reconnecting),
            Some(Players { opponent_key: Some(_), .. }) => Ok(ClientMessage::Say(phrase)),
            _ => Err(Notice::NoPhrases),
        }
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

    /// Starts to leave, and returns the message that says so. The session then waits briefly for
    /// the final score, unless this is called again.
    pub(crate) fn leave(&mut self, now: Instant) -> ClientMessage {
        let no_answer_is_due =
            self.view.is_none() || self.mode == Mode::Watch || self.clocks.link.is_some();
        self.finished |= no_answer_is_due || self.is_leaving();
        self.leave_by = Some(now + LEAVE_TIME);
        ClientMessage::Leave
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

    /// Whether "no" still answers the question that a crash skipped.
    pub(crate) const fn may_decline(&self) -> bool {
        self.is_unasked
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

    /// Whether leaving now would lose a round.
    pub(crate) fn would_forfeit(&self) -> bool {
        let Some((players, you)) = self.players().zip(self.players().and_then(Players::you)) else {
            return false;
        };
        // A server of version 2 does not count a round that is left while the opponent is away.
        let is_excused = self.clocks.away[you.other()].is_some() && players.opponent_key.is_some();
        !self.finished && !is_excused && self.has_round_at_stake()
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

    pub(crate) const fn is_leaving(&self) -> bool {
        self.leave_by.is_some()
    }

    pub(crate) const fn is_finished(&self) -> bool {
        self.finished
    }

    /// Why the session finished early, if it did.
    pub(crate) const fn take_error(&mut self) -> Option<Error> {
        self.error.take()
    }

    /// The closing lines, with the last score known. There are none if no match began, or for a
    /// watcher who goes before its end.
    pub(crate) fn final_lines(&self) -> Option<[String; 3]> {
        let game =
            self.game().filter(|game| self.mode != Mode::Watch || game.ending().is_some())?;
        Some(final_lines(self.players()?, game.score()))
    }
}
