//! The first page: every way to play, and below them the nearby games as they come and go.

use tokio::time::{Instant, timeout_at};

use super::{
    form::{Form, wrap},
    keys::{Action, Binding},
};
use crate::{
    error::Error,
    flow::{Kind, Setup},
    online::{NearbyGame, Search},
    platform::{Choices, Memory, Network, Services},
};

pub(super) struct Menu {
    pub(super) entries: &'static [Kind],
    pub(super) games: Vec<NearbyGame>,
    /// What Enter does. It holds a game's id, and so stays with that game when others come and go.
    pub(super) cursor: Option<Action>,
    /// Whether the player has put the cursor where it is. Until then, it goes to a game that appears.
    is_placed: bool,
    search: Option<Search>,
    /// A `join` that found nothing on this machine, and that the games stand in for.
    pub(super) refused: Option<Form>,
    /// Its error, which stands if no game has been found by then.
    failure: Option<(Error, Instant)>,
}

impl Menu {
    /// With the cursor on the entry that the player comes `back` from, if any.
    pub(super) fn new(back: Option<Kind>) -> Self {
        Self {
            entries: &Kind::ALL,
            games: vec![],
            cursor: Some(Action::Open(back.unwrap_or(Kind::ALL[0]))),
            is_placed: back.is_some(),
            search: None,
            refused: None,
            failure: None,
        }
    }

    /// With the cursor on the entry that was opened last time, until a nearby game appears.
    pub(super) fn first(memory: &dyn Memory) -> Self {
        let title = memory.choices().unwrap_or_default().entry;
        let last = Kind::ALL.into_iter().find(|kind| {
            title.as_ref().is_some_and(|title| title.eq_ignore_ascii_case(kind.title()))
        });
        Self { is_placed: false, ..Self::new(last) }
    }

    /// The nearby games alone, in place of the `join` in `form`.
    pub(super) fn instead_of(form: Form, error: Error, search: Search) -> Self {
        Self {
            entries: &[],
            cursor: None,
            search: Some(search),
            refused: Some(form),
            failure: Some((error, Instant::now() + NearbyGame::SEARCH_TIME)),
            ..Self::new(None)
        }
    }

    /// Waits for the list to change. Cancelling the wait loses nothing.
    pub(super) async fn next(&mut self, network: &dyn Network) -> Result<(), Error> {
        if self.search.is_none() {
            self.search = Search::start(network);
        }
        let Some(search) = &mut self.search else { return std::future::pending().await };
        let games = match self.failure {
            Some((_, deadline)) => timeout_at(deadline, search.next()).await.ok(),
            None => Some(search.next().await),
        };
        match (games, self.failure.take()) {
            (None, Some((error, _))) => return Err(error),
            (games, _) => self.show(games.unwrap_or_default()),
        }
        Ok(())
    }

    pub(super) fn show(&mut self, games: Vec<NearbyGame>) {
        self.games = games;
        if !self.is_placed
            && let Some(game) = self.games.iter().min_by_key(|game| game.announcement.is_full)
        {
            (self.cursor, self.is_placed) = (Some(Action::Pick(game.id)), true);
        }
        // An Enter that was meant for a game that has gone must not open something else.
        if self.cursor.is_some_and(|cursor| !self.rows().contains(&cursor)) {
            (self.cursor, self.is_placed) = (None, !self.games.is_empty());
        }
    }

    pub(super) fn bindings(&self) -> Vec<Binding> {
        let entries = Vec::from_iter(self.entries.iter().map(|&kind| Action::Open(kind)));
        let mut bindings = Vec::new();
        if !entries.is_empty() {
            bindings.push(Binding::digits(&entries, "open", "open that entry"));
        }
        bindings.extend(Binding::cursor("open the entry at the cursor"));
        bindings.extend([Binding::help(), Binding::quit()]);
        bindings
    }

    /// Returns what the player has chosen, if `action` chooses.
    pub(super) fn act(
        &mut self,
        action: Action,
        services: &Services,
    ) -> Option<Result<Setup, Error>> {
        let memory = &*services.memory;
        match action {
            Action::Select => self.act(self.cursor?, services),
            Action::Open(kind) => {
                // Where the cursor starts is not worth a warning.
                let _ = memory
                    .choose(Choices { entry: Some(kind.title().into()), ..Choices::default() });
                Some(Setup::from_menu(kind, memory).map_err(Error::from))
            }
            Action::Pick(id) => {
                let refused = self.refused.as_ref().map(|form| &form.setup.plan);
                Some(self.games.iter().find(|game| game.id == id)?.setup(refused, services))
            }
            Action::Step(_, by) => {
                let rows = self.rows();
                let at = rows.iter().position(|&row| Some(row) == self.cursor);
                self.cursor = rows.get(at.map_or(0, |at| wrap(at, by, rows.len()))).copied();
                self.is_placed = self.cursor.is_some();
                None
            }
            _ => None,
        }
    }

    fn rows(&self) -> Vec<Action> {
        let entries = self.entries.iter().map(|&kind| Action::Open(kind));
        entries.chain(self.games.iter().map(|game| Action::Pick(game.id))).collect()
    }
}
