//! What keys and clicks do, on each page and under each popup.

use std::time::Duration;

use termina::event::KeyCode::{Char, Enter, Escape};
use tictactoe_protocol::wire::Phrase;
use tokio::time::Instant;

use super::{App, Confirmation, Page, Popup};
use crate::{
    error::Error,
    flow::{Leave, Matchup, MenuEntry, Step, remember_screen_reader},
    online::Invitation,
    platform::{Choices, Event},
    play::Session,
    screen::keys::{self, Action, Binding},
    solver::Level,
};

/// The lines of a popup that the smallest window shows at once, so that Page Down skips none.
const PAGE: i8 = 5;
const COPIED_TIME: Duration = Duration::from_secs(3);
const SCREEN_READER_IS_ON: &str =
    "screen reader mode is on from the next start. This entry turns it off again";

impl App {
    pub(super) fn bindings(&self) -> Vec<Binding> {
        let close = Binding::key(Escape, Action::Dismiss, "close", "close");
        let mut bindings = match &self.popup {
            None => return self.page_bindings(),
            Some(Popup::Question(question)) => {
                let (.., yes) = question.words();
                let no = Binding::key(Char('n'), Action::Dismiss, "cancel", "cancel");
                vec![Binding::key(Char('y'), Action::Confirm, yes, yes), no.or(&[Escape])]
            }
            Some(Popup::Phrases) => vec![
                Binding::digits(&Phrase::ALL.map(Action::Say), "say", "say that"),
                self.mute_binding(),
                close.or(&[Char('s'), Char('q')]),
            ],
            Some(Popup::Help | Popup::Warning(_)) => vec![close.or(&[Enter, Char('?'), Char('q')])],
        };
        if self.popup == Some(Popup::Help) {
            bindings.extend(self.page.invitation().and_then(Binding::copy));
        }
        bindings.push(Binding::scroll().unhinted());
        bindings
    }

    pub(super) fn page_bindings(&self) -> Vec<Binding> {
        let mut bindings = self.page.bindings();
        // In a form, letters are text.
        if let Page::Form(_) = self.page {
            let quit = Binding::key(Escape, Action::Quit, "quit", "quit");
            bindings.push(self.back_binding().unwrap_or(quit));
            return bindings;
        }
        if self
            .session()
            .is_some_and(|session| !session.mode.is_offline() && session.game().is_some())
        {
            let mute = self.mute_binding();
            bindings.push(if self.flow.is_muted { mute } else { mute.unhinted() });
        }
        if keys::action(&bindings, Escape.into()).is_none() && !matches!(self.page, Page::Menu(_)) {
            bindings.extend(self.back_binding());
        }
        bindings.push(Binding::key(Char('?'), Action::Help, "help", "show this help"));
        bindings.push(Binding::key(Char('q'), Action::Quit, "quit", "quit (Ctrl-C never asks)"));
        bindings
    }

    fn back_binding(&self) -> Option<Binding> {
        if self.flow.is_from_lobby() {
            return Some(Binding::key(Escape, Action::ToLobby, "lobby", "go back"));
        }
        self.flow.has_menu().then(|| Binding::key(Escape, Action::ToMenu, "menu", "go back"))
    }

    fn mute_binding(&self) -> Binding {
        let brief = if self.flow.is_muted { "unmute" } else { "mute" };
        Binding::key(Char('m'), Action::Mute, brief, "hide or show what others say")
    }

    /// Acts on a key, a click or a paste. Returns whether the screen needs drawing again.
    pub(crate) async fn handle(&mut self, event: Event) -> bool {
        let action = match event {
            Event::Key(key) => keys::action(&self.bindings(), key),
            Event::Click(column, row) => self.targets.action_at(column, row),
            Event::Paste(_) | Event::Size(..) => None,
        };
        if self.guard.holds_back(&event, action) || !self.take(&event, action).await {
            return false;
        }
        // Whoever knows the way steps through the forms and the lobby with Enter.
        let is_stepping = matches!(event, Event::Key(_))
            && matches!((&self.page, &self.popup), (Page::Form(_) | Page::Lobby(_), None));
        self.guard.start_afresh((!is_stepping).then_some(&event));
        self.guard.set_keys(&self.bindings());
        true
    }

    /// Carries out `action`, or else takes `event` as text. Returns whether anything has changed.
    async fn take(&mut self, event: &Event, action: Option<Action>) -> bool {
        // While the page is hidden, the player cannot see what a key would do.
        let just_quits = action == Some(Action::Quit) && self.leave_question(Leave::Quit).is_none();
        if self.targets.is_page_hidden && !just_quits {
            return false;
        }
        if let Some(action) = action {
            self.copied_until = None;
            self.act(action).await;
            return true;
        }
        match (&mut self.page, &self.popup) {
            (Page::Form(form), None) => form.edit(event),
            _ => false,
        }
    }

    /// Carries out an action. Any but scrolling and copying closes the popup.
    pub(crate) async fn act(&mut self, action: Action) {
        if let (Some(_), Action::Step(_, by)) = (&self.popup, action) {
            let (most, by) = (self.targets.most_scroll, by.clamp(-PAGE, PAGE));
            self.scroll = self.scroll.min(most).saturating_add_signed(by.into()).min(most);
            return;
        }
        if action == Action::Copy {
            self.clipboard = self.page.invitation().and_then(Invitation::best_line);
            self.copied_until = Some(Instant::now() + COPIED_TIME);
            return;
        }
        self.scroll = 0;
        match (action, self.popup.take()) {
            (Action::Interrupt, _) => self.leave(Leave::Quit).await,
            (_, Some(Popup::Question(question))) => {
                self.answer(question, action == Action::Confirm).await
            }
            (Action::Dismiss, Some(_)) => {}
            (Action::Phrases, _) => self.popup = Some(Popup::Phrases),
            (Action::Help, _) => self.popup = Some(Popup::Help),
            (Action::Mute, _) => self.switch_muting(),
            (Action::ToMenu | Action::ToLobby, _) => self.ask_to_leave(Leave::Back).await,
            (Action::Quit, _) => self.ask_to_leave(Leave::Quit).await,
            (Action::Order(order), _)
                if let Page::Projector(projector) = &self.page
                    && let Some(question) = projector.organiser.question(order) =>
            {
                self.ask(Confirmation::Order(order, question));
            }
            (Action::Entry(entry), _) => self.open(entry).await,
            (Action::Another, _) => self.start_another().await,
            (Action::Harder(level), _) => self.start_at_level(level).await,
            _ => {
                if let Some(step) = self.act_on_page(action) {
                    self.go_or_warn(step).await;
                }
            }
        }
    }

    /// Passes `action` to the page. Returns the next step, if it leads away from there.
    fn act_on_page(&mut self, action: Action) -> Option<Result<Step, Error>> {
        match &mut self.page {
            Page::Menu(menu) => return menu.act(action).map(|game| self.flow.pick(game)),
            Page::Form(form) => return form.act(action).map(|setup| Ok(self.flow.submit(setup))),
            Page::Lobby(lobby) => {
                return lobby.act(action).map(|choice| self.flow.choose(&lobby.visit, choice));
            }
            Page::Play(play) => play.act(action),
            Page::Table(table) => table.act(action),
            Page::Projector(projector) => projector.act(action),
            Page::Entrant(entrant) => {
                return entrant.act(action).err().map(|error| Ok(self.flow.finish(Err(error))));
            }
            Page::Blank => {}
        }
        None
    }

    async fn go_or_warn(&mut self, step: Result<Step, Error>) {
        match step {
            Ok(step) => self.go(step).await,
            Err(error) => self.warn(error),
        }
    }

    async fn answer(&mut self, question: Confirmation, is_yes: bool) {
        match question {
            Confirmation::Trust(changed) => {
                let step = self.flow.trust(changed, is_yes);
                self.go(step).await;
            }
            _ if !is_yes => {}
            Confirmation::Leave(leave, _) | Confirmation::QuitTournament(leave) => {
                self.leave(leave).await
            }
            Confirmation::Order(order, _) => drop(self.act_on_page(Action::Order(order))),
            Confirmation::ScreenReader { is_on } => {
                match remember_screen_reader(&*self.flow.services.memory, !is_on) {
                    Ok(()) if is_on => self.warn("screen reader mode is off"),
                    Ok(()) => self.warn(SCREEN_READER_IS_ON),
                    Err(error) => self.warn(error),
                }
            }
        }
    }

    async fn open(&mut self, entry: MenuEntry) {
        let memory = &*self.flow.services.memory;
        if entry == MenuEntry::ScreenReader {
            let is_on = memory.choices().is_ok_and(|choices| choices.screen_reader == Some(true));
            return self.ask(Confirmation::ScreenReader { is_on });
        }
        entry.remember(memory);
        let step = self.flow.open(entry);
        self.go_or_warn(step).await;
    }

    async fn start_at_level(&mut self, harder: Level) {
        if let Page::Play(play) = &mut self.page
            && let Matchup::Computer { level, .. } = &mut play.launcher.matchup
        {
            *level = harder;
        }
        // Which level the form offers next time is not worth a warning.
        let _ =
            self.flow.services.memory.choose(Choices { level: Some(harder), ..Choices::default() });
        self.start_another().await;
    }

    fn switch_muting(&mut self) {
        self.flow.is_muted = !self.flow.is_muted;
        if let Some(play) = self.page.play_mut() {
            play.news.phrases = Default::default();
        }
    }

    async fn ask_to_leave(&mut self, leave: Leave) {
        match self.leave_question(leave) {
            Some(question) => self.ask(question),
            None => self.leave(leave).await,
        }
    }

    fn leave_question(&self, leave: Leave) -> Option<Confirmation> {
        if matches!(&self.page, Page::Projector(projector) if !projector.organiser.is_over()) {
            return Some(Confirmation::QuitTournament(leave));
        }
        Some(Confirmation::Leave(leave, self.flow.leave_question(self.session()?, leave)?))
    }

    pub(crate) fn takes_input(&self) -> bool {
        !self.session().is_some_and(Session::is_settling)
    }
}
