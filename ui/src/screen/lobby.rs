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
    error::Error,
    flow::{Kind, Launcher, Plan},
    online::{Listing, LobbyEvent, LobbyLink, Row},
    text::cut,
};

/// The most columns that the hint for Enter takes, so that the other hints stay in sight.
const HINT_WIDTH: usize = 18;
/// When the selected seat goes, an Enter within this time was still meant for it.
const REACTION_TIME: Duration = Duration::from_millis(1500);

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
    /// The open seat that was selected when it went, and when that was.
    gone: Option<(Row, Instant)>,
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
            gone: None,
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
        let meant = self.meant().cloned();
        let found =
            listing.rows.iter().position(|row| Some(row.key()) == meant.as_ref().map(Row::key));
        self.gone = match (meant, found.map(|index| &listing.rows[index])) {
            (Some(seat @ Row::Open(..)), None | Some(Row::Live(_))) => Some(
                self.gone
                    .take()
                    .filter(|(gone, _)| *gone == seat)
                    .unwrap_or((seat, Instant::now())),
            ),
            _ => None,
        };
        self.selected = match found {
            _ if has_own(&listing.rows) && !has_own(self.rows()) => 0,
            Some(index) => index,
            None => self.selected.min(listing.rows.len().saturating_sub(1)),
        };
        (self.listing, self.is_reconnecting) = (Some(listing), false);
    }

    /// The row that Enter would choose.
    fn meant(&self) -> Option<&Row> {
        match &self.gone {
            Some((seat, at)) if at.elapsed() < REACTION_TIME => Some(seat),
            _ => self.rows().get(self.selected),
        }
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
                self.gone = None;
                self.selected = self
                    .selected
                    .saturating_add_signed(rows.into())
                    .min(self.rows().len().saturating_sub(1));
                None
            }
            Action::Select => Some(match self.meant() {
                Some(row) => lobby.for_lobby_row(row),
                None => lobby.for_lobby_wish(Wish::Anyone),
            }),
            Action::Row(key) => {
                self.rows().iter().find(|row| row.key() == key).map(|row| lobby.for_lobby_row(row))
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
