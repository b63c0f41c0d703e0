//! What keys and clicks do, on each page and under each popup.

use std::mem;

use termina::event::{
    KeyCode::{Char, Enter, Escape},
    KeyEvent,
};
use tictactoe_protocol::wire::Phrase;

use super::{App, Popup, popup};
use crate::{
    error::Error,
    flow::{Home, Leave, MatchPlan, MenuEntry, Step, remember_screen_reader},
    platform::{Choices, Event, Level, Order, half_width},
    play::Session,
    screen::{
        keys::{self, Action, Binding},
        pages::{Page, menu::Choice},
    },
};

impl App {
    /// The keys that work now.
    pub(super) fn bindings(&self) -> Vec<Binding> {
        let yes_or_no = |yes, no| {
            vec![
                Binding::key(Char('y'), Action::Confirm, yes, yes),
                Binding::key(Char('n'), Action::Dismiss, no, no).or(&[Escape]),
            ]
        };
        let close = || Binding::key(Escape, Action::Dismiss, "close", "close");
        let mut bindings = match self.popup {
            None => return self.page_bindings(),
            Some(Popup::ConfirmForfeit(_) | Popup::ConfirmEnd) => yes_or_no("leave", "stay"),
            Some(Popup::ScreenReader { .. }) => yes_or_no("switch", "cancel"),
            Some(Popup::EndTournament(_)) => yes_or_no("end it", "go on"),
            Some(Popup::Trust(_)) => yes_or_no("trust it", "cancel"),
            Some(Popup::Phrases) => vec![
                Binding::digits(&Phrase::ALL.map(Action::Say), "say", "say that"),
                self.mute_binding(),
                close().or(&[Char('s'), Char('q')]),
            ],
            Some(Popup::Help | Popup::Warning(_)) => {
                vec![close().or(&[Enter, Char('?'), Char('q')])]
            }
        };
        if self.popup == Some(Popup::Help) && self.has_invitation() {
            bindings.push(Binding::copy());
        }
        bindings.push(Binding::scroll().unhinted());
        bindings
    }

    pub(super) fn page_bindings(&self) -> Vec<Binding> {
        let mut bindings = self.page.bindings();
        match &self.page {
            // In a form, letters are text.
            Page::Form(_) => {
                let quit = Binding::key(Escape, Action::Quit, "quit", "quit");
                bindings.push(self.back_binding().unwrap_or(quit));
                return bindings;
            }
            Page::Play(play) => {
                let session = play.session();
                if !session.mode().is_offline() && session.game().is_some() {
                    let mute = self.mute_binding();
                    bindings.push(if self.flow.is_muted { mute } else { mute.unhinted() });
                }
                // In a practice round, Esc has a meaning already.
                if !play.is_practising() {
                    bindings.extend(self.back_binding());
                }
            }
            // While someone is being chosen for removal, Esc has a meaning already.
            Page::Projector(projector) if projector.is_choosing() => {}
            Page::Entrant(_) if self.session().is_some() => {
                bindings.push(self.mute_binding().unhinted());
                bindings.extend(self.back_binding());
            }
            Page::Lobby(_) | Page::Table(_) | Page::Projector(_) | Page::Entrant(_) => {
                bindings.extend(self.back_binding())
            }
            Page::Menu(_) | Page::Blank => {}
        }
        bindings.extend([Binding::help(), Binding::quit()]);
        bindings
    }

    fn back_binding(&self) -> Option<Binding> {
        if self.flow.is_from_lobby() {
            return Some(Binding::key(Escape, Action::ToLobby, "lobby", "go back"));
        }
        (self.flow.home() == Home::Menu)
            .then(|| Binding::key(Escape, Action::ToMenu, "menu", "go back"))
    }

    fn mute_binding(&self) -> Binding {
        let brief = if self.flow.is_muted { "unmute" } else { "mute" };
        Binding::key(Char('m'), Action::Mute, brief, "hide or show what others say")
    }

    /// Returns whether the screen needs drawing again.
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

    /// Returns whether `event` has changed anything.
    async fn take(&mut self, event: &Event, action: Option<Action>) -> bool {
        // While the page is hidden, the player cannot see what a key would do.
        let just_quits = action == Some(Action::Quit) && !self.must_confirm_leaving();
        if self.targets.is_page_hidden && !just_quits {
            return false;
        }
        if let Some(action) = action {
            self.has_wrong_layout = false;
            self.act(action).await;
            return true;
        }
        if let (Page::Form(form), None) = (&mut self.page, &self.popup) {
            return form.edit(event);
        }
        let Event::Key(KeyEvent { code: Char(letter), .. }) = *event else { return false };
        let is_foreign = letter.is_alphabetic() && !half_width(letter).is_ascii();
        mem::replace(&mut self.has_wrong_layout, is_foreign) != is_foreign
    }

    /// Any action but scrolling and copying closes the popup.
    pub(crate) async fn act(&mut self, action: Action) {
        if let (Some(_), Action::Step(_, by)) = (&self.popup, action) {
            let most = self.targets.most_scroll;
            let by = by.clamp(-popup::PAGE, popup::PAGE);
            self.scroll = self.scroll.min(most).saturating_add_signed(by.into()).min(most);
            return;
        }
        self.scroll = 0;
        let popup = self.popup.take();
        if action == Action::Interrupt {
            return self.leave(Leave::Quit).await;
        }
        match popup {
            Some(Popup::ConfirmForfeit(leave)) if action == Action::Confirm => {
                self.leave(leave).await
            }
            Some(Popup::ConfirmEnd) if action == Action::Confirm => self.leave(Leave::Back).await,
            Some(Popup::ScreenReader { is_on }) if action == Action::Confirm => {
                self.set_screen_reader(!is_on)
            }
            Some(Popup::EndTournament(leave)) if action == Action::Confirm => {
                match (leave, &mut self.page) {
                    (Some(leave), _) => self.leave(leave).await,
                    (None, Page::Projector(projector)) => projector.act(Action::Order(Order::End)),
                    (None, _) => {}
                }
            }
            Some(Popup::Trust(changed)) => {
                let step = self.flow.trust(changed, action == Action::Confirm);
                self.go(step).await;
            }
            Some(Popup::Phrases) if action != Action::Dismiss => {
                self.act_without_popup(action).await
            }
            Some(Popup::Help) if action == Action::Copy => {
                self.act_on_page(action);
                self.popup = popup;
            }
            Some(_) => {}
            None => self.act_without_popup(action).await,
        }
    }

    async fn act_without_popup(&mut self, action: Action) {
        match action {
            Action::Phrases => self.popup = Some(Popup::Phrases),
            Action::Help => self.popup = Some(Popup::Help),
            Action::Mute => self.switch_muting(),
            Action::ToMenu | Action::ToLobby => self.ask_to_leave(Leave::Back).await,
            Action::Quit => self.ask_to_leave(Leave::Quit).await,
            Action::Order(Order::End) => self.popup = Some(Popup::EndTournament(None)),
            Action::Another => self.start_another().await,
            Action::Harder(level) => self.start_at_level(level).await,
            _ => match self.act_on_page(action) {
                Some(Ok(step)) => self.go(step).await,
                Some(Err(error)) => self.warn(error),
                None => {}
            },
        }
    }

    /// Returns the next step, if the action leads away from the page.
    fn act_on_page(&mut self, action: Action) -> Option<Result<Step, Error>> {
        match &mut self.page {
            Page::Menu(menu) => match menu.act(action)? {
                Choice::Game(game) => return Some(self.flow.pick(&game)),
                Choice::Entry(entry) => return self.open(entry),
            },
            Page::Form(form) => return form.act(action).map(|setup| Ok(self.flow.submit(setup))),
            Page::Lobby(lobby) => {
                return lobby.act(action).map(|choice| self.flow.choose(&lobby.plan, choice));
            }
            Page::Play(play) if action == Action::Copy => self.clipboard = play.copy_line(),
            Page::Play(play) => play.act(action),
            Page::Table(table) => table.act(action),
            Page::Projector(projector) if action == Action::Copy => {
                self.clipboard = projector.copy_line()
            }
            Page::Projector(projector) => projector.act(action),
            Page::Entrant(entrant) => entrant.act(action),
            Page::Blank => {}
        }
        None
    }

    fn open(&mut self, entry: MenuEntry) -> Option<Result<Step, Error>> {
        let memory = &*self.flow.services.memory;
        match entry {
            MenuEntry::Open(activity) => {
                entry.remember(memory);
                Some(self.flow.open(activity))
            }
            MenuEntry::ScreenReader => {
                let is_on =
                    memory.choices().is_ok_and(|choices| choices.screen_reader == Some(true));
                self.popup = Some(Popup::ScreenReader { is_on });
                None
            }
        }
    }

    fn set_screen_reader(&mut self, is_on: bool) {
        match remember_screen_reader(&*self.flow.services.memory, is_on) {
            Ok(()) if is_on => {
                self.warn(
                    "screen reader mode is on from the next start. This entry turns it off again",
                );
            }
            Ok(()) => self.warn("screen reader mode is off"),
            Err(error) => self.warn(error),
        }
    }

    async fn start_at_level(&mut self, harder: Level) {
        if let Page::Play(play) = &mut self.page
            && let MatchPlan::Computer { level, .. } = &mut play.launcher.plan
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
        if self.is_running_tournament() {
            self.popup = Some(Popup::EndTournament(Some(leave)));
        } else if self.must_confirm_leaving() {
            self.popup = Some(Popup::ConfirmForfeit(leave));
        } else if leave == Leave::Back && self.session().is_some_and(Session::has_offline_progress)
        {
            // Esc is also how people dismiss things, so it is easily pressed once too often.
            self.popup = Some(Popup::ConfirmEnd);
        } else {
            self.leave(leave).await;
        }
    }

    fn is_running_tournament(&self) -> bool {
        matches!(&self.page, Page::Projector(projector) if !projector.organiser.is_over())
    }

    fn must_confirm_leaving(&self) -> bool {
        self.is_running_tournament()
            || self.session().is_some_and(|session| self.flow.must_confirm_leaving(session))
    }

    pub(crate) fn takes_input(&self) -> bool {
        !self.session().is_some_and(Session::is_settling)
    }
}
