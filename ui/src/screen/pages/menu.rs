//! The first page: every way to play, and below them the nearby games as they come and go.

use ratatui::{
    layout::Rect,
    text::{Line, Span},
};
use tictactoe_protocol::rules::Mark;

use super::form::wrap;
use crate::{
    error::Error,
    flow::{Flow, MenuEntry},
    online::Search,
    platform::{NearbyGame, Theme},
    screen::{
        keys::{Action, Binding},
        widgets::{
            art::{self, Fill},
            canvas::{Canvas, cells, middle, row, wrapped},
        },
    },
    text::{cut, fitted},
};

pub(crate) struct Menu {
    /// Empty when the nearby games stand in for a `join` that found nobody on this machine.
    entries: &'static [MenuEntry],
    games: Vec<NearbyGame>,
    /// What Enter does. This holds a game's id, so the cursor stays with that game when others come and go.
    cursor: Option<Action>,
    /// Whether the player has moved the cursor. Until then, the cursor goes to a game that appears.
    is_placed: bool,
    search: Option<Search>,
}

pub(crate) enum Choice {
    Entry(MenuEntry),
    Game(NearbyGame),
}

impl Menu {
    /// The cursor starts on the entry that the player comes back `from`, or else on the entry that
    /// was opened last time.
    pub(crate) fn new(flow: &Flow, from: Option<MenuEntry>) -> Self {
        let entry = from.or_else(|| MenuEntry::recall(&*flow.services.memory));
        Self {
            entries: &MenuEntry::ALL,
            games: vec![],
            cursor: Some(Action::Entry(entry.unwrap_or(MenuEntry::ALL[0]))),
            is_placed: from.is_some(),
            search: flow.search(),
        }
    }

    pub(crate) const fn nearby_only(search: Search) -> Self {
        Self { entries: &[], games: vec![], cursor: None, is_placed: false, search: Some(search) }
    }

    /// Waits for the list to change. Cancelling the wait loses nothing.
    pub(crate) async fn next(&mut self) -> Result<(), Error> {
        let Some(search) = &mut self.search else { return std::future::pending().await };
        let games = search.next().await?;
        self.show(games);
        Ok(())
    }

    pub(crate) fn show(&mut self, games: Vec<NearbyGame>) {
        self.games = games;
        if !self.is_placed
            && let Some(game) = self.games.iter().min_by_key(|game| game.announcement.is_full)
        {
            self.cursor = Some(Action::Pick(game.id));
            self.is_placed = true;
        }
        // An Enter that was meant for a game that has gone must not open something else.
        if self.cursor.is_some_and(|cursor| !self.rows().contains(&cursor)) {
            self.cursor = None;
            self.is_placed = !self.games.is_empty();
        }
    }

    pub(crate) fn bindings(&self) -> Vec<Binding> {
        let entries = Vec::from_iter(self.entries.iter().map(|&entry| Action::Entry(entry)));
        let mut bindings = Vec::new();
        if !entries.is_empty() {
            bindings.push(Binding::digits(&entries, "open", "open that entry"));
        }
        // With no cursor, Enter selects nothing.
        let chosen = self.cursor.unwrap_or(Action::Select);
        bindings.extend(Binding::cursor(chosen, "open the entry at the cursor"));
        bindings
    }

    /// Returns what the player has chosen, if `action` chooses.
    pub(crate) fn act(&mut self, action: Action) -> Option<Choice> {
        match action {
            Action::Entry(entry) => Some(Choice::Entry(entry)),
            Action::Pick(id) => {
                self.games.iter().find(|game| game.id == id).cloned().map(Choice::Game)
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
        let entries = self.entries.iter().map(|&entry| Action::Entry(entry));
        entries.chain(self.games.iter().map(|game| Action::Pick(game.id))).collect()
    }
}

const WIDE: usize = 57;
const NARROW: usize = 22;
const TITLE: usize = 18;
const SUMMARY: usize = 33;

/// A line, and what a click on it does.
type Row = (Line<'static>, Option<Action>);

impl Menu {
    pub(crate) fn draw(
        &self,
        canvas: &mut Canvas<'_>,
        area: Rect,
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
        if self.entries.is_empty() {
            lines.extend(wrapped(Search::INSTEAD, Theme::PLAIN, cells(width)));
        }
        let mut rows: Vec<Row> = lines.into_iter().map(|line| (line, None)).collect();
        let choice = |action, key: String, title: &str, summary: String| {
            let (cursor, style) = if self.cursor == Some(action) {
                ('›', theme.accent())
            } else {
                (' ', Theme::PLAIN)
            };
            let title = Span::styled(format!("{cursor} {key:1}  {} ", fitted(title, TITLE)), style);
            (Line::from(vec![title, Span::styled(summary, Theme::FAINT)]), Some(action))
        };
        for (number, &entry) in (1..).zip(self.entries) {
            rows.push(choice(
                Action::Entry(entry),
                format!("{}", number % 10),
                entry.title(),
                entry.summary().into(),
            ));
        }
        if let Some([score, ..]) = last_match {
            rows.extend([
                (Line::default(), None),
                (Line::from(cut(score, width)).centered(), None),
            ]);
        }
        // While there is room below, the entries stay put as games come and go, so no click goes astray.
        let mut block = middle(area, width, rows.len());
        if !self.games.is_empty() {
            rows.extend([(Line::default(), None), (Line::styled("  Nearby", Theme::STRONG), None)]);
        }
        for game in &self.games {
            let summary = cut(&game.summary(), SUMMARY);
            rows.push(choice(Action::Pick(game.id), String::new(), &game.title(), summary));
        }
        block.height = cells(rows.len()).min(area.height);
        block.y = block.y.min(area.bottom() - block.height);

        let at = rows.iter().position(|(_, action)| action.is_some() && *action == self.cursor);
        let scrolled = at.map_or(0, |at| (at + 1).saturating_sub(block.height.into()));
        for (index, (line, action)) in rows.into_iter().skip(scrolled).enumerate() {
            canvas.put(row(block, index), line);
            canvas.hotspots.extend(action.map(|action| (row(block, index), action)));
        }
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
