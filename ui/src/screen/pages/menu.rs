//! The first page: every way to play, and below them the nearby games as they come and go.

use ratatui_core::{
    layout::Rect,
    text::{Line, Span},
};

use crate::{
    error::Error,
    flow::{Flow, MenuEntry},
    online::Search,
    platform::{NearbyGame, Theme},
    screen::{
        canvas::Canvas,
        keys::{Action, Binding, step_around},
        layout::{cells, take_top, wrapped},
        widgets::{Item, LIST_MARGINS, card, list, under_wordmark},
    },
    text::{cut, fitted},
};

pub(crate) struct MenuPage {
    /// The menu's entries. There are none when the nearby games stand in for a `join` that found
    /// nobody here.
    entries: &'static [MenuEntry],
    games: Vec<NearbyGame>,
    /// What Enter does. This holds a game's id, so the cursor stays with that game when others come and go.
    cursor: Option<Action>,
    /// Whether the player has moved the cursor. Until then, the cursor goes to a game that appears.
    is_placed: bool,
    search: Option<Search>,
}

impl MenuPage {
    /// A menu whose cursor starts on the entry that the player comes back `from`, or else on the
    /// entry that was opened last time.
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

    /// Waits for the list to change. Cancel safe.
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

    /// Returns the nearby game that the player has chosen, if `action` chooses one.
    pub(crate) fn act(&mut self, action: Action) -> Option<&NearbyGame> {
        match action {
            Action::Pick(id) => self.games.iter().find(|game| game.id == id),
            Action::Step(_, by) => {
                let rows = self.rows();
                let at = rows.iter().position(|&row| Some(row) == self.cursor);
                self.cursor = rows.get(at.map_or(0, |at| step_around(at, by, rows.len()))).copied();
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

const TITLE: usize = 18;
/// The columns before a summary: the key and the title.
const BEFORE_SUMMARY: usize = TITLE + 3;
/// Rows that are kept free below the card, so that the entries stay put as a few games come and go.
const NEARBY_ROWS: u16 = 4;

impl MenuPage {
    pub(crate) fn draw(&self, canvas: &mut Canvas, area: Rect, last_match: Option<&[String; 3]>) {
        let (theme, frame) = (canvas.theme, card::frame(canvas));
        let inner_width = card::WIDTH.min(area.width - frame.width);
        let width = inner_width - LIST_MARGINS;
        let is_roomy = area.height >= 15;
        let mut items = Vec::from_iter(is_roomy.then(Item::default));
        if self.entries.is_empty() {
            let reason = wrapped(Search::INSTEAD, Theme::PLAIN, width);
            items.extend(reason.into_iter().map(|line| (line, None)));
        }
        for (number, &entry) in (1..).zip(self.entries) {
            let (title, summary) = entry.words();
            let summary = if inner_width == card::WIDTH { summary } else { "" };
            let line = line(theme, width, [&format!("{number}"), title, summary]);
            items.push((line, Some(Action::Entry(entry))));
        }
        if let Some([score, ..]) = last_match {
            let score = Line::from(cut(score, width.into())).centered();
            items.extend([Item::default(), (score, None)]);
        }
        let steady_rows = cells(items.len()) + NEARBY_ROWS * u16::from(is_roomy);
        if !self.games.is_empty() {
            items.extend([Item::default(), (Line::styled("Nearby", Theme::STRONG), None)]);
        }
        for game in &self.games {
            let line = line(theme, width, ["", &game.title(), &game.summary()]);
            items.push((line, Some(Action::Pick(game.id))));
        }
        let (rows, padding) = (cells(items.len()), frame.height + u16::from(is_roomy));
        let height = rows.max(steady_rows) + padding;
        let mut place = under_wordmark(canvas, area, inner_width + frame.width, height);
        let inside = card::draw(canvas, take_top(&mut place, rows + padding), "Tic-tac-toe", "");
        let selected =
            items.iter().position(|&(_, action)| action.is_some() && action == self.cursor);
        list(canvas, inside, items, selected);
    }
}

fn line(theme: Theme, width: u16, [key, title, summary]: [&str; 3]) -> Line<'static> {
    let room = usize::from(width).saturating_sub(BEFORE_SUMMARY);
    Line::from(vec![
        Span::styled(format!("{key:1}  "), theme.accent()),
        Span::raw(fitted(title, TITLE + 1)),
        Span::styled(cut(summary, room), Theme::FAINT),
    ])
}
