//! The lobby's page.

use std::time::Duration;

use termina::event::KeyCode::{Char, Enter};
use tictactoe_protocol::wire::Wish;
use tokio::time::Instant;

use super::{
    form::Form,
    keys::{Action, Binding},
};
use crate::{
    columns::cut,
    error::Error,
    game::Launcher,
    link::{LobbyEvent, LobbyLink},
    setup::{Kind, Plan},
    state::{Listing, Row},
};

/// The most columns that the hint for Enter takes, so that the other hints stay in sight.
const HINT_WIDTH: usize = 18;

pub(super) struct Lobby {
    pub(super) launcher: Launcher,
    /// Where to return if the server cannot be reached.
    pub(super) form: Form,
    pub(super) listing: Option<Listing>,
    /// An index into the listing's rows.
    pub(super) selected: usize,
    pub(super) is_reconnecting: bool,
    /// Why the player is back here.
    pub(super) note: Option<String>,
    link: LobbyLink,
}

impl Lobby {
    pub(super) fn start(launcher: Launcher, form: Form) -> Self {
        let link = launcher.follow_lobby();
        Self {
            launcher,
            form,
            listing: None,
            selected: 0,
            is_reconnecting: false,
            note: None,
            link,
        }
    }

    pub(super) fn reconnect(&mut self) {
        self.link = self.launcher.follow_lobby();
    }

    /// Waits for the list to change. Cancelling the wait loses nothing.
    pub(super) async fn next(&mut self) -> Result<(), Error> {
        match self.link.next().await? {
            LobbyEvent::Listing(listing) => self.show(listing),
            LobbyEvent::Lost => self.is_reconnecting = true,
        }
        Ok(())
    }

    /// The selection follows its row. Only the player's own seat, when it appears, takes it away.
    pub(super) fn show(&mut self, listing: Listing) {
        let has_own = |rows: &[Row]| matches!(rows.first(), Some(Row::Own(_)));
        let selected = self.rows().get(self.selected).map(Row::id);
        self.selected = match listing.rows.iter().position(|row| Some(row.id()) == selected) {
            _ if has_own(&listing.rows) && !has_own(self.rows()) => 0,
            Some(index) => index,
            None => self.selected.min(listing.rows.len().saturating_sub(1)),
        };
        (self.listing, self.is_reconnecting) = (Some(listing), false);
    }

    fn rows(&self) -> &[Row] {
        self.listing.as_ref().map_or(&[], |listing| &listing.rows)
    }

    pub(super) fn bindings(&self) -> Vec<Binding> {
        let chosen = self.rows().get(self.selected).map_or("play".into(), Row::action);
        vec![
            Binding::key(
                Enter,
                Action::Select,
                &cut(&chosen, HINT_WIDTH),
                "play or watch the selected row (or click it)",
            ),
            Binding::scroll().unhinted(),
            Binding::key(
                Char('w'),
                Action::Wait,
                "wait here",
                "wait in the list until someone picks you",
            ),
            Binding::key(
                Char('r'),
                Action::Open(Kind::Join),
                "room",
                "meet a friend in a private room",
            ),
            Binding::key(Char('c'), Action::Open(Kind::Computer), "computer", "play the computer"),
            Binding::key(
                Char('s'),
                Action::Open(Kind::Scores),
                "scores",
                "see the whole leaderboard",
            ),
            Binding::key(Char('o'), Action::Open(Kind::Local), "", "two people at one keyboard")
                .unhinted(),
        ]
    }

    /// Returns the plan that the player has chosen, if any.
    pub(super) fn act(&mut self, action: Action) -> Option<Plan> {
        self.note = None;
        let lobby = &self.launcher.plan;
        match action {
            Action::Step(_, rows) => {
                self.selected = self
                    .selected
                    .saturating_add_signed(rows.into())
                    .min(self.rows().len().saturating_sub(1));
                None
            }
            Action::Select => Some(match self.rows().get(self.selected) {
                Some(row) => lobby.for_lobby_row(row),
                None => lobby.for_lobby_wish(Wish::Anyone),
            }),
            Action::Pick(id) => {
                self.rows().iter().find(|row| row.id() == id).map(|row| lobby.for_lobby_row(row))
            }
            Action::Wait => Some(lobby.for_lobby_wish(Wish::Wait)),
            Action::Open(kind) => Some(lobby.for_lobby_choice(kind)),
            _ => None,
        }
    }

    /// When the waiting times next change.
    pub(super) fn next_second(&self, now: Instant) -> Option<Instant> {
        let waited = self.rows().iter().find_map(|row| row.waited(now))?;
        Some(now + Duration::from_secs(waited.as_secs() + 1) - waited)
    }
}
