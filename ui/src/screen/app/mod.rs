//! The full screen's state: which page is up, and how one leads to the next.

mod draw;
mod input;
mod popup;

use std::mem;

use tictactoe_protocol::wire::Rejection;
use tokio::time::Instant;

use super::{
    keys::Targets,
    pages::{
        form::Form,
        lobby::Lobby,
        menu::Menu,
        play::{Play, Update},
        record::RecordPage,
        scores::Scores,
    },
};
use crate::{
    error::{ChangedKey, Error, sentence},
    flow::{Kind, Launcher, Plan, Setup, remember_screen_reader},
    online::Search,
    platform::Services,
    play::{Mode, Notice, Record, Session},
};

pub(super) use draw::draw;

pub(super) struct App {
    pub(super) page: Page,
    pub(super) popup: Option<Popup>,
    pub(super) targets: Targets,
    pub(super) bell: bool,
    /// The final lines of the last match. They stay in the shell.
    pub(super) final_lines: Option<[String; 3]>,
    caveats: Vec<&'static str>,
    services: Services,
    has_menu: bool,
    /// The form of the lobby that the player has come from, and goes back to.
    lobby: Option<Form>,
    is_muted: bool,
    /// Where the player goes once the match has confirmed that they left.
    leaving: Option<Exit>,
    outcome: Option<Result<(), Error>>,
}

pub(super) enum Page {
    Menu(Box<Menu>),
    Form(Box<Form>),
    Play(Box<Play>),
    Scores(Box<Scores>),
    Lobby(Box<Lobby>),
    Record(Box<RecordPage>),
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) enum Popup {
    Help,
    Phrases,
    ConfirmForfeit(Exit),
    Trust(Box<ChangedKey>),
    Warning(String),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Exit {
    /// To the lobby or the menu, whichever the player came from.
    Back,
    ToShell,
}

impl App {
    pub(super) async fn new(plan: Option<Plan>, services: Services) -> Result<Self, Error> {
        let mut app = Self {
            page: Page::Menu(Box::new(Menu::first(&*services.memory))),
            popup: None,
            targets: Targets::default(),
            bell: false,
            final_lines: None,
            caveats: vec![],
            services,
            has_menu: plan.is_none(),
            lobby: None,
            is_muted: false,
            leaving: None,
            outcome: None,
        };
        if let Some(plan) = plan {
            app.ask_or_start(Setup::from_command(plan, &app.services, true)?).await;
        }
        app.outcome.take().unwrap_or(Ok(())).map(|()| app)
    }

    /// Waits for the page to change by itself. Cancelling the wait loses nothing.
    pub(super) async fn next_news(&mut self) -> Result<Update, Error> {
        match &mut self.page {
            Page::Play(play) => return Ok(play.next().await),
            Page::Scores(scores) => scores.next().await?,
            Page::Lobby(lobby) => lobby.next().await?,
            Page::Menu(menu) => menu.next(&*self.services.network).await?,
            Page::Form(_) | Page::Record(_) => std::future::pending().await,
        }
        Ok(Update::Other { rings: false })
    }

    pub(super) async fn take_news(&mut self, news: Result<Update, Error>) {
        let outcome = match news {
            Ok(Update::Game(notices)) => self.follow_game(notices),
            Ok(Update::Other { rings }) => return self.bell |= rings,
            Ok(Update::MoveOn) if self.session().map(Session::mode) == Some(Mode::Watch) => {
                return self.start_again().await;
            }
            Ok(Update::MoveOn) => return self.go(Exit::Back).await,
            Err(error) => Err(error),
        };
        match (outcome, self.leaving) {
            (_, Some(exit)) if self.session().is_some_and(Session::is_finished) => {
                self.go(exit).await
            }
            (Err(Error::ChangedKey(changed)), _) => self.popup = Some(Popup::Trust(changed)),
            (Err(error), _) => self.give_up(error).await,
            (Ok(()), _) => {}
        }
    }

    fn follow_game(&mut self, mut notices: Vec<Notice>) -> Result<(), Error> {
        let Page::Play(play) = &mut self.page else { return Ok(()) };
        self.bell |= notices.iter().any(|&notice| play.game.session.rings_for(notice));
        if self.is_muted
            && let Some(players) = play.game.session.players()
        {
            notices
                .retain(|notice| !matches!(notice, Notice::Said(seat, _) if !players.here[*seat]));
        }
        play.take(notices);
        let session = &mut play.game.session;
        self.popup.take_if(|popup| match popup {
            Popup::ConfirmForfeit(_) => !session.would_forfeit(),
            Popup::Phrases => session.is_finished(),
            _ => false,
        });
        if session.is_finished() {
            if session.final_lines().is_some() {
                // They are about the last match, even if the lines are those of the one before.
                self.caveats = session.caveats();
            }
            // A match in which no round counted must not hide the one before it.
            if self.final_lines.is_none()
                || session.game().is_some_and(|game| game.score().rounds() > 0)
            {
                self.final_lines = session.final_lines();
            } else {
                play.earlier = self.final_lines.as_ref().map(|[score, ..]| score.clone());
            }
        }
        session.take_error().map_or(Ok(()), Err)
    }

    async fn open(&mut self, setup: Result<Setup, Error>) {
        match setup {
            Ok(setup) => self.ask_or_start(setup).await,
            Err(error) => self.popup = Some(Popup::Warning(sentence(&error.to_string()))),
        }
    }

    async fn open_from_lobby(&mut self, plan: Plan) {
        match Setup::from_lobby(plan, &self.services, true) {
            Ok(setup) => {
                self.lobby = self.close_page().await;
                self.ask_or_start(setup).await;
            }
            Err(error) => self.popup = Some(Popup::Warning(sentence(&error.to_string()))),
        }
    }

    async fn ask_or_start(&mut self, setup: Setup) {
        let (form, memory) = (Form::new(setup), &*self.services.memory);
        let note = match form.setup.plan.kind() {
            Kind::Record => match memory.record().map(Record::new) {
                Ok(record) => {
                    return self.page =
                        Page::Record(Box::new(RecordPage { record, cursor: 0, form }));
                }
                Err(error) => error.to_string(),
            },
            Kind::ScreenReader => {
                let is_on =
                    memory.choices().is_ok_and(|choices| choices.screen_reader != Some(true));
                match remember_screen_reader(memory, is_on) {
                    Ok(()) if is_on => "screen reader mode is on from the next start. This entry turns it off again".into(),
                    Ok(()) => "screen reader mode is off".into(),
                    Err(error) => error.to_string(),
                }
            }
            _ if form.entries.is_empty() => return self.start(form).await,
            _ => return self.page = Page::Form(Box::new(form)),
        };
        self.popup = Some(Popup::Warning(sentence(&note)));
    }

    async fn start(&mut self, form: Form) {
        self.popup = form.setup.remember(&*self.services.memory).map(Popup::Warning);
        self.page = match Launcher::open(form.setup.plan.clone(), self.services.clone()).await {
            Ok(launcher) if let Plan::Scores { top, .. } = launcher.plan => {
                Page::Scores(Box::new(Scores::start(launcher, top, form)))
            }
            Ok(launcher) if launcher.plan.kind() == Kind::Lobby => {
                Page::Lobby(Box::new(Lobby::start(launcher, form)))
            }
            Ok(launcher) => {
                if let Some(warning) = launcher.warning() {
                    self.popup = Some(Popup::Warning(sentence(warning)));
                }
                let mut play = Box::new(Play::start(launcher, form));
                play.is_from_lobby = self.lobby.is_some();
                Page::Play(play)
            }
            Err(error) => return self.fail(form, error),
        };
    }

    async fn start_again(&mut self) {
        match &mut self.page {
            Page::Play(play) => play.start_another().await,
            Page::Scores(scores) => scores.refresh(),
            Page::Lobby(lobby) => lobby.reconnect(),
            _ => {}
        }
    }

    async fn trust(&mut self, changed: &ChangedKey) {
        match self.services.memory.trust(&changed.address, changed.key) {
            Ok(()) => self.start_again().await,
            Err(error) => self.give_up(error.into()).await,
        }
    }

    async fn give_up(&mut self, error: Error) {
        let may_look_nearby = !self.has_menu && matches!(self.page, Page::Play(_));
        let Some(form) = self.close_page().await else { return };
        match self.lobby.take() {
            None if may_look_nearby
                && let Some(search) =
                    Search::after(&form.setup.plan, &error, &*self.services.network) =>
            {
                self.page = Page::Menu(Box::new(Menu::instead_of(form, error, search)));
            }
            Some(lobby) if !error.ends_the_visit() => {
                self.start(lobby).await;
                // That there is nothing to watch shows in the list.
                if let Page::Lobby(lobby) = &mut self.page
                    && !matches!(error, Error::Rejected(Rejection::NoMatch))
                {
                    lobby.note = Some(sentence(&error.to_string()));
                }
            }
            lobby => self.fail(lobby.unwrap_or(form), error),
        }
    }

    fn fail(&mut self, form: Form, error: Error) {
        if self.has_menu {
            self.page = Page::Form(Box::new(form.failed(sentence(&error.to_string()))));
        } else {
            self.outcome = Some(Err(error));
        }
    }

    async fn leave(&mut self, exit: Exit) {
        match &mut self.page {
            Page::Play(play) if !play.game.session.is_finished() => {
                play.game.leave();
                self.leaving = Some(exit);
                self.take_news(Ok(Update::Game(vec![]))).await;
            }
            _ => self.go(exit).await,
        }
    }

    async fn go(&mut self, exit: Exit) {
        self.leaving = None;
        match exit {
            Exit::Back => {
                self.close_page().await;
                if let Some(lobby) = self.lobby.take() {
                    self.start(lobby).await;
                }
            }
            Exit::ToShell => self.outcome = Some(Ok(())),
        }
    }

    /// Goes to the menu's entry for the page, and returns the page's form.
    async fn close_page(&mut self) -> Option<Form> {
        let form = match mem::replace(&mut self.page, Page::Menu(Box::new(Menu::new(None)))) {
            Page::Menu(menu) => menu.refused?,
            Page::Form(form) => *form,
            Page::Play(play) => {
                let (form, closed) = play.close().await;
                match (closed, &self.outcome) {
                    (Ok(()), _) => {}
                    (Err(error), None) if self.has_menu => {
                        self.popup = Some(Popup::Warning(sentence(&error.to_string())));
                    }
                    (failed, _) => self.outcome = Some(failed),
                }
                form
            }
            Page::Scores(scores) => scores.form,
            Page::Lobby(lobby) => lobby.form,
            Page::Record(record) => record.form,
        };
        self.page = Page::Menu(Box::new(Menu::new(Some(form.setup.plan.kind()))));
        self.popup.take_if(|popup| *popup == Popup::Help);
        Some(form)
    }

    pub(super) async fn close(mut self) -> (Vec<String>, Result<(), Error>) {
        self.close_page().await;
        let lines = self
            .caveats
            .into_iter()
            .map(String::from)
            .chain(self.final_lines.into_iter().flatten());
        (lines.collect(), self.outcome.unwrap_or(Ok(())))
    }

    pub(super) const fn is_done(&self) -> bool {
        self.outcome.is_some()
    }

    pub(super) fn session(&self) -> Option<&Session> {
        match &self.page {
            Page::Play(play) => Some(play.session()),
            _ => None,
        }
    }

    /// When a countdown on the screen next changes. Without one, only events cause a redraw.
    pub(super) fn next_second(&self, now: Instant) -> Option<Instant> {
        match &self.page {
            Page::Play(play) if !play.session().is_finished() => {
                play.session().clocks().next_second(now)
            }
            Page::Lobby(lobby) => lobby.next_second(now),
            _ => None,
        }
    }
}
