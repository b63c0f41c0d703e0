//! The page of one game, from waiting for an opponent to the final score.

mod draw;
mod news;
mod panel;
mod scene;

use std::{mem, time::Duration};

use clap::ValueEnum;
use termina::event::KeyCode::{Char, Enter, Escape};
use tictactoe_protocol::rules::{Board, Match, Phase, Seat, Square};
use tokio::time::Instant;

use super::PageEvent;
use crate::{
    error::Error,
    flow::{Launcher, LauncherEvent, Matchup},
    online::{HostNews, Invitation},
    platform::Services,
    play::{Answer, Game, MatchLength, Mode, Notice, Players, Question, Session},
    screen::keys::{Action, Binding},
    solver::Level,
};
use news::News;
use scene::{FriendWatch, Scene};

/// How long the computer waits, so that the player sees their own mark land first.
const COMPUTER_PAUSE: Duration = Duration::from_millis(350);
/// How long an opponent's name stands in place of the board.
const ARRIVAL_TIME: Duration = Duration::from_millis(1500);
/// How long the final score stays up for a player who came from the lobby, and for a watcher.
const PLAYERS_PAUSE: Duration = Duration::from_secs(10);
const WATCHERS_PAUSE: Duration = Duration::from_secs(4);
/// The wins in a row after which the computer's next level is offered.
const STREAK: usize = 3;
const CENTRE: Square = Square::ALL[4];

pub(crate) struct MatchPage {
    pub(crate) game: Game,
    pub(crate) launcher: Launcher,
    pub(crate) invitation: Option<Invitation>,
    is_from_lobby: bool,
    scene: Scene,
    cursor: Square,
    /// An earlier board of the round that has ended, to which the player has stepped back.
    replayed: Option<Board>,
    is_first_match: bool,
    pub(crate) news: News,
}

impl MatchPage {
    pub(crate) async fn start(
        matchup: Matchup,
        services: Services,
        is_from_lobby: bool,
    ) -> Result<Self, Error> {
        let launcher = Launcher::open(matchup, services).await?;
        Ok(Self::new(launcher.start_game(COMPUTER_PAUSE)?, launcher, is_from_lobby))
    }

    pub(crate) fn new(game: Game, launcher: Launcher, is_from_lobby: bool) -> Self {
        Self {
            game,
            invitation: launcher.invitation(None),
            launcher,
            is_from_lobby,
            scene: Scene::Connecting,
            cursor: CENTRE,
            replayed: None,
            is_first_match: true,
            news: News::default(),
        }
    }

    pub(crate) async fn start_another(&mut self) -> Result<(), Error> {
        if let Some(players) = self.game.session.players() {
            self.launcher.matchup.move_on(players.opponent_key);
        }
        self.scene = Scene::Connecting;
        self.news = News::default();
        self.is_first_match = false;
        self.replayed = None;
        let next = self.launcher.start_game(COMPUTER_PAUSE)?;
        mem::replace(&mut self.game, next).close().await;
        Ok(())
    }

    /// Leaves the match. Fails if a hosted server could not save its last results.
    pub(crate) async fn close(self) -> Result<(), Error> {
        self.game.close().await;
        self.launcher.close().await
    }

    /// The session that is on the screen.
    pub(crate) fn session(&self) -> &Session {
        match &self.scene {
            Scene::Practising(practice) => &practice.session,
            _ => &self.game.session,
        }
    }

    const fn is_waiting(&self) -> bool {
        matches!(self.scene, Scene::Waiting)
    }

    const fn is_practising(&self) -> bool {
        matches!(self.scene, Scene::Practising(_))
    }

    /// Why friends cannot come through the host's relay just now.
    fn relay_trouble(&self) -> Option<&str> {
        self.invitation.as_ref()?.trouble.as_deref()
    }

    /// The next level, for a player who has just won often enough at this one.
    fn harder_level(&self) -> Option<Level> {
        let (level, session) = (self.launcher.level()?, self.session());
        let is_due = matches!(session.question(), Some(Question::PlayAgain { .. }))
            && session.last_winners(STREAK) == [Some(Seat::One); STREAK];
        let mut from_this = Level::value_variants().iter().skip_while(|&&own| own != level);
        from_this.nth(1).copied().filter(|_| is_due)
    }

    /// The last board of a round that is over, if it has moves to step through.
    fn finished_board(&self) -> Option<Board> {
        let game = self.session().game().filter(|game| game.phase() != Phase::Playing)?;
        Some(game.board()).filter(|board| !board.moves().is_empty())
    }

    /// What comes after the match, if there is something to say about that.
    fn what_follows(&self) -> Option<String> {
        let Scene::Over { friend, .. } = &self.scene else { return None };
        if let Some(FriendWatch { waiting: Some(name), .. }) = friend {
            Some(format!("{name} is waiting for another match."))
        } else if self.game.session.mode == Mode::Watch {
            Some("The next match is coming up.".into())
        } else {
            self.is_from_lobby.then(|| "Back to the lobby in a moment.".into())
        }
    }

    /// The keys that work now. Digits are unbound after a round, so a late one answers nothing.
    pub(crate) fn bindings(&self) -> Vec<Binding> {
        let session = self.session();
        let replay = self
            .finished_board()
            .map(|_| Binding::sideways("replay", "step back and forth through the round"));
        if session.is_finished() {
            return self.final_bindings().into_iter().chain(replay).collect();
        }
        if session.is_leaving() || matches!(self.scene, Scene::Arrival(_)) {
            return vec![];
        }
        let key = |letter, action, brief, full| Binding::key(Char(letter), action, brief, full);
        let phase = session.game().map(Match::phase);
        let mut bindings = Vec::new();
        if let Some(Question::PlayAgain { .. }) = session.question() {
            let yes = key('y', Action::Yes, "play again", "play another round (or Enter, Space)");
            bindings.push(yes.or(&[Enter, Char(' ')]));
            bindings.push(key('n', Action::No, "stop", "end the match"));
            bindings.extend(self.harder_level().map(|level| {
                key('+', Action::Harder(level), "next level", "start a match at the next level")
            }));
        } else if phase == Some(Phase::Playing) && session.mode != Mode::Watch {
            let (squares, at_cursor) = (Square::ALL.map(Action::Mark), Action::Mark(self.cursor));
            bindings.push(Binding::digits(&squares, "mark", "mark that square"));
            bindings.extend(Binding::cursor(at_cursor, "mark the square at the cursor"));
            if session.mode.is_offline() {
                bindings.push(key('t', Action::Hint, "hint", "suggest a square, and why"));
                bindings.push(key('u', Action::Undo, "undo", "take back your last move"));
            }
        } else if self.is_waiting() {
            let full = "play the computer, and keep your place";
            bindings.push(key('c', Action::Practise(true), "play the computer", full));
            bindings.extend(self.invitation.as_ref().and_then(Binding::copy));
        }
        bindings.extend(replay);
        if session.mode == Mode::Online && phase.is_some() {
            bindings.push(key('s', Action::Phrases, "say", "say one of five phrases"));
        }
        if self.is_practising() {
            let full = "stop, and go on waiting";
            bindings.push(Binding::key(Escape, Action::Practise(false), "back", full));
        }
        bindings
    }

    fn final_bindings(&self) -> Vec<Binding> {
        if self.game.session.length == MatchLength::Fixed {
            return vec![];
        }
        let mut bindings =
            vec![Binding::key(Char('a'), Action::Another, "another match", "start a new match")];
        if self.is_from_lobby {
            bindings.push(Binding::key(Enter, Action::ToLobby, "", "go back now").unhinted());
        }
        bindings
    }

    pub(crate) fn act(&mut self, action: Action) {
        self.news.remark = None;
        if let (Action::Step(by, _), Some(last)) = (action, self.finished_board()) {
            return self.replay(last, by);
        }
        let game = match &mut self.scene {
            Scene::Practising(practice) => practice,
            _ => &mut self.game,
        };
        match action {
            Action::Mark(square) => {
                self.cursor = square;
                self.news.remark = game.answer(Answer::Square(square));
            }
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
            Action::No if game.session.mode == self.launcher.matchup.mode() => game.leave(),
            // A practice round ends, and the wait goes on.
            Action::No | Action::Practise(false) => self.scene = Scene::Waiting,
            Action::Practise(true) => {
                if let Some(practice) = self.launcher.start_practice(COMPUTER_PAUSE) {
                    self.scene = Scene::Practising(Box::new(practice));
                }
            }
            _ => {}
        }
    }

    /// Steps `by` moves through the round that ended with the board `last`.
    fn replay(&mut self, last: Board, by: i8) {
        let count = self.replayed.unwrap_or(last).moves().len().saturating_add_signed(by.into());
        let earlier = last.moves().get(..count).filter(|&moves| moves != last.moves());
        self.replayed = earlier.and_then(|moves| moves.to_vec().try_into().ok());
        if let Scene::Over { move_on_at: Some(at), .. } = &mut self.scene {
            *at = Instant::now() + PLAYERS_PAUSE;
        }
    }

    /// Waits for the page to change by itself. Cancel safe.
    pub(crate) async fn next(&mut self) -> PageEvent {
        tokio::select! {
            biased;
            notices = self.game.next() => PageEvent::Game(notices),
            change = self.scene.next() => match change {
                PageEvent::Game(in_practice) => {
                    self.show(in_practice);
                    PageEvent::Shown
                }
                change => change,
            },
            event = self.launcher.next() => {
                match event {
                    LauncherEvent::Host(HostNews::Warning(warning)) => self.news.note(warning, None),
                    LauncherEvent::Host(HostNews::Invitation(new)) => self.invitation = Some(new),
                    LauncherEvent::Handover(handover) => return PageEvent::Handover(handover),
                }
                PageEvent::Shown
            }
        }
    }

    /// Takes in what has happened in the real game.
    pub(crate) fn take(&mut self, notices: Vec<Notice>) {
        let session = &self.game.session;
        if session.game().is_none() {
            self.invitation = self.launcher.invitation(session.status());
        }
        if let Some(scene) = self.next_scene(&notices) {
            self.scene = scene;
        }
        if !self.is_practising() {
            self.show(notices);
        }
        if self.game.session.is_finished() {
            self.news.close();
        }
    }

    /// The scene to which the real game has just moved on, if it has.
    fn next_scene(&self, notices: &[Notice]) -> Option<Scene> {
        let session = &self.game.session;
        let now = Instant::now();
        if session.game().is_some_and(|game| game.ending().is_some()) {
            let pause = match session.mode {
                Mode::Watch => Some(WATCHERS_PAUSE),
                _ => self.is_from_lobby.then_some(PLAYERS_PAUSE),
            };
            let has_next = session.mode == Mode::Online && session.length == MatchLength::Open;
            return Some(Scene::Over {
                friend: has_next.then(|| FriendWatch::start(&self.launcher)),
                move_on_at: pause.map(|pause| now + pause),
            });
        }
        match (&self.scene, session.game()) {
            (Scene::Connecting, None) if notices.contains(&Notice::Waiting) => Some(Scene::Waiting),
            // Someone who comes back in the middle of a match has no time to lose.
            (Scene::Connecting, Some(game))
                if session.length == MatchLength::Fixed
                    && game.round() == 1
                    && game.board().moves().len() < 2 =>
            {
                Some(Scene::Arrival(now + ARRIVAL_TIME))
            }
            (Scene::Connecting | Scene::Waiting, Some(_)) => Some(Scene::Playing),
            // One board in place of another would be easy to miss.
            (Scene::Practising(_), Some(_)) => Some(Scene::Arrival(now + ARRIVAL_TIME)),
            _ => None,
        }
    }

    fn show(&mut self, notices: Vec<Notice>) {
        if !notices.is_empty() {
            self.news.remark = None;
        }
        let you = self.session().players().and_then(Players::you);
        for notice in notices {
            match notice {
                Notice::RoundStarted(..) => (self.cursor, self.replayed) = (CENTRE, None),
                // Against the computer two moves are taken back, the player's own last.
                Notice::TakenBack(_, square) => self.cursor = square,
                _ => {}
            }
            self.news.note(notice, you);
        }
    }
}
