//! The page of one game, from the lobby to the final score.

use std::time::Duration;

use termina::event::KeyCode::Char;
use tictactoe_protocol::rules::{Phase, RoundResult, Square};

use super::{
    form::Form,
    keys::{Action, Binding},
};
use crate::{
    error::Error,
    game::{Game, Launcher},
    invitation::Invitation,
    state::{Answer, Mode, Notice, Question},
};

/// Long enough to see one's own mark land before the computer's.
const COMPUTER_PAUSE: Duration = Duration::from_millis(350);
const CENTRE: Square = Square::ALL[4];

pub(super) struct Play {
    pub(super) game: Game,
    pub(super) launcher: Launcher,
    pub(super) invitation: Option<Invitation>,
    /// Where to return if the game fails.
    pub(super) form: Form,
    pub(super) cursor: Square,
    /// What has happened since the last move.
    pub(super) news: Vec<Notice>,
    /// The answer to the player's last key: a refusal or a hint.
    pub(super) remark: Option<Notice>,
}

impl Play {
    pub(super) fn start(launcher: Launcher, form: Form) -> Self {
        Self::new(launcher.start_game(COMPUTER_PAUSE), launcher, form)
    }

    pub(super) fn new(game: Game, launcher: Launcher, form: Form) -> Self {
        let invitation = launcher.invitation().cloned();
        Self { game, launcher, invitation, form, cursor: CENTRE, news: vec![], remark: None }
    }

    pub(super) async fn start_another(&mut self) {
        std::mem::replace(&mut self.game, self.launcher.start_game(COMPUTER_PAUSE)).close().await;
        self.news.clear();
    }

    pub(super) async fn close(self) -> (Form, Result<(), Error>) {
        self.game.close().await;
        (self.form, self.launcher.close().await)
    }

    /// Digits and Enter mean nothing after a round, so a late one cannot answer the next question.
    pub(super) fn bindings(&self) -> Vec<Binding> {
        let session = &self.game.session;
        let offline = session.mode().is_offline();
        match (session.question(), session.game().map(|game| game.phase())) {
            _ if session.is_finished() => {
                let brief = if session.mode() == Mode::Online {
                    "another opponent"
                } else {
                    "another match"
                };
                vec![Binding::key(Char('a'), Action::Another, brief, "start a new match")]
            }
            (Some(Question::PlayAgain { .. }), _) => vec![
                Binding::key(Char('y'), Action::Yes, "play again", "play another round"),
                Binding::key(Char('n'), Action::No, "stop", "end the match"),
            ],
            (_, Some(Phase::Playing)) if session.mode() != Mode::Watch => {
                let squares = Square::ALL.map(Action::Mark);
                let mut bindings = vec![Binding::digits(&squares, "mark", "mark that square")];
                bindings.extend(Binding::cursor("mark the square at the cursor"));
                let hint =
                    Binding::key(Char('t'), Action::Hint, "hint", "suggest a square, and why");
                bindings.extend(offline.then_some(hint));
                bindings
            }
            _ => vec![],
        }
    }

    pub(super) fn act(&mut self, action: Action) {
        self.remark = None;
        match action {
            Action::Mark(square) => {
                self.cursor = square;
                self.act(Action::Select);
            }
            Action::Select => self.remark = self.game.answer(Answer::Square(self.cursor)),
            Action::Step(columns, rows) => {
                let step = |at: usize, by: i8| at.saturating_add_signed(by.into()).min(2);
                let at = self.cursor.index();
                self.cursor = Square::ALL[step(at / 3, rows) * 3 + step(at % 3, columns)];
            }
            Action::Hint => {
                let hint = self.game.session.hint();
                self.cursor = hint.map_or(self.cursor, |hint| hint.square);
                self.remark = hint.map(Notice::Hint);
            }
            Action::Yes => self.remark = self.game.answer(Answer::PlayAgain),
            Action::No => self.game.leave(),
            _ => {}
        }
    }

    pub(super) fn take(&mut self, notices: Vec<Notice>) {
        if !notices.is_empty() {
            self.remark = None;
        }
        notices.into_iter().for_each(|notice| self.note(notice));
    }

    fn note(&mut self, notice: Notice) {
        match notice {
            Notice::RoundStarted(..) => (self.news, self.cursor) = (vec![], CENTRE),
            Notice::Waiting | Notice::Played(..) | Notice::RoundEnded(..) => {
                self.news = vec![notice]
            }
            Notice::Refused(_) => self.remark = Some(notice),
            // The line about the forfeit says already that they left.
            Notice::Left(_)
                if matches!(
                    self.news[..],
                    [Notice::RoundEnded(RoundResult::WonByForfeit(_), _), ..]
                ) => {}
            Notice::TurningPoint(..)
            | Notice::Left(_)
            | Notice::OutOfTime(_)
            | Notice::NoAnswer => {
                self.news.push(notice);
            }
            Notice::Back(_) | Notice::Reconnected => {
                self.remark.get_or_insert(notice);
            }
            Notice::AnswerLost
            | Notice::MoveHeld(_)
            | Notice::RoundVoided
            | Notice::Unsaved
            | Notice::SavingAgain => {
                self.remark = Some(notice);
            }
            // The other notices describe state that is drawn anyway.
            _ => {}
        }
    }
}
