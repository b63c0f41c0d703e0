//! The page of one game, from waiting for an opponent to the final score.

mod draw;
mod news;
mod panel;
mod sequel;

use std::{mem, time::Duration};

use futures_util::future::OptionFuture;
use termina::event::KeyCode::{Char, Enter, Escape};
use tictactoe_protocol::rules::{Phase, Square};
use tokio::time::{Instant, sleep_until};

use super::form::Form;
use crate::{
    error::Error,
    flow::{Kind, Launcher},
    online::Invitation,
    play::{Answer, Game, Mode, Notice, Players, Question, Session},
    screen::keys::{Action, Binding},
};
use news::News;
use sequel::{Outlook, Sequel};

pub(crate) use draw::draw;

/// Long enough to see one's own mark land before the computer's.
const COMPUTER_PAUSE: Duration = Duration::from_millis(350);
/// When an opponent interrupts a practice round, keys that were meant for it are dropped this long.
const SWITCH_TIME: Duration = Duration::from_millis(500);
/// How long the final score stays up for someone who came from the lobby.
const PLAYERS_PAUSE: Duration = Duration::from_secs(10);
const WATCHERS_PAUSE: Duration = Duration::from_secs(4);
const CENTRE: Square = Square::ALL[4];

pub(crate) struct Play {
    pub(crate) game: Game,
    pub(crate) launcher: Launcher,
    pub(crate) invitation: Option<Invitation>,
    /// Where to return if the game fails.
    pub(crate) form: Form,
    pub(crate) is_from_lobby: bool,
    /// The final score of the match before, if no round has counted in this one.
    pub(crate) earlier: Option<String>,
    /// Whether the server has given the player an open seat, and no opponent has come yet.
    pub(crate) is_waiting: bool,
    pub(crate) cursor: Square,
    pub(crate) news: News,
    /// A game against the computer, which is shown while the player waits.
    practice: Option<Game>,
    ignore_keys_until: Option<Instant>,
    sequel: Option<Sequel>,
    move_on_at: Option<Instant>,
}

/// What has happened to the page.
pub(crate) enum Update {
    Game(Vec<Notice>),
    /// It has dealt with the change itself.
    Other {
        rings: bool,
    },
    /// The final score has been up for long enough.
    MoveOn,
}

impl Play {
    pub(crate) fn start(launcher: Launcher, form: Form) -> Self {
        Self::new(launcher.start_game(COMPUTER_PAUSE), launcher, form)
    }

    pub(crate) fn new(game: Game, launcher: Launcher, form: Form) -> Self {
        Self {
            invitation: launcher.invitation(),
            game,
            launcher,
            form,
            is_from_lobby: false,
            earlier: None,
            is_waiting: false,
            cursor: CENTRE,
            news: News::default(),
            practice: None,
            ignore_keys_until: None,
            sequel: None,
            move_on_at: None,
        }
    }

    pub(crate) async fn start_another(&mut self) {
        if let Some(players) = self.game.session.players() {
            self.launcher.plan.move_on(players.opponent_key);
        }
        (self.sequel, self.move_on_at) = (None, None);
        mem::replace(&mut self.game, self.launcher.start_game(COMPUTER_PAUSE)).close().await;
        (self.news, self.earlier) = (News::default(), None);
    }

    pub(crate) async fn close(self) -> (Form, Result<(), Error>) {
        self.game.close().await;
        (self.form, self.launcher.close().await)
    }

    /// The session that is on the screen.
    pub(crate) fn session(&self) -> &Session {
        &self.practice.as_ref().unwrap_or(&self.game).session
    }

    pub(crate) const fn is_practising(&self) -> bool {
        self.practice.is_some()
    }

    pub(crate) fn is_ignoring_keys(&self) -> bool {
        self.ignore_keys_until.is_some_and(|until| Instant::now() < until)
    }

    fn is_server_gone(&self) -> bool {
        self.sequel.as_ref().is_some_and(|sequel| sequel.outlook == Outlook::ServerGone)
    }

    /// What comes after the match, if there is something to say about that.
    pub(crate) fn outlook(&self) -> Option<String> {
        match self.sequel.as_ref().map(|sequel| &sequel.outlook) {
            Some(Outlook::FriendWaits(name)) => {
                Some(format!("{name} is waiting for another match."))
            }
            Some(Outlook::ServerGone) => Some("The host or server has closed.".into()),
            _ if self.move_on_at.is_none() => None,
            _ if self.game.session.mode() == Mode::Watch => {
                Some("The next match is coming up.".into())
            }
            _ => Some("Back to the lobby in a moment.".into()),
        }
    }

    /// Digits mean nothing after a round, so a late one cannot answer the next question.
    pub(crate) fn bindings(&self) -> Vec<Binding> {
        let session = self.session();
        let mut bindings = match (session.question(), session.game().map(|game| game.phase())) {
            _ if session.is_finished() => return self.final_bindings(),
            (Some(Question::PlayAgain { .. }), _) => vec![
                Binding::key(Char('y'), Action::Yes, "play again", "play another round"),
                Binding::key(Char('n'), Action::No, "stop", "end the match"),
            ],
            (_, Some(Phase::Playing)) if session.mode() != Mode::Watch => {
                let mut bindings = vec![Binding::digits(
                    &Square::ALL.map(Action::Mark),
                    "mark",
                    "mark that square",
                )];
                bindings.extend(Binding::cursor("mark the square at the cursor"));
                if session.mode().is_offline() {
                    bindings.push(Binding::key(
                        Char('t'),
                        Action::Hint,
                        "hint",
                        "suggest a square, and why",
                    ));
                    bindings.push(Binding::key(
                        Char('u'),
                        Action::Undo,
                        "undo",
                        "take back your last move",
                    ));
                }
                bindings
            }
            (_, None) if self.is_waiting => {
                vec![Binding::key(
                    Char('c'),
                    Action::Practise(true),
                    "play the computer",
                    "play the computer, and keep your place",
                )]
            }
            _ => vec![],
        };
        if session.mode() == Mode::Online && session.game().is_some() {
            bindings.push(Binding::key(
                Char('s'),
                Action::Phrases,
                "say",
                "say one of five phrases",
            ));
        }
        if self.is_practising() {
            bindings.push(Binding::key(
                Escape,
                Action::Practise(false),
                "back",
                "stop, and go on waiting",
            ));
        }
        bindings
    }

    fn final_bindings(&self) -> Vec<Binding> {
        let is_public =
            self.launcher.plan.kind() == Kind::Join && self.launcher.plan.room().is_none();
        let another =
            |brief: &str| Binding::key(Char('a'), Action::Another, brief, "start a new match");
        let mut bindings = match self.sequel.as_ref().map(|sequel| &sequel.outlook) {
            Some(Outlook::ServerGone) => vec![],
            Some(Outlook::FriendWaits(_)) => vec![another("play")],
            _ if is_public => vec![another("another opponent")],
            _ => vec![another("another match")],
        };
        if self.is_from_lobby && !self.is_server_gone() {
            bindings.push(Binding::key(Enter, Action::Back, "", "go back now").unhinted());
        }
        bindings
    }

    pub(crate) fn act(&mut self, action: Action) {
        self.news.remark = None;
        let game = self.practice.as_mut().unwrap_or(&mut self.game);
        match action {
            Action::Mark(square) => {
                self.cursor = square;
                self.act(Action::Select);
            }
            Action::Select => self.news.remark = game.answer(Answer::Square(self.cursor)),
            Action::Step(columns, rows) => {
                let step = |at: usize, by: i8| at.saturating_add_signed(by.into()).min(2);
                let at = self.cursor.index();
                self.cursor = Square::ALL[step(at / 3, rows) * 3 + step(at % 3, columns)];
            }
            Action::Hint => {
                let hint = game.session.hint();
                self.cursor = hint.map_or(self.cursor, |hint| hint.square);
                self.news.remark = hint.map(Notice::Hint);
            }
            Action::Undo => self.news.remark = game.undo(),
            Action::Say(phrase) => self.news.remark = game.say(phrase),
            Action::Yes => self.news.remark = game.answer(Answer::PlayAgain),
            Action::No if self.is_waiting => self.practice = None,
            Action::No => game.leave(),
            Action::Practise(true) if self.is_waiting => {
                self.practice = Some(self.launcher.start_practice(COMPUTER_PAUSE))
            }
            Action::Practise(_) => self.practice = None,
            _ => {}
        }
    }

    /// Waits for the page to change by itself. Cancelling the wait loses nothing.
    pub(crate) async fn next(&mut self) -> Update {
        let practice = OptionFuture::from(self.practice.as_mut().map(Game::next));
        let sequel = OptionFuture::from(self.sequel.as_mut().map(Sequel::next));
        tokio::select! {
            biased;
            notices = self.game.next() => Update::Game(notices),
            Some(notices) = practice => {
                self.show(notices);
                Update::Other { rings: false }
            }
            warning = self.launcher.next_warning() => {
                self.news.note(warning, None);
                Update::Other { rings: false }
            }
            Some(rings) = sequel => {
                if self.is_server_gone() {
                    self.move_on_at = None;
                }
                Update::Other { rings }
            }
            Some(()) = OptionFuture::from(self.move_on_at.map(sleep_until)) => Update::MoveOn,
        }
    }

    /// Takes in what has happened in the real game.
    pub(crate) fn take(&mut self, notices: Vec<Notice>) {
        let (session, now) = (&self.game.session, Instant::now());
        self.is_waiting |= notices.contains(&Notice::Waiting);
        if let (Some(invitation), Some(status)) = (&mut self.invitation, session.status()) {
            invitation.has_ssh = status.has_ssh;
        }
        if session.game().is_some() || session.is_finished() {
            self.is_waiting = false;
            if self.practice.take().is_some() {
                self.ignore_keys_until = Some(now + SWITCH_TIME);
            }
        }
        if session.game().is_some_and(|game| game.ending().is_some()) {
            let pause = if session.mode() == Mode::Watch { WATCHERS_PAUSE } else { PLAYERS_PAUSE };
            self.move_on_at = self.is_from_lobby.then_some(now + pause);
            self.sequel = (session.mode() == Mode::Online).then(|| Sequel::start(&self.launcher));
        }
        if !self.is_practising() {
            self.show(notices);
        }
        if self.game.session.is_finished() {
            self.news.close();
        }
    }

    fn show(&mut self, notices: Vec<Notice>) {
        if !notices.is_empty() {
            self.news.remark = None;
        }
        let you = self.session().players().and_then(Players::you);
        for notice in notices {
            match notice {
                Notice::RoundStarted(..) => self.cursor = CENTRE,
                // Against the computer two come together, and the player's own is the last.
                Notice::TakenBack(_, square) => self.cursor = square,
                _ => {}
            }
            self.news.note(notice, you);
        }
    }
}
