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
        keys::{Action, Binding, step_around},
        widgets::{
            canvas::{Canvas, cells, row, wrapped},
            card, wordmark,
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
        let entry = from
            .filter(|entry| MenuEntry::ALL.contains(entry))
            .or_else(|| MenuEntry::recall(&*flow.services.memory));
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

/// The columns inside the card.
const WIDTH: u16 = 58;
const TITLE: usize = 18;
/// The columns before a summary: the cursor, the key and the title.
const BEFORE_SUMMARY: usize = TITLE + 6;
/// Rows that are kept free below the card, so that the entries stay put as a few games come and go.
const NEARBY_ROWS: usize = 4;

/// A line, and what a click on it does.
type Row = (Line<'static>, Option<Action>);

impl Menu {
    pub(crate) fn draw(
        &self,
        canvas: &mut Canvas<'_>,
        area: Rect,
        last_match: Option<&[String; 3]>,
    ) {
        let frame = card::frame(canvas);
        let width = WIDTH.min(area.width - frame.width);
        let gap = || (Line::default(), None);
        let is_roomy = area.height >= 15;
        let mut rows: Vec<Row> = Vec::from_iter(is_roomy.then(gap));
        if self.entries.is_empty() {
            rows.extend(
                wrapped(Search::INSTEAD, Theme::PLAIN, width).into_iter().map(|line| (line, None)),
            );
        }
        for (number, &entry) in (1..).zip(self.entries) {
            let words = [&format!("{number}"), entry.title(), entry.summary()];
            rows.push(self.choice(canvas.theme, width, Action::Entry(entry), words));
        }
        if let Some([score, ..]) = last_match {
            rows.extend([gap(), (Line::from(cut(score, width.into())).centered(), None)]);
        }
        let padding = usize::from(frame.height) + usize::from(is_roomy);
        let reserve = if is_roomy { NEARBY_ROWS } else { 0 };
        let mut block = wordmark::above(
            canvas,
            area,
            (width + frame.width).into(),
            rows.len() + padding + reserve,
        );
        if !self.games.is_empty() {
            rows.extend([gap(), (Line::styled("  Nearby", Theme::STRONG), None)]);
        }
        for game in &self.games {
            rows.push(self.choice(
                canvas.theme,
                width,
                Action::Pick(game.id),
                ["", &game.title(), &game.summary()],
            ));
        }
        // A long list grows over the game's name.
        block.height = cells(rows.len() + padding).min(area.height);
        if block.bottom() > area.bottom() {
            canvas.clear(area);
            block.y = area.bottom() - block.height;
        }

        let inside = card::draw(canvas, block, "Tic-tac-toe", "");
        let at = rows.iter().position(|(_, action)| action.is_some() && *action == self.cursor);
        let scrolled = at.map_or(0, |at| (at + 1).saturating_sub(inside.height.into()));
        for (index, (line, action)) in rows.into_iter().skip(scrolled).enumerate() {
            canvas.put(row(inside, index), line);
            if Some(index + scrolled) == at {
                canvas.highlight(row(inside, index));
            }
            canvas.hotspots.extend(action.map(|action| (row(inside, index), action)));
        }
    }

    /// A narrow window leaves out the entries' summaries, but a game's address is cut to fit.
    fn choice(
        &self,
        theme: Theme,
        width: u16,
        action: Action,
        [key, title, summary]: [&str; 3],
    ) -> Row {
        let cursor = if self.cursor == Some(action) { '›' } else { ' ' };
        let room = usize::from(width).saturating_sub(BEFORE_SUMMARY);
        let has_summary = width == WIDTH || (matches!(action, Action::Pick(_)) && room > 0);
        let line = Line::from(vec![
            Span::styled(format!("{cursor} {key:1}  "), theme.accent()),
            Span::raw(fitted(title, TITLE) + " "),
            Span::styled(
                if has_summary { cut(summary, room) } else { String::new() },
                Theme::FAINT,
            ),
        ]);
        (line, Some(action))
    }
}
