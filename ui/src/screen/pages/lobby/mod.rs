//! The lobby's page: `Play`, then who waits and who plays, beside the top of the leaderboard.

mod draw;

use std::iter;

use termina::event::KeyCode::{Char, Enter};
use tictactoe_protocol::{text::Name, wire::Wish};

use super::Change;
use crate::{
    error::Error,
    flow::{Activity, LobbyChoice, LobbyPlan},
    online::{Listing, LobbyEvent, LobbyLink, Row, RowKey},
    platform::Services,
    screen::keys::{Action, Binding},
    text::cut,
};

/// The most columns that the hint for Enter takes, so that the other hints stay in sight.
const HINT_WIDTH: usize = 18;

/// What else there is to do: the key, its action, a word for the hint bar and a phrase.
const SHORTCUTS: [(char, Action, &str, &str); 6] = [
    ('w', Action::Wait, "wait", "wait until you are picked"),
    ('r', Action::Open(Activity::Join), "room", "meet a friend in a room"),
    ('c', Action::Open(Activity::Computer), "computer", "play the computer"),
    ('o', Action::Open(Activity::Local), "", "two at one keyboard"),
    ('s', Action::Open(Activity::Scores), "scores", "the whole leaderboard"),
    ('n', Action::Rename, "name", "change your name"),
];

pub(crate) struct Lobby {
    pub(crate) plan: LobbyPlan,
    link: LobbyLink,
    is_reconnecting: bool,
    listing: Option<Listing>,
    /// The selected row of the listing. With none, `Play` is selected.
    selected: Option<RowKey>,
    own_name: Option<Name>,
    is_unranked: bool,
    /// Why the player is back here.
    pub(crate) note: Option<String>,
}

impl Lobby {
    pub(crate) fn start(plan: LobbyPlan, services: &Services) -> Self {
        Self {
            link: plan.follow(services),
            own_name: plan.own_name(services),
            is_unranked: services.network.is_unranked(),
            plan,
            is_reconnecting: false,
            listing: None,
            selected: None,
            note: None,
        }
    }

    /// Waits for the list to change. Cancelling the wait loses nothing.
    pub(crate) async fn next(&mut self) -> Result<Change, Error> {
        match self.link.next().await? {
            LobbyEvent::Listing(listing) => {
                self.show(listing);
                Ok(Change::Listed)
            }
            LobbyEvent::Lost => {
                self.is_reconnecting = true;
                Ok(Change::Shown)
            }
        }
    }

    /// The selection follows its row, and goes back to `Play` when that row goes. Only the player's
    /// own seat, when that appears, takes the selection.
    pub(crate) fn show(&mut self, listing: Listing) {
        if let Some(own @ Row::Own(_)) = listing.rows.first()
            && self.row(own.key()).is_none()
        {
            self.selected = Some(own.key());
        }
        self.listing = Some(listing);
        self.selected = self.selected.filter(|&key| self.row(key).is_some());
        self.is_reconnecting = false;
    }

    pub(crate) const fn listing(&self) -> Option<&Listing> {
        self.listing.as_ref()
    }

    fn rows(&self) -> &[Row] {
        self.listing.as_ref().map_or(&[], |listing| &listing.rows)
    }

    fn row(&self, key: RowKey) -> Option<&Row> {
        self.rows().iter().find(|row| row.key() == key)
    }

    pub(crate) fn bindings(&self) -> Vec<Binding> {
        let (action, brief) = match self.selected.and_then(|key| self.row(key)) {
            Some(row) => (Action::Row(row.key()), cut(&row.action(), HINT_WIDTH)),
            None => (Action::Play, "play".into()),
        };
        let full = "play or watch the selected row (or click it)";
        let mut bindings =
            vec![Binding::key(Enter, action, &brief, full), Binding::scroll().unhinted()];
        for (letter, action, brief, full) in SHORTCUTS {
            let binding = Binding::key(Char(letter), action, brief, full);
            bindings.push(if brief.is_empty() { binding.unhinted() } else { binding });
        }
        bindings
    }

    /// Returns what the player has chosen, if anything.
    pub(crate) fn act(&mut self, action: Action) -> Option<LobbyChoice> {
        self.note = None;
        match action {
            Action::Step(_, by) => {
                let keys: Vec<_> =
                    iter::once(None).chain(self.rows().iter().map(|row| Some(row.key()))).collect();
                let at = keys.iter().position(|&key| key == self.selected).unwrap_or(0);
                self.selected = keys[at.saturating_add_signed(by.into()).min(keys.len() - 1)];
                None
            }
            Action::Play => Some(LobbyChoice::Seek(Wish::Anyone)),
            Action::Row(key) => self.row(key).cloned().map(LobbyChoice::Row),
            Action::Wait => Some(LobbyChoice::Seek(Wish::Wait)),
            Action::Open(activity) => Some(LobbyChoice::Open(activity)),
            Action::Rename => Some(LobbyChoice::Rename),
            _ => None,
        }
    }
}
