//! The list of entrants: in columns, and in pages that turn by themselves if there are very many.

use std::time::Duration;

use ratatui_core::{
    layout::Rect,
    style::Style,
    text::{Line, Text},
};
use tictactoe_protocol::tournament::Placing;
use tokio::time::Instant;
use unicode_width::UnicodeWidthStr;

use crate::{
    platform::Theme,
    screen::{
        canvas::Canvas,
        layout::{cells, middle, take_bottom, take_left},
    },
    text::fitted,
};

const PAGE_TIME: Duration = Duration::from_secs(5);
const GAP: u16 = 4;
/// The most columns of a name, so that one name cannot push the rest off the page.
const NAME_WIDTH: usize = 20;
/// The columns of a rank and of points, with their gaps.
const NUMBERS_WIDTH: usize = 9;

pub(super) struct Standings<'a> {
    pub(super) rows: Vec<(&'a Placing, Style)>,
    /// Whether ranks and points are shown. Before the start there are only names.
    pub(super) has_points: bool,
    /// The row that must be in sight, and is marked.
    pub(super) cursor: Option<usize>,
    /// When the first page was first shown.
    pub(super) since: Instant,
}

impl Standings<'_> {
    /// The columns that [`draw`](Self::draw) uses of `area`.
    pub(super) fn width(&self, area: Rect) -> u16 {
        let (columns, _) = self.grid(area);
        (columns * (self.row_width() + GAP) - GAP).min(area.width)
    }

    /// Draws from the top of `area`, halfway between its sides.
    pub(super) fn draw(&self, canvas: &mut Canvas, area: Rect) {
        let (columns, per_column) = self.grid(area);
        let mut area = middle(area, self.width(area), area.height);
        let per_page = usize::from(columns) * usize::from(per_column);
        let pages = self.rows.len().div_ceil(per_page);
        let mut page = 0;
        if pages > 1 {
            let turns = (canvas.now - self.since).div_duration_f32(PAGE_TIME) as u32;
            canvas.expire_at(self.since + PAGE_TIME * (turns + 1));
            page = self.cursor.map_or(turns as usize % pages, |cursor| cursor / per_page);
            let number = Line::styled(format!("page {} of {pages}", page + 1), Theme::FAINT);
            canvas.put(number, take_bottom(&mut area, 1));
        }
        let (width, highlight) = (self.row_width().min(area.width), canvas.theme.highlight());
        let mut lines = self.rows.iter().enumerate().skip(page * per_page).map(|(index, row)| {
            let style = if self.cursor == Some(index) { highlight } else { row.1 };
            Line::styled(self.line(row.0, width.into()), style)
        });
        for _ in 0..columns {
            let column = Text::from_iter(lines.by_ref().take(per_column.into()));
            canvas.put(column, take_left(&mut area, width));
            take_left(&mut area, GAP);
        }
    }

    /// All the rows in one column, of at most `width`.
    pub(super) fn lines(&self, width: u16) -> Vec<Line<'static>> {
        let width = self.row_width().min(width).into();
        self.rows
            .iter()
            .map(|&(placing, style)| Line::styled(self.line(placing, width), style))
            .collect()
    }

    /// How many columns are used, and how many rows each has.
    fn grid(&self, area: Rect) -> (u16, u16) {
        let count = cells(self.rows.len()).max(1);
        let most_columns = ((area.width + GAP) / (self.row_width() + GAP)).max(1);
        let columns = count.div_ceil(area.height.max(1));
        if columns <= most_columns {
            return (columns, count.div_ceil(columns));
        }
        // The last row has the page's number.
        (most_columns, area.height.saturating_sub(1).max(1))
    }

    fn row_width(&self) -> u16 {
        let names = self.rows.iter().map(|(placing, _)| placing.name.shown().width());
        let numbers = if self.has_points { NUMBERS_WIDTH } else { 0 };
        cells(names.max().unwrap_or(0).clamp(4, NAME_WIDTH) + numbers)
    }

    fn line(&self, Placing { rank, name, points }: &Placing, width: usize) -> String {
        if !self.has_points {
            return fitted(name.shown(), width);
        }
        let name = fitted(name.shown(), width.saturating_sub(NUMBERS_WIDTH));
        format!("{rank:>3}  {name} {points:>3}")
    }
}
