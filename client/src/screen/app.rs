//! The full screen's state: which page is up, and how one leads to the next.

use std::mem;

use ratatui::crossterm::event::{
    Event,
    KeyCode::{Char, Enter, Esc},
    KeyEventKind, MouseButton, MouseEventKind,
};
use tokio::time::Instant;

use super::{
    draw::Drawn,
    form::{Form, wrap},
    keys::{self, Action, Binding},
    play::Play,
};
use crate::{
    failure::{ChangedKey, Failure, sentence},
    game::Venue,
    profile::Profile,
    setup::{Kind, Plan, Setup},
    state::{Mode, Notice, Session},
};

pub(super) struct App {
    pub(super) page: Page,
    pub(super) popup: Option<Popup>,
    pub(super) drawn: Drawn,
    pub(super) bell: bool,
    /// The final lines of the last match. They stay in the shell.
    pub(super) farewell: Option<[String; 3]>,
    profile: Profile,
    has_menu: bool,
    /// Where the player is going once the game has let them go.
    leaving: Option<Exit>,
    outcome: Option<Result<(), Failure>>,
}

pub(super) enum Page {
    /// With the place of the cursor.
    Menu(usize),
    Form(Box<Form>),
    Play(Box<Play>),
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) enum Popup {
    Help,
    ConfirmForfeit(Exit),
    Trust(Box<ChangedKey>),
    Warning(String),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Exit {
    ToMenu,
    ToShell,
}

impl App {
    pub(super) async fn new(plan: Option<Plan>, profile: Profile) -> Result<Self, Failure> {
        let mut app = Self {
            page: Page::Menu(0),
            popup: None,
            drawn: Drawn::default(),
            bell: false,
            farewell: None,
            profile,
            has_menu: plan.is_none(),
            leaving: None,
            outcome: None,
        };
        if let Some(plan) = plan {
            let form = Form::new(Setup::from_command(plan, &app.profile, true)?);
            if form.entries.is_empty() {
                app.start(form).await;
            } else {
                app.page = Page::Form(Box::new(form));
            }
        }
        app.outcome.take().unwrap_or(Ok(())).map(|()| app)
    }

    /// The keys that work now.
    pub(super) fn bindings(&self) -> Vec<Binding> {
        let close = || Binding::key(Esc, Action::No, "close", "close");
        match self.popup {
            None => self.page_bindings(),
            Some(Popup::ConfirmForfeit(_)) => vec![
                Binding::key(Char('y'), Action::Yes, "leave", "leave"),
                Binding::key(Char('n'), Action::No, "stay", "stay").or(&[Esc]),
            ],
            Some(Popup::Trust(_)) => vec![
                Binding::key(Char('y'), Action::Yes, "trust it", "trust it"),
                Binding::key(Char('n'), Action::No, "cancel", "cancel").or(&[Esc, Char('q')]),
            ],
            Some(_) => vec![close().or(&[Enter, Char('?'), Char('q')])],
        }
    }

    pub(super) fn page_bindings(&self) -> Vec<Binding> {
        let (mut bindings, menu) = match &self.page {
            Page::Menu(_) => {
                let digits =
                    Binding::digits(&Kind::ALL.map(Action::Open), "open", "open that entry");
                ([&[digits], &Binding::cursor("open the entry at the cursor")[..]].concat(), false)
            }
            Page::Form(form) => {
                let quit = Binding::key(Esc, Action::Quit, "quit", "quit");
                let back = if self.has_menu { Binding::menu() } else { quit };
                return [form.bindings(), vec![back]].concat();
            }
            Page::Play(play) => (play.bindings(), self.has_menu),
        };
        bindings.extend(menu.then(Binding::menu));
        bindings.extend([Binding::help(), Binding::quit()]);
        bindings
    }

    /// Returns whether the screen needs drawing again.
    pub(super) async fn handle(&mut self, event: Event) -> bool {
        let action = match event {
            Event::Resize(..) => return true,
            // Windows reports releases too.
            Event::Key(key) if key.kind != KeyEventKind::Press => return false,
            Event::Key(key) => keys::action(&self.bindings(), key),
            Event::Mouse(mouse) if mouse.kind == MouseEventKind::Down(MouseButton::Left) => {
                let at = (mouse.column, mouse.row).into();
                self.drawn
                    .hotspots
                    .iter()
                    .find(|(area, _)| area.contains(at))
                    .map(|&(_, action)| action)
            }
            _ => None,
        };
        let only_quits =
            action == Some(Action::Quit) && self.session().is_none_or(|s| !s.would_forfeit());
        match (action, &mut self.page, &self.popup) {
            // Nothing is done or asked unseen.
            _ if self.drawn.too_small && !only_quits && action != Some(Action::Interrupt) => {
                return false;
            }
            (Some(action), ..) => self.act(action).await,
            (None, Page::Form(form), None) => return form.edit(&event),
            (None, ..) => return false,
        }
        true
    }

    pub(super) async fn act(&mut self, action: Action) {
        match (self.popup.take(), action, &mut self.page) {
            (_, Action::Interrupt, _) => self.leave(Exit::ToShell).await,
            (Some(Popup::ConfirmForfeit(exit)), Action::Yes, _) => self.leave(exit).await,
            (Some(Popup::Trust(changed)), ..) => {
                self.decide_trust(changed, action == Action::Yes).await
            }
            (Some(_), ..) => {}
            (_, Action::Help, _) => self.popup = Some(Popup::Help),
            (_, Action::Back | Action::Quit, page) => {
                let exit = if action == Action::Back { Exit::ToMenu } else { Exit::ToShell };
                match page {
                    Page::Play(play)
                        if self.leaving.is_none() && play.game.session.would_forfeit() =>
                    {
                        self.popup = Some(Popup::ConfirmForfeit(exit));
                    }
                    _ => self.leave(exit).await,
                }
            }
            (_, Action::Open(kind), _) => self.open(kind),
            (_, Action::Select, &mut Page::Menu(at)) => self.open(Kind::ALL[at]),
            (_, Action::Step(_, rows), Page::Menu(at)) => *at = wrap(*at, rows, Kind::ALL.len()),
            (_, _, Page::Menu(_)) => {}
            (_, _, Page::Form(form)) => {
                if form.act(action) {
                    let form = Form::clone(form);
                    self.start(form).await;
                }
            }
            (_, Action::Another, Page::Play(play)) => play.start_another().await,
            (_, _, Page::Play(play)) => play.act(action),
        }
    }

    /// Waits for the game, if there is one, to change. Cancelling the wait loses nothing.
    pub(super) async fn next_news(&mut self) -> Vec<Notice> {
        match &mut self.page {
            Page::Play(play) => play.game.next().await,
            _ => std::future::pending().await,
        }
    }

    pub(super) async fn take_news(&mut self, notices: Vec<Notice>) {
        let Page::Play(play) = &mut self.page else { return };
        self.bell |= notices.contains(&Notice::Seated) && play.game.session.mode() == Mode::Online;
        play.take(notices);
        let session = &mut play.game.session;
        self.popup
            .take_if(|popup| matches!(popup, Popup::ConfirmForfeit(_)) && !session.would_forfeit());
        if !session.is_finished() {
            return;
        }

        self.farewell = session.final_lines().or(self.farewell.take());
        match (session.take_failure(), self.leaving.take()) {
            (_, Some(exit)) => self.go(exit).await,
            (Some(Failure::ChangedKey(changed)), None) => self.popup = Some(Popup::Trust(changed)),
            (Some(failure), None) => self.give_up(failure).await,
            (None, None) => {}
        }
    }

    async fn decide_trust(&mut self, changed: Box<ChangedKey>, trusted: bool) {
        if !trusted {
            return self.give_up(Failure::ChangedKey(changed)).await;
        }
        match (self.profile.trust(&changed.address, changed.key), &mut self.page) {
            (Ok(()), Page::Play(play)) => play.start_another().await,
            (Ok(()), _) => {}
            (Err(error), _) => self.give_up(error.into()).await,
        }
    }

    async fn give_up(&mut self, failure: Failure) {
        if let Some(form) = self.close_page().await {
            self.fail(form, failure);
        }
    }

    fn open(&mut self, kind: Kind) {
        match Setup::from_menu(kind, &self.profile) {
            Ok(setup) => self.page = Page::Form(Box::new(Form::new(setup))),
            Err(error) => self.popup = Some(Popup::Warning(sentence(&error.to_string()))),
        }
    }

    async fn start(&mut self, form: Form) {
        self.popup = form.setup.remember(&self.profile).map(Popup::Warning);
        match Venue::open(form.setup.plan.clone(), self.profile.clone()).await {
            Ok(venue) => self.page = Page::Play(Box::new(Play::start(venue, form))),
            Err(failure) => self.fail(form, failure),
        }
    }

    fn fail(&mut self, form: Form, failure: Failure) {
        if self.has_menu {
            self.page = Page::Form(Box::new(form.failed(sentence(&failure.to_string()))));
        } else {
            self.outcome = Some(Err(failure));
        }
    }

    async fn leave(&mut self, exit: Exit) {
        match &mut self.page {
            Page::Play(play) if !play.game.session.is_finished() => {
                play.game.leave();
                self.leaving = Some(exit);
                self.take_news(vec![]).await;
            }
            _ => self.go(exit).await,
        }
    }

    async fn go(&mut self, exit: Exit) {
        match exit {
            Exit::ToMenu => drop(self.close_page().await),
            Exit::ToShell => self.outcome = Some(Ok(())),
        }
    }

    /// Goes to the menu's entry for the page, and returns the page's form.
    async fn close_page(&mut self) -> Option<Form> {
        let form = match mem::replace(&mut self.page, Page::Menu(0)) {
            Page::Menu(_) => return None,
            Page::Form(form) => *form,
            Page::Play(play) => play.close().await,
        };
        let entry = Kind::ALL.iter().position(|&kind| kind == form.setup.plan.kind);
        self.page = Page::Menu(entry.unwrap_or(0));
        Some(form)
    }

    pub(super) async fn close(mut self) -> (Option<[String; 3]>, Result<(), Failure>) {
        self.close_page().await;
        (self.farewell, self.outcome.unwrap_or(Ok(())))
    }

    pub(super) const fn is_done(&self) -> bool {
        self.outcome.is_some()
    }

    pub(super) fn session(&self) -> Option<&Session> {
        match &self.page {
            Page::Play(play) => Some(&play.game.session),
            _ => None,
        }
    }

    pub(super) fn takes_input(&self) -> bool {
        !self.session().is_some_and(Session::is_settling)
    }

    /// The lobby leaves the mouse to the terminal, so that the invitation can be copied.
    pub(super) fn wants_mouse(&self) -> bool {
        self.session().is_none_or(|session| session.game().is_some())
    }

    /// When a countdown on the screen next changes. Without one, only events cause a redraw.
    pub(super) fn next_second(&self, now: Instant) -> Option<Instant> {
        self.session().filter(|session| !session.is_finished())?.clocks().next_second(now)
    }
}
