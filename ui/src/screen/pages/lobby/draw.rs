//! The lobby's cards: the list, and beside or below it the leaderboard and the other keys.

use ratatui_core::{
    layout::{Constraint, Layout, Rect},
    text::{Line, Span, Text},
};
use tictactoe_protocol::wire::Standing;

use super::{Lobby, SHORTCUTS, list::List};
use crate::{
    platform::Theme,
    play::Notice,
    screen::widgets::{
        bar,
        canvas::{Canvas, cells, row, wrapped},
        card, wordmark,
    },
    text::{Column, listed_name, table},
};

const MAX_WIDTH: u16 = 110;
const MAX_HEIGHT: u16 = 24;
/// The cards leave this many rows to the game's name, if they still get `LEAST_HEIGHT`.
const NAME_ROWS: u16 = 4;
const LEAST_HEIGHT: u16 = 14;
const LIST_MIN_WIDTH: u16 = 42;
const SIDE_MIN_WIDTH: u16 = 35;
/// The heading, and the five that a server sends.
const TOP_ROWS: u16 = 6;

impl Lobby {
    pub(crate) fn draw(&self, canvas: &mut Canvas<'_>, area: Rect) {
        let server = &self.plan.server;
        let place = match &self.listing {
            Some(listing) => format!("{} here · {server}", listing.status.players),
            None => server.to_string(),
        };
        let body = bar::header(canvas, area, "Tic-tac-toe", &place);
        let Some(listing) = &self.listing else {
            canvas.centred(body, wrapped("Connecting…", canvas.theme.accent(), body.width));
            return;
        };
        let has_name = body.height >= LEAST_HEIGHT + NAME_ROWS && canvas.theme.unicode;
        let height = (body.height - NAME_ROWS * u16::from(has_name)).min(MAX_HEIGHT);
        let block = wordmark::above(canvas, body, body.width.min(MAX_WIDTH).into(), height.into());
        let cards = self.draw_notes(canvas, block);

        let list = List::new(canvas, listing, self.selected);
        let frame = card::frame(canvas).height;
        let [list_area, side] = if cards.width > LIST_MIN_WIDTH + SIDE_MIN_WIDTH {
            let side = Constraint::Length(SIDE_MIN_WIDTH.max(cards.width * 2 / 5));
            Layout::horizontal([Constraint::Fill(1), side]).spacing(1).areas(cards)
        } else {
            // The leaderboard gets what the list leaves, if that shows its first row.
            let spare = cards.height.saturating_sub(cells(list.len()) + frame + 1);
            let side = if spare >= frame + 2 { spare.min(frame + TOP_ROWS) } else { 0 };
            Layout::vertical([Constraint::Fill(1), Constraint::Length(side)]).areas(cards)
        };
        let you = self.own_name.iter().map(|name| format!("you are {}", name.shown()));
        let inside = card::draw(canvas, list_area, "Lobby", &you.collect::<String>());
        list.draw(canvas, inside);

        let shortcuts = cells(SHORTCUTS.len()) + frame;
        let shortcuts = if side.height >= frame + TOP_ROWS + shortcuts { shortcuts } else { 0 };
        let [top, keys] =
            Layout::vertical([Constraint::Fill(1), Constraint::Length(shortcuts)]).areas(side);
        let inside = card::draw(canvas, top, "Leaderboard", "");
        canvas.put(inside, leaderboard(&listing.top, inside.width.into()));
        let inside = card::draw(canvas, keys, "More", "");
        draw_shortcuts(canvas, inside);
    }

    /// Draws at the foot of `area`, and returns the rest.
    fn draw_notes(&self, canvas: &mut Canvas<'_>, area: Rect) -> Rect {
        let trouble =
            if self.is_reconnecting { Some("Reconnecting.") } else { self.note.as_deref() };
        let lines = match trouble {
            Some(trouble) => wrapped(trouble, canvas.theme.warning(), area.width),
            None if self.is_unranked => {
                wrapped(&Notice::Unranked.line(None).unwrap_or_default(), Theme::PLAIN, area.width)
            }
            None => vec![],
        };
        let height = cells(lines.len()).min(area.height / 2);
        let [rest, foot] =
            Layout::vertical([Constraint::Fill(1), Constraint::Length(height)]).areas(area);
        canvas.centred(foot, lines);
        rest
    }
}

fn leaderboard(top: &[Standing], width: usize) -> Text<'static> {
    if top.is_empty() {
        return Text::styled("No rounds yet.", Theme::FAINT);
    }
    let columns = [
        ("#", Column::Number),
        ("Name", Column::Name),
        ("Wins", Column::Number),
        ("Draws", Column::Number),
        ("Losses", Column::Number),
    ];
    let cells = |Standing { rank, id, name, wins, draws, losses }: &Standing| {
        // A padded name puts the figures at the card's edge.
        let name = format!("{:width$}", listed_name(name, *id));
        [rank.to_string(), name, wins.to_string(), draws.to_string(), losses.to_string()]
    };
    let styles = [Theme::FAINT, Theme::STRONG].into_iter().chain(std::iter::repeat(Theme::PLAIN));
    let lines = table(columns, top.iter().map(cells), " ", width);
    lines.into_iter().zip(styles).map(|(line, style)| Line::styled(line, style)).collect()
}

fn draw_shortcuts(canvas: &mut Canvas<'_>, area: Rect) {
    for (index, (letter, action, _, phrase)) in SHORTCUTS.into_iter().enumerate() {
        let key = Span::styled(format!("{letter}  "), canvas.theme.accent());
        canvas.put(row(area, index), Line::from(vec![key, phrase.into()]));
        canvas.hotspots.push((row(area, index), action));
    }
}
