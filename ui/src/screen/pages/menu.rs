//! The first page: every way to play, and below them the nearby games as they come and go.

use ratatui::{
    layout::Rect,
    text::{Line, Span},
};
use tictactoe_protocol::rules::Mark;
use tokio::time::{Instant, timeout_at};

use super::form::{Form, wrap};
use crate::{
    error::Error,
    flow::{Kind, Setup},
    online::{NearbyGame, Search},
    platform::{Choices, Memory, Network, Services},
    screen::{
        keys::{Action, Binding},
        theme::Theme,
        widgets::{
            art::{self, Fill},
            canvas::{Canvas, cells, middle, row, wrapped},
        },
    },
    text::{cut, fitted},
};

pub(crate) struct Menu {
    pub(crate) entries: &'static [Kind],
    pub(crate) games: Vec<NearbyGame>,
    /// What Enter does. It holds a game's id, and so stays with that game when others come and go.
    pub(crate) cursor: Option<Action>,
    /// Whether the player has put the cursor where it is. Until then, it goes to a game that appears.
    is_placed: bool,
    search: Option<Search>,
    /// A `join` that found nothing on this machine, and that the games stand in for.
    pub(crate) refused: Option<Form>,
    /// Its error, which stands if no game has been found by then.
    failure: Option<(Error, Instant)>,
}

impl Menu {
    /// With the cursor on the entry that the player comes `back` from, if any.
    pub(crate) fn new(back: Option<Kind>) -> Self {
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
    pub(crate) fn first(memory: &dyn Memory) -> Self {
        let title = memory.choices().unwrap_or_default().entry;
        let last = Kind::ALL.into_iter().find(|kind| {
            title.as_ref().is_some_and(|title| title.eq_ignore_ascii_case(kind.title()))
        });
        Self { is_placed: false, ..Self::new(last) }
    }

    /// The nearby games alone, in place of the `join` in `form`.
    pub(crate) fn instead_of(form: Form, error: Error, search: Search) -> Self {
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
    pub(crate) async fn next(&mut self, network: &dyn Network) -> Result<(), Error> {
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

    pub(crate) fn show(&mut self, games: Vec<NearbyGame>) {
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

    pub(crate) fn bindings(&self) -> Vec<Binding> {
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
    pub(crate) fn act(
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

const WIDE: usize = 57;
const NARROW: usize = 22;
const TITLE: usize = 18;
const SUMMARY: usize = 33;

/// A line, and what a click on it does.
type Row = (Line<'static>, Option<Action>);

pub(crate) fn draw(
    canvas: &mut Canvas<'_>,
    area: Rect,
    menu: &Menu,
    last_match: Option<&[String; 3]>,
) {
    let theme = canvas.theme;
    let width = if usize::from(area.width) >= WIDE { WIDE } else { NARROW };
    let mut lines = Vec::new();
    if area.height >= 18 && width == WIDE {
        lines.extend(logo(theme));
        lines.push(Line::default());
    }
    lines.extend([Line::styled("Tic-tac-toe", Theme::STRONG).centered(), Line::default()]);
    if menu.refused.is_some() {
        lines.extend(wrapped(Search::INSTEAD, Theme::PLAIN, cells(width)));
    }
    let mut rows: Vec<Row> = lines.into_iter().map(|line| (line, None)).collect();
    let choice = |action, key: String, title: &str, summary: String| {
        let (cursor, style) =
            if menu.cursor == Some(action) { ('›', theme.accent()) } else { (' ', Theme::PLAIN) };
        let title = Span::styled(format!("{cursor} {key:1}  {} ", fitted(title, TITLE)), style);
        (Line::from(vec![title, Span::styled(summary, Theme::FAINT)]), Some(action))
    };
    for (number, &kind) in (1..).zip(menu.entries) {
        rows.push(choice(
            Action::Open(kind),
            format!("{number}"),
            kind.title(),
            kind.summary().into(),
        ));
    }
    if let Some([score, ..]) = last_match {
        rows.extend([(Line::default(), None), (Line::from(cut(score, width)).centered(), None)]);
    }
    // While there is room below, the entries stay put as games come and go, so no click goes astray.
    let mut block = middle(area, width, rows.len());
    if !menu.games.is_empty() {
        rows.extend([(Line::default(), None), (Line::styled("  Nearby", Theme::STRONG), None)]);
    }
    for game in &menu.games {
        let summary = cut(&game.summary(), SUMMARY);
        rows.push(choice(Action::Pick(game.id), String::new(), &game.title(), summary));
    }
    block.height = cells(rows.len()).min(area.height);
    block.y = block.y.min(area.bottom() - block.height);

    let at = rows.iter().position(|(_, action)| action.is_some() && *action == menu.cursor);
    let scrolled = at.map_or(0, |at| (at + 1).saturating_sub(block.height.into()));
    for (index, (line, action)) in rows.into_iter().skip(scrolled).enumerate() {
        canvas.put(row(block, index), line);
        canvas.hotspots.extend(action.map(|action| (row(block, index), action)));
    }
}

fn logo(theme: Theme) -> impl Iterator<Item = Line<'static>> {
    (0..3).map(move |index| {
        let part = |mark| {
            let fill = if theme.unicode { Fill::Solid } else { Fill::Character(art::letter(mark)) };
            let art = &art::mark(mark, 5, fill)[index];
            Span::styled(format!(" {art} "), theme.mark(mark))
        };
        Line::from_iter([Mark::X, Mark::O, Mark::X].map(part)).centered()
    })
}
