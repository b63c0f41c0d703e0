//! What keys and clicks do, on each page and under each popup.

use termina::event::KeyCode::{Char, Enter, Escape};
use tictactoe_protocol::wire::Phrase;

use super::{App, Exit, Page, Popup};
use crate::{
    error::Error,
    platform::Event,
    play::Session,
    screen::{
        keys::{self, Action, Binding},
        pages::{form::Form, scores::Scores},
    },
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
            Some(Popup::Phrases) => vec![
                Binding::digits(&Phrase::ALL.map(Action::Say), "say", "say that"),
                self.mute_binding(),
                Binding::key(Escape, Action::No, "close", "close").or(&[Char('s'), Char('q')]),
            ],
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
        let back = match (&self.lobby, self.has_menu) {
            (Some(_), _) => Some(Binding::back("lobby")),
            (None, true) => Some(Binding::back("menu")),
            (None, false) => None,
        };
        let mut bindings = match &self.page {
            Page::Menu(menu) => return menu.bindings(),
            Page::Form(form) => {
                let quit = Binding::key(Escape, Action::Quit, "quit", "quit");
                return [form.bindings(), vec![back.unwrap_or(quit)]].concat();
            }
            Page::Play(play) => play.bindings(),
            Page::Scores(_) => Scores::bindings(),
            Page::Record(_) => vec![Binding::scroll()],
            Page::Lobby(lobby) => lobby.bindings(),
        };
        if self
            .session()
            .is_some_and(|session| !session.mode().is_offline() && session.game().is_some())
        {
            bindings.push(if self.is_muted {
                self.mute_binding()
            } else {
                self.mute_binding().unhinted()
            });
        }
        // In a practice round, Esc has a meaning already.
        if !matches!(&self.page, Page::Play(play) if play.is_practising()) {
            bindings.extend(back);
        }
        bindings.extend([Binding::help(), Binding::quit()]);
        bindings
    }

    fn mute_binding(&self) -> Binding {
        let brief = if self.is_muted { "unmute" } else { "mute" };
        Binding::key(Char('m'), Action::Mute, brief, "hide or show what others say")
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
            (_, Page::Play(play), _) if play.is_ignoring_keys() => return false,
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
            (_, Action::Say(_), Page::Play(play)) => play.act(action),
            (_, Action::Mute, Page::Play(play)) => {
                self.is_muted = !self.is_muted;
                play.news.phrases = Default::default();
            }
            (Some(_), ..) => {}
            (_, Action::Phrases, _) => self.popup = Some(Popup::Phrases),
            (_, Action::Help, _) => self.popup = Some(Popup::Help),
            (_, Action::Back, _) => self.ask_to_leave(Exit::Back).await,
            (_, Action::Quit, _) => self.ask_to_leave(Exit::ToShell).await,
            (_, Action::Another, _) => self.start_again().await,
            (_, _, Page::Lobby(lobby)) => {
                if let Some(plan) = lobby.act(action) {
                    self.open_from_lobby(plan).await;
                }
            }
            (_, _, Page::Menu(menu)) => {
                if let Some(setup) = menu.act(action, &self.services) {
                    self.open(setup).await;
                }
            }
            (_, _, Page::Form(form)) => {
                if form.act(action) {
                    let form = Form::clone(form);
                    self.start(form).await;
                }
            }
            (_, _, Page::Play(play)) => play.act(action),
            (_, _, Page::Scores(scores)) => scores.act(action),
            (_, _, Page::Record(record)) => record.act(action),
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
