//! What keys and clicks do, on each page and under each popup.

use termina::event::KeyCode::{Char, Enter, Escape};

use super::{App, Exit, Page, Popup};
use crate::{
    error::Error,
    input::Event,
    screen::{
        form::{Form, wrap},
        keys::{self, Action, Binding},
        scores::Scores,
    },
    setup::Kind,
    state::Session,
};

impl App {
    /// The keys that work now.
    pub(in crate::screen) fn bindings(&self) -> Vec<Binding> {
        let yes_or_no = |yes, no| {
            vec![
                Binding::key(Char('y'), Action::Yes, yes, yes),
                Binding::key(Char('n'), Action::No, no, no).or(&[Escape]),
            ]
        };
        match self.popup {
            None => self.page_bindings(),
            Some(Popup::ConfirmForfeit(_)) => yes_or_no("leave", "stay"),
            Some(Popup::Trust(_)) => yes_or_no("trust it", "cancel"),
            Some(Popup::Help | Popup::Warning(_)) => {
                vec![Binding::key(Escape, Action::No, "close", "close").or(&[
                    Enter,
                    Char('?'),
                    Char('q'),
                ])]
            }
        }
    }

    pub(in crate::screen) fn page_bindings(&self) -> Vec<Binding> {
        let (mut bindings, menu) = match &self.page {
            Page::Menu(_) => {
                let digits =
                    Binding::digits(&Kind::ALL.map(Action::Open), "open", "open that entry");
                ([&[digits], &Binding::cursor("open the entry at the cursor")[..]].concat(), false)
            }
            Page::Form(form) => {
                let quit = Binding::key(Escape, Action::Quit, "quit", "quit");
                let back = if self.has_menu { Binding::menu() } else { quit };
                return [form.bindings(), vec![back]].concat();
            }
            Page::Play(play) => (play.bindings(), self.has_menu),
            Page::Scores(_) => (Scores::bindings(), self.has_menu),
        };
        bindings.extend(menu.then(Binding::menu));
        bindings.extend([Binding::help(), Binding::quit()]);
        bindings
    }

    /// Returns whether the screen needs drawing again.
    pub(in crate::screen) async fn handle(&mut self, event: Event) -> bool {
        let action = match event {
            Event::Key(key) => keys::action(&self.bindings(), key),
            Event::Click(column, row) => {
                let mut hotspots = self.targets.hotspots.iter();
                hotspots
                    .find(|(area, _)| area.contains((column, row).into()))
                    .map(|&(_, action)| action)
            }
            Event::Paste(_) => None,
        };
        let just_quits = action == Some(Action::Quit) && !self.would_forfeit();
        match (action, &mut self.page, &self.popup) {
            // The player cannot see what a key would do.
            _ if self.targets.is_page_hidden && !just_quits => return false,
            (Some(action), ..) => self.act(action).await,
            (None, Page::Form(form), None) => return form.edit(&event),
            (None, ..) => return false,
        }
        true
    }

    pub(in crate::screen) async fn act(&mut self, action: Action) {
        match (self.popup.take(), action, &mut self.page) {
            (_, Action::Interrupt, _) => self.leave(Exit::ToShell).await,
            (Some(Popup::ConfirmForfeit(exit)), Action::Yes, _) => self.leave(exit).await,
            (Some(Popup::Trust(changed)), Action::Yes, _) => self.trust(&changed).await,
            (Some(Popup::Trust(changed)), ..) => self.give_up(Error::ChangedKey(changed)).await,
            (Some(_), ..) => {}
            (_, Action::Help, _) => self.popup = Some(Popup::Help),
            (_, Action::Back, _) => self.ask_to_leave(Exit::ToMenu).await,
            (_, Action::Quit, _) => self.ask_to_leave(Exit::ToShell).await,
            (_, Action::Another, _) => self.start_again().await,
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
            (_, _, Page::Play(play)) => play.act(action),
            (_, _, Page::Scores(scores)) => scores.act(action),
        }
    }

    async fn ask_to_leave(&mut self, exit: Exit) {
        if self.would_forfeit() {
            self.popup = Some(Popup::ConfirmForfeit(exit));
        } else {
            self.leave(exit).await;
        }
    }

    fn would_forfeit(&self) -> bool {
        self.leaving.is_none() && self.session().is_some_and(Session::would_forfeit)
    }

    pub(in crate::screen) fn takes_input(&self) -> bool {
        !self.session().is_some_and(Session::is_settling)
    }

    /// Pages with something to copy, an invitation or an id, leave the mouse free for selecting text.
    pub(in crate::screen) fn wants_mouse(&self) -> bool {
        !matches!(self.page, Page::Scores(_))
            && self.session().is_none_or(|session| session.game().is_some())
    }
}
