//! All that a terminal shows, kept as what was drawn on each row and not as cells.
//!
//! A large window has 20,000 cells, but only a few hundred things are drawn on it. So frames are
//! cheap to make, keep and compare, and cells are worked out only where something has changed.

use std::ops::Range;

use ratatui_core::{
    buffer::{Buffer, CellWidth},
    layout::{Position, Rect},
    style::{Modifier, Style},
    text::{Line, Span},
    widgets::Widget,
};
use tokio::time::Instant;
use unicode_width::UnicodeWidthStr;

use super::widgets::{art::LargeMark, scoreboard::TurnClock};

pub(crate) struct Frame {
    pub(super) area: Rect,
    rows: Vec<Vec<Stroke>>,
    is_unicode: bool,
    /// The turn clocks, if nothing covers them and nothing else in the frame changes with time.
    pub(super) clocks: Vec<(Rect, TurnClock)>,
    /// Where text is being typed.
    pub(super) caret: Option<Position>,
    pub(super) takes_clicks: bool,
}

/// Something that was drawn on part of a row.
#[derive(PartialEq)]
struct Stroke {
    x: u16,
    width: u16,
    ink: Ink,
}

#[derive(PartialEq)]
pub(crate) enum Ink {
    Blank,
    Span(Span<'static>),
    Line(Line<'static>),
    /// This row of a mark.
    Mark(LargeMark, u16, Style),
    /// A character that gives way to a bold one.
    Behind(char, Style),
    /// Leaves the characters as they are.
    Restyle(Style),
}

impl Frame {
    pub(super) fn new(area: Rect, is_unicode: bool) -> Self {
        let rows = (0..area.height).map(|_| Vec::new()).collect();
        Self { area, rows, is_unicode, clocks: Vec::new(), caret: None, takes_clicks: false }
    }

    /// Draws over what the first row of `area` has, as far as that is in the frame.
    pub(super) fn add(&mut self, area: Rect, ink: Ink) {
        let Rect { x, y, width, height } = area.intersection(self.area);
        if width == 0 || height == 0 {
            return;
        }
        if self.clocks.iter().any(|(clock, _)| clock.intersects(area)) {
            self.clocks.clear();
        }
        let row = &mut self.rows[usize::from(y)];
        if ink != Ink::Blank || overlapping(row, x..x + width).next().is_some() {
            row.push(Stroke { x, width, ink });
        }
    }

    /// Sets the [clocks](Self::clocks) to `now`, and returns their cells.
    pub(super) fn tick(&mut self, now: Instant) -> Vec<Buffer> {
        let tick = |&(area, clock): &(Rect, TurnClock)| {
            let row = &mut self.rows[usize::from(area.y)];
            let stroke = row.iter_mut().rfind(|stroke| stroke.x == area.x)?;
            stroke.ink = Ink::Span(clock.at(now));
            let mut cells = Buffer::empty(area);
            stroke.ink.apply(area, &mut cells);
            Some(cells)
        };
        self.clocks.iter().filter_map(tick).collect()
    }

    /// The parts of rows in which the two frames, which are of one size, may look different.
    pub(super) fn changes(&self, other: &Self) -> impl Iterator<Item = Rect> {
        let rows = (0..).zip(self.rows.iter().zip(&other.rows));
        rows.filter(|(_, (own, other))| own != other).flat_map(|(y, (own, other))| {
            let differs = |columns: &Range<u16>| {
                overlapping(own, columns.clone()).ne(overlapping(other, columns.clone()))
            };
            let changed = covered_by(own.iter().chain(other)).into_iter().filter(differs);
            changed.map(move |Range { start, end }| Rect::new(start, y, end - start, 1))
        })
    }

    /// The cells of a whole row, or of one of its [changes](Self::changes).
    pub(super) fn cells(&self, part: Rect) -> Buffer {
        let mut cells = Buffer::empty(part);
        let row = &self.rows[usize::from(part.y)];
        for Stroke { x, width, ink } in overlapping(row, part.left()..part.right()) {
            ink.apply(Rect::new(*x, part.y, *width, 1), &mut cells);
        }
        if !self.is_unicode {
            for cell in cells.content.iter_mut().filter(|cell| !cell.symbol().is_ascii()) {
                cell.set_char(in_ascii(cell.symbol()));
            }
        }
        cells
    }
}

fn overlapping(row: &[Stroke], columns: Range<u16>) -> impl Iterator<Item = &Stroke> {
    row.iter()
        .filter(move |stroke| stroke.x < columns.end && columns.start < stroke.x + stroke.width)
}

/// The columns that `strokes` cover, from the left. Each stroke lies wholly in one of the ranges.
fn covered_by<'a>(strokes: impl Iterator<Item = &'a Stroke>) -> Vec<Range<u16>> {
    let mut ranges = Vec::from_iter(strokes.map(|stroke| stroke.x..stroke.x + stroke.width));
    ranges.sort_by_key(|range| range.start);
    ranges.dedup_by(|next, earlier| {
        let overlaps = next.start < earlier.end;
        if overlaps {
            earlier.end = earlier.end.max(next.end);
        }
        overlaps
    });
    ranges
}

impl Ink {
    fn apply(&self, area: Rect, cells: &mut Buffer) {
        match self {
            Self::Blank => clear(area, cells),
            Self::Span(span) if overflows(span, area) => cut(area, span, cells),
            Self::Span(span) => replace(area, span, cells),
            Self::Line(line) if overflows(line, area) => {
                cut(area, line.clone().left_aligned(), cells)
            }
            Self::Line(line) => replace(area, line, cells),
            Self::Mark(mark, row, style) => {
                for (at, character) in area.positions().zip(mark.row(*row)) {
                    cells[at].reset();
                    cells[at].set_char(character).set_style(*style);
                }
            }
            Self::Behind(character, style) => {
                let cell = &mut cells[area.as_position()];
                if cell.symbol() == " " || !cell.modifier.contains(Modifier::BOLD) {
                    cell.reset();
                    cell.set_char(*character).set_style(*style);
                }
            }
            Self::Restyle(style) => cells.set_style(area, *style),
        }
    }
}

fn replace(area: Rect, widget: impl Widget, cells: &mut Buffer) {
    clear(area, cells);
    widget.render(area, cells);
}

fn overflows(text: &impl ToString, area: Rect) -> bool {
    text.to_string().trim_end().width() > area.width.into()
}

/// Draws the start of text that is too long for `area`, and an ellipsis.
fn cut(area: Rect, text: impl Widget, cells: &mut Buffer) {
    replace(area, text, cells);
    // A wide character would hide an ellipsis in its second column.
    let reaches_end = |at: &Position| at.x + cells[*at].cell_width() >= area.right();
    if let Some(last) = area.positions().find(reaches_end) {
        cells[last].set_char('…');
    }
}

fn clear(area: Rect, cells: &mut Buffer) {
    area.positions().for_each(|at| cells[at].reset());
}

fn in_ascii(symbol: &str) -> char {
    match symbol {
        "─" | "·" | "–" => '-',
        "│" | "┃" => '|',
        "━" => '=',
        "●" => '*',
        "┼" | "╭" | "╮" | "╰" | "╯" | "┏" | "┓" | "┗" | "┛" => '+',
        "›" => '>',
        "…" => '~',
        _ => '?',
    }
}
