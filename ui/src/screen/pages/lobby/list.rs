//! The lobby's list: `Play`, and then the rows under their headings.

use ratatui_core::{
    layout::Rect,
    text::{Line, Span},
};
use tictactoe_protocol::rules::Seat;
use tokio::time::Instant;
use unicode_width::UnicodeWidthStr;

use crate::{
    online::{Listing, Row, RowKey},
    platform::Theme,
    play::distinct,
    screen::{
        keys::Action,
        widgets::canvas::{Canvas, first_in_sight, row},
    },
    text::{cut, fitted, minutes},
};

/// The columns of the cursor before a row, and of the space after it.
const MARGINS: usize = 3;
/// The columns between two names, for the score.
const SCORE: usize = 9;
/// The columns that the round takes beside a match.
const ROUND: usize = 9;
/// Names are not cut to less than this for the sake of a detail.
const SHORT_NAME: usize = 8;

pub(super) struct List<'a> {
    listing: &'a Listing,
    items: Vec<Item<'a>>,
    selected: Action,
}

/// One line of the list.
enum Item<'a> {
    Play,
    Gap,
    Heading(&'static str),
    Row(&'a Row),
}

impl Item<'_> {
    const fn action(&self) -> Option<Action> {
        match self {
            Self::Play => Some(Action::Play),
            Self::Row(row) => Some(Action::Row(row.key())),
            Self::Gap | Self::Heading(_) => None,
        }
    }
}

impl<'a> List<'a> {
    pub(super) fn new(canvas: &Canvas<'_>, listing: &'a Listing, selected: Option<RowKey>) -> Self {
        let mut items = vec![Item::Play];
        if !listing.rows.iter().any(Row::is_seat) {
            items.extend([Item::Gap, Item::Heading("Nobody is waiting.")]);
        }
        for rows in listing.rows.chunk_by(|one, next| one.heading() == next.heading()) {
            items.extend([Item::Gap, Item::Heading(rows[0].heading())]);
            items.extend(rows.iter().map(Item::Row));
        }
        if canvas.window().height < 16 {
            items.retain(|item| !matches!(item, Item::Gap));
        }
        Self { listing, items, selected: selected.map_or(Action::Play, Action::Row) }
    }

    pub(super) const fn len(&self) -> usize {
        self.items.len()
    }

    /// Scrolls to keep the selected row in sight.
    pub(super) fn draw(&self, canvas: &mut Canvas<'_>, area: Rect) {
        let height = usize::from(area.height);
        let at = self.items.iter().position(|item| item.action() == Some(self.selected));
        let first = first_in_sight(at.unwrap_or(0), self.len(), height);
        let has_more = self.len() > first + height && height > 2;
        let shown = height - usize::from(has_more);
        for (index, item) in self.items.iter().skip(first).take(shown).enumerate() {
            self.draw_item(canvas, row(area, index), item);
        }
        if has_more {
            let count = self.items[first + shown..].iter().filter_map(Item::action).count();
            canvas.put(row(area, shown), Line::styled(format!("  … {count} more"), Theme::FAINT));
        }
    }

    fn draw_item(&self, canvas: &mut Canvas<'_>, line: Rect, item: &Item<'_>) {
        let width = usize::from(line.width).saturating_sub(MARGINS);
        let (main, style, detail) = match item {
            Item::Gap => return,
            Item::Heading(heading) => {
                return canvas.put(line, Line::styled(*heading, Theme::FAINT));
            }
            Item::Play => ("Play".into(), canvas.theme.accent(), self.prospect()),
            Item::Row(row) => (self.names(row, width), Theme::PLAIN, detail(row, canvas.now())),
        };
        let is_selected = item.action() == Some(self.selected);
        let cursor = if is_selected { '›' } else { ' ' };
        // A name matters more than its detail.
        let spare = width.saturating_sub(main.width());
        let detail = if detail.width() < spare {
            " ".repeat(spare - detail.width()) + &detail
        } else {
            String::new()
        };
        let spans = vec![
            Span::styled(format!("{cursor} {main}"), style),
            Span::styled(detail, Theme::FAINT),
        ];
        canvas.put(line, Line::from(spans));
        if is_selected {
            canvas.highlight(line);
        }
        canvas.hotspots.extend(item.action().map(|action| (line, action)));
    }

    /// What `Play` will do.
    fn prospect(&self) -> String {
        match self.listing.first_waiting() {
            Some(seat) => format!("against {}", seat.name.shown()),
            None => "against whoever comes next".into(),
        }
    }

    fn names(&self, entry: &Row, width: usize) -> String {
        let live = match entry {
            Row::Own(seat) => return cut(&format!("Return to {}", seat.opponent.shown()), width),
            Row::Open(seat, _) => return cut(seat.name.shown(), width),
            Row::Live(live) => live,
        };
        let names = self.listing.rows.iter().filter_map(|row| match row {
            Row::Live(live) => Some(distinct(&live.names)),
            _ => None,
        });
        let widest = |seat| names.clone().map(|names| names[seat].width()).max().unwrap_or(0);
        let room = width
            .saturating_sub(SCORE + ROUND)
            .max(2 * SHORT_NAME)
            .min(width.saturating_sub(SCORE));
        // Each side has half of the room, and whatever the other side does not need.
        let column =
            |seat: Seat| widest(seat).min(room - widest(seat.other()).min(room.div_ceil(2)));
        let [one, two] = Seat::ALL.map(|seat| fitted(&distinct(&live.names)[seat], column(seat)));
        let wins = live.score.wins;
        format!("{one} {:>2} – {:<2} {two}", wins[Seat::One], wins[Seat::Two])
    }
}

fn detail(entry: &Row, now: Instant) -> String {
    match entry.waited(now) {
        Some(waited) => {
            let seconds = waited.as_secs().try_into().unwrap_or(u32::MAX);
            format!("{} {:>6}", entry.detail(), minutes(seconds))
        }
        None => entry.detail(),
    }
}
