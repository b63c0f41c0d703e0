//! The lobby's page: `Play`, then who waits and who plays, beside the top of the leaderboard.

use std::{iter, time::Duration};

use ratatui_core::{
    layout::Rect,
    text::{Line, Span},
};
use termina::event::KeyCode::{Char, Enter};
use tictactoe_protocol::{text::Name, wire::Standing};
use unicode_width::UnicodeWidthStr;

use super::PageEvent;
use crate::{
    error::Error,
    flow::{LobbyChoice, LobbyKey, LobbyVisit},
    online::{Leaderboard, Listing, LobbyEvent, LobbyLink, Row, RowKey},
    platform::{Services, Theme, Venue},
    play::{Notice, distinct},
    screen::{
        canvas::Canvas,
        keys::{Action, Binding},
        layout::{cells, take_bottom, take_left, wrapped},
        widgets::{Item, LIST_MARGINS, bar, card, list, under_wordmark},
    },
    text::{cut, minutes},
};

/// The most columns that the hint for Enter takes, so that the other hints stay in sight.
const HINT_WIDTH: usize = 18;

pub(crate) struct LobbyPage {
    pub(crate) visit: LobbyVisit,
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

impl LobbyPage {
    pub(crate) fn start(visit: LobbyVisit, services: &Services) -> Self {
        Self {
            link: visit.follow(services),
            own_name: visit.own_name(services),
            is_unranked: services.network.venue() == Venue::Unranked,
            visit,
            is_reconnecting: false,
            listing: None,
            selected: None,
            note: None,
        }
    }

    /// Waits for the list to change. Cancel safe.
    pub(crate) async fn next(&mut self) -> Result<PageEvent, Error> {
        match self.link.next().await? {
            LobbyEvent::Listing(listing) => {
                self.show(listing);
                Ok(PageEvent::Listed)
            }
            LobbyEvent::Lost => {
                self.is_reconnecting = true;
                Ok(PageEvent::Shown)
            }
        }
    }

    /// Takes a new listing. The selection follows its row, and goes back to `Play` when that row
    /// goes. Only the player's own seat, when that appears, takes the selection.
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
            None => (Action::Lobby(LobbyKey::Play), "play".into()),
        };
        let full = "play or watch the selected row (or click it)";
        let mut bindings =
            vec![Binding::key(Enter, action, &brief, full), Binding::scroll().unhinted()];
        // `Play` is the first row, and so needs no letter.
        for (key, letter, word, full) in LobbyKey::ALL.into_iter().skip(1) {
            bindings.push(Binding::key(Char(letter), Action::Lobby(key), word, full));
        }
        if self.listing.as_ref().is_some_and(Listing::is_taken) {
            let seeks = [LobbyKey::Play, LobbyKey::Wait].map(Action::Lobby);
            bindings.retain(|binding| !binding.keys.iter().any(|(_, does)| seeks.contains(does)));
        }
        bindings
    }

    /// Carries out `action`, and returns what the player has chosen, if anything.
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
            Action::Row(key) => self.row(key).cloned().map(LobbyChoice::Row),
            Action::Lobby(key) => Some(LobbyChoice::Key(key)),
            _ => None,
        }
    }
}

const MAX_WIDTH: u16 = 110;
/// The cards' rows, which grow with the window once the game's name has its room above them.
const MIN_HEIGHT: u16 = 17;
const MAX_HEIGHT: u16 = 28;
const LIST_MIN_WIDTH: u16 = 42;
const SIDE_MIN_WIDTH: u16 = 35;
/// The columns between a match's two names.
const SCORE_WIDTH: usize = 9;

impl LobbyPage {
    pub(crate) fn draw(&self, canvas: &mut Canvas, area: Rect) {
        let server = self.visit.server.destination();
        let place = match &self.listing {
            Some(listing) => format!("{} here · {server}", listing.status.players),
            None => server.to_string(),
        };
        let body = bar::header(canvas, area, "Tic-tac-toe", &place);
        let Some(listing) = &self.listing else {
            return canvas.centred(wrapped("Connecting…", canvas.theme.accent(), body.width), body);
        };
        let height = (body.height * 2 / 3).clamp(MIN_HEIGHT, MAX_HEIGHT);
        let mut rest = under_wordmark(canvas, body, MAX_WIDTH, height);
        let note = self.note(canvas.theme, rest.width);
        let foot = take_bottom(&mut rest, cells(note.len()).min(body.height / 3));
        canvas.centred(note, foot);

        let frame = card::frame(canvas);
        let is_wide = rest.width > LIST_MIN_WIDTH + SIDE_MIN_WIDTH;
        let side_width = if is_wide { SIDE_MIN_WIDTH.max(rest.width * 2 / 5) + 1 } else { 0 };
        let list_width = rest.width - side_width;
        let items = items(canvas, listing, (list_width - frame.width - LIST_MARGINS).into());
        let main = take_left(&mut rest, list_width);
        take_left(&mut rest, 1);

        let you = self.own_name.as_ref().map(|name| format!("you are {}", name.shown()));
        let inside = card::draw(canvas, main, "Lobby", &you.unwrap_or_default());
        let selected = Some(self.selected.map_or(Action::Lobby(LobbyKey::Play), Action::Row));
        let selected = items.iter().position(|&(_, action)| action == selected);
        list(canvas, inside, items, selected);
        let inside = card::draw(canvas, rest, "Leaderboard", "");
        draw_leaderboard(canvas, inside, &listing.top);
    }

    fn note(&self, theme: Theme, width: u16) -> Vec<Line<'static>> {
        let trouble =
            if self.is_reconnecting { Some("Reconnecting.") } else { self.note.as_deref() };
        match trouble {
            Some(trouble) => wrapped(trouble, theme.warning(), width),
            None if self.is_unranked => wrapped(&Notice::Unranked.text(), Theme::PLAIN, width),
            None => vec![],
        }
    }
}

/// `Play`, and then the rows under their headings.
fn items(canvas: &mut Canvas, listing: &Listing, width: usize) -> Vec<Item> {
    let has_gaps = canvas.buffer.area.height >= 16;
    let heading = |text| {
        let heading = (Line::styled(cut(text, width), Theme::FAINT), None);
        has_gaps.then(Item::default).into_iter().chain([heading])
    };
    let item = |name: Span<'static>, detail: String, action| {
        // A name matters more than its detail.
        let gap = width.saturating_sub(name.width() + detail.width());
        let detail = if gap > 0 { " ".repeat(gap) + &detail } else { String::new() };
        (Line::from(vec![name, Span::styled(detail, Theme::FAINT)]), Some(action))
    };
    if listing.is_taken() {
        return heading(Listing::TAKEN).collect();
    }
    let opponent = listing.first_waiting().map_or("whoever comes next", |seat| seat.name.shown());
    let play = Span::styled("Play", canvas.theme.accent());
    let mut items = vec![item(play, format!("against {opponent}"), Action::Lobby(LobbyKey::Play))];
    if !listing.rows.iter().any(Row::is_seat) {
        items.extend(heading("Nobody is waiting."));
    }
    for rows in listing.rows.chunk_by(|one, next| one.heading() == next.heading()) {
        items.extend(heading(rows[0].heading()));
        for row in rows {
            let name = Span::raw(cut(&names(row, width), width));
            items.push(item(name, detail(canvas, row), Action::Row(row.key())));
        }
    }
    items
}

fn names(row: &Row, width: usize) -> String {
    match row {
        Row::Own(seat) => format!("Return to {}", seat.opponent.shown()),
        Row::Open(seat, _) => seat.name.shown().into(),
        Row::Live(live) => {
            let ([one, two], [won, lost]) = (distinct(&live.names).0, live.score.wins.0);
            let [one, two] =
                [one, two].map(|name| cut(&name, width.saturating_sub(SCORE_WIDTH) / 2));
            format!("{one}  {won} – {lost}  {two}")
        }
    }
}

fn detail(canvas: &mut Canvas, row: &Row) -> String {
    let Some(waited) = row.waited(canvas.now) else { return row.detail() };
    canvas.expire_at(canvas.now + (Duration::from_secs(waited.as_secs() + 1) - waited));
    format!("{} {:>6}", row.detail(), minutes(waited.as_secs().try_into().unwrap_or(u32::MAX)))
}

fn draw_leaderboard(canvas: &mut Canvas, area: Rect, top: &[Standing]) {
    if top.is_empty() {
        return canvas.put(Line::styled("No rounds yet.", Theme::FAINT), area);
    }
    let lines = Leaderboard::short_table(top, None, area.width.into());
    let styles = [Theme::FAINT, Theme::STRONG].into_iter().chain(iter::repeat(Theme::PLAIN));
    let lines = iter::zip(lines, styles).map(|(line, style)| Line::styled(line, style));
    canvas.put(Vec::from_iter(lines), area);
}
