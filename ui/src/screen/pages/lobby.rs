//! The lobby's page: the list, and beside or below it the top of the leaderboard.

use std::time::Duration;

use ratatui::{
    layout::Rect,
    text::{Line, Span, Text},
};
use termina::event::KeyCode::{Char, Enter};
use tictactoe_protocol::{
    rules::Seat,
    wire::{Standing, Wish},
};
use tokio::time::Instant;
use unicode_width::UnicodeWidthStr;

use crate::{
    error::Error,
    flow::{Activity, LobbyChoice, LobbyPlan},
    online::{Listing, LobbyEvent, LobbyLink, Row},
    platform::{Services, Theme},
    play::distinct,
    screen::{
        keys::{Action, Binding},
        widgets::{
            bar,
            canvas::{Canvas, cells, first_in_sight, minutes, row, wrapped},
        },
    },
    text::{Column, cut, fitted, table},
};

/// The most columns that the hint for Enter takes, so that the other hints stay in sight.
const HINT_WIDTH: usize = 18;
/// When the selected seat goes, an Enter within this time was still meant for that seat.
const REACTION_TIME: Duration = Duration::from_millis(1500);

pub(crate) struct Lobby {
    pub(crate) plan: LobbyPlan,
    link: LobbyLink,
    is_reconnecting: bool,
    listing: Option<Listing>,
    /// An index into the listing's rows.
    selected: usize,
    /// The selected open seat that has just gone, and when it went.
    gone: Option<(Row, Instant)>,
    /// Why the player is back here.
    pub(crate) note: Option<String>,
}

impl Lobby {
    pub(crate) fn start(plan: LobbyPlan, services: &Services) -> Self {
        Self {
            link: plan.follow(services),
            plan,
            is_reconnecting: false,
            listing: None,
            selected: 0,
            gone: None,
            note: None,
        }
    }

    /// Waits for the list to change. Cancelling the wait loses nothing.
    pub(crate) async fn next(&mut self) -> Result<(), Error> {
        match self.link.next().await? {
            LobbyEvent::Listing(listing) => self.show(listing),
            LobbyEvent::Lost => self.is_reconnecting = true,
        }
        Ok(())
    }

    /// The selection follows its row. Only the player's own seat, when that appears, takes the selection.
    pub(crate) fn show(&mut self, listing: Listing) {
        let has_own = |rows: &[Row]| matches!(rows.first(), Some(Row::Own(_)));
        let meant = self.meant().cloned();
        let found =
            listing.rows.iter().position(|row| Some(row.key()) == meant.as_ref().map(Row::key));
        let is_still_open = found.is_some_and(|index| !matches!(listing.rows[index], Row::Live(_)));
        match meant {
            Some(seat @ Row::Open(..)) if !is_still_open => {
                if self.gone.as_ref().is_none_or(|(gone, _)| *gone != seat) {
                    self.gone = Some((seat, Instant::now()));
                }
            }
            _ => self.gone = None,
        }
        self.selected = if has_own(&listing.rows) && !has_own(self.rows()) {
            0
        } else {
            found.unwrap_or(self.selected.min(listing.rows.len().saturating_sub(1)))
        };
        self.listing = Some(listing);
        self.is_reconnecting = false;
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

    pub(crate) fn bindings(&self) -> Vec<Binding> {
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
                Action::Open(Activity::Join),
                "room",
                "meet a friend in a private room",
            ),
            Binding::key(
                Char('c'),
                Action::Open(Activity::Computer),
                "computer",
                "play the computer",
            ),
            Binding::key(
                Char('s'),
                Action::Open(Activity::Scores),
                "scores",
                "see the whole leaderboard",
            ),
            Binding::key(
                Char('o'),
                Action::Open(Activity::Local),
                "",
                "two people at one keyboard",
            )
            .unhinted(),
        ]
    }

    /// Returns what the player has chosen, if any.
    pub(crate) fn act(&mut self, action: Action) -> Option<LobbyChoice> {
        self.note = None;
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
                Some(row) => LobbyChoice::Row(row.clone()),
                None => LobbyChoice::Seek(Wish::Anyone),
            }),
            Action::Row(key) => {
                self.rows().iter().find(|row| row.key() == key).cloned().map(LobbyChoice::Row)
            }
            Action::Wait => Some(LobbyChoice::Seek(Wish::Wait)),
            Action::Open(activity) => Some(LobbyChoice::Open(activity)),
            _ => None,
        }
    }

    /// When the waiting times next change.
    pub(crate) fn next_second(&self, now: Instant) -> Option<Instant> {
        let waited = self.rows().iter().find_map(|row| row.waited(now))?;
        Some(now + Duration::from_secs(waited.as_secs() + 1) - waited)
    }
}

const MAX_WIDTH: u16 = 100;
const TOP_WIDTH: u16 = 32;
const LIST_MIN_WIDTH: u16 = 38;
const GAP: u16 = 3;

impl Lobby {
    pub(crate) fn draw(&self, canvas: &mut Canvas<'_>, area: Rect) {
        let server = &self.plan.server;
        let Some(listing) = &self.listing else {
            let body = bar::header(canvas, area, "Lobby", &server.to_string());
            canvas.centred(body, wrapped("Connecting…", canvas.theme.accent(), body.width));
            return;
        };
        let body = bar::header(
            canvas,
            area,
            "Lobby",
            &format!("{} here · {server}", listing.status.players),
        );
        let width = MAX_WIDTH.min(body.width);
        let mut body = Rect {
            x: body.x + (body.width - width) / 2,
            y: body.y + 1,
            width,
            height: body.height - 1,
        };

        let note = if self.is_reconnecting { Some("Reconnecting.") } else { self.note.as_deref() };
        let note = Text::from_iter(
            note.iter().flat_map(|note| wrapped(note, canvas.theme.warning(), width)),
        );
        let note_height = cells(note.height()).min(body.height / 2);
        body.height -= note_height;
        canvas.put(Rect { y: body.bottom(), height: note_height, ..body }, note);

        let is_wide = width >= LIST_MIN_WIDTH + GAP + TOP_WIDTH;
        let list = if is_wide { Rect { width: width - GAP - TOP_WIDTH, ..body } } else { body };
        let used = cells(draw_list(canvas, list, listing, self.selected)) + 1;
        let top = if is_wide {
            Rect { x: list.right() + GAP, width: TOP_WIDTH, ..body }
        } else {
            Rect { y: body.y + used, width: TOP_WIDTH, ..body }.intersection(body)
        };
        if top.height > 1 {
            canvas.put(top, leaderboard(&listing.top, top.width.into()));
        }
    }
}

/// Scrolls to keep the selected row in sight. Returns how many lines the whole list has.
fn draw_list(canvas: &mut Canvas<'_>, area: Rect, listing: &Listing, selected: usize) -> usize {
    let mut lines: Vec<(Line<'_>, Option<usize>)> = Vec::new();
    if let Some([state, advice]) = listing.vacancy() {
        lines.push((Line::styled(state, Theme::STRONG), None));
        lines.push((Line::styled(advice, Theme::FAINT), None));
    }
    for (index, entry) in listing.rows.iter().enumerate() {
        if index == 0 || listing.rows[index - 1].heading() != entry.heading() {
            if !lines.is_empty() {
                lines.push((Line::default(), None));
            }
            lines.push((Line::styled(entry.heading(), Theme::STRONG), None));
        }
        lines.push((
            list_row(canvas, entry, listing, index == selected, area.width.into()),
            Some(index),
        ));
    }
    let count = lines.len();
    let height = usize::from(area.height);
    let at = lines.iter().position(|(_, index)| *index == Some(selected)).unwrap_or(0);
    let first = first_in_sight(at, count, height);
    for (y, (line, index)) in lines.into_iter().skip(first).take(height).enumerate() {
        canvas.put(row(area, y), line);
        canvas
            .hotspots
            .extend(index.map(|index| (row(area, y), Action::Row(listing.rows[index].key()))));
    }
    if count > first + height && height > 2 {
        let last = row(area, height - 1);
        canvas.hotspots.retain(|(spot, _)| *spot != last);
        canvas.put(last, Line::styled("  … more below", Theme::FAINT));
    }
    count
}

fn list_row(
    canvas: &Canvas<'_>,
    entry: &Row,
    listing: &Listing,
    is_selected: bool,
    width: usize,
) -> Line<'static> {
    const DETAIL: usize = 10;
    const SCORE: usize = 9;

    let widest =
        |names: fn(&Row) -> Option<usize>| listing.rows.iter().filter_map(names).max().unwrap_or(0);
    let mut detail = entry.detail();
    let main = match entry {
        Row::Own(seat) => cut(&format!("Return to {}", seat.opponent.shown()), width - 2),
        Row::Open(seat, _) => {
            let column = widest(|row| {
                if let Row::Open(seat, _) = row { Some(seat.name.shown().width()) } else { None }
            });
            let waited = entry.waited(canvas.now).unwrap_or_default().as_secs();
            detail = format!("{detail:DETAIL$}{}", minutes(waited.try_into().unwrap_or(u32::MAX)));
            fitted(seat.name.shown(), column.min(width.saturating_sub(DETAIL + 9).max(10)))
        }
        Row::Live(live) => {
            let column = widest(|row| {
                if let Row::Live(live) = row {
                    distinct(&live.names).0.iter().map(|name| name.width()).max()
                } else {
                    None
                }
            });
            let [one, two] = distinct(&live.names).0.map(|name| {
                fitted(&name, column.min((width.saturating_sub(SCORE + DETAIL + 4) / 2).max(5)))
            });
            format!(
                "{one} {:>2} – {:<2} {two}",
                live.score.wins[Seat::One],
                live.score.wins[Seat::Two]
            )
        }
    };
    let (cursor, style) =
        if is_selected { ('›', canvas.theme.accent()) } else { (' ', Theme::PLAIN) };
    Line::from(vec![
        Span::styled(format!("{cursor} {main}  "), style),
        Span::styled(detail, Theme::FAINT),
    ])
}

fn leaderboard(top: &[Standing], width: usize) -> Text<'static> {
    const TITLE: &str = "Leaderboard";
    /// The columns of the rank and the figures.
    const BESIDE_NAME: usize = 19;

    let title = Span::styled(TITLE, Theme::STRONG);
    if top.is_empty() {
        return Text::from(vec![title.into(), Line::styled("No rounds yet.", Theme::FAINT)]);
    }
    let columns = [
        (TITLE, Column::Name { least: TITLE.len() }),
        (" won", Column::Number),
        ("drawn", Column::Number),
        (" lost", Column::Number),
    ];
    let cells = |Standing { rank, name, wins, draws, losses, .. }: &Standing| {
        let name = fitted(name.shown(), width.saturating_sub(BESIDE_NAME).max(5));
        [format!("{rank} {name}"), wins.to_string(), draws.to_string(), losses.to_string()]
    };
    let mut lines = table(columns, top.iter().map(cells), " ", width).into_iter();
    let figures = lines.next().unwrap_or_default().replacen(TITLE, "", 1);
    let heading = Line::from(vec![title, Span::styled(figures, Theme::FAINT)]);
    [heading].into_iter().chain(lines.map(Line::from)).collect()
}
