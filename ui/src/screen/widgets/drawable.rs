//! What can be put on a canvas, and how each is taken apart into rows.

use std::iter::{empty, once};

use ratatui::{
    buffer::{Buffer, Cell, CellWidth},
    layout::Rect,
    style::Style,
    text::{Line, Span, Text},
    widgets::{Block, Clear, Paragraph, Widget},
};

use super::art::LargeMark;
use crate::screen::frame::Ink;

pub(crate) trait Drawable {
    /// From the top of `area`. Any rows that are left over are blank.
    fn into_rows(self, area: Rect) -> impl Iterator<Item = Ink>;
}

impl Drawable for Clear {
    fn into_rows(self, _: Rect) -> impl Iterator<Item = Ink> {
        empty()
    }
}

impl Drawable for Span<'static> {
    fn into_rows(self, _: Rect) -> impl Iterator<Item = Ink> {
        once(Ink::Span(self))
    }
}

impl Drawable for Line<'_> {
    fn into_rows(self, _: Rect) -> impl Iterator<Item = Ink> {
        once(owned(self))
    }
}

impl Drawable for Text<'_> {
    fn into_rows(self, _: Rect) -> impl Iterator<Item = Ink> {
        self.lines.into_iter().map(move |mut line| {
            line.style = self.style.patch(line.style);
            line.alignment = line.alignment.or(self.alignment);
            owned(line)
        })
    }
}

impl Drawable for (LargeMark, Style) {
    fn into_rows(self, _: Rect) -> impl Iterator<Item = Ink> {
        let (mark, style) = self;
        (0..mark.height()).map(move |row| Ink::Mark(mark, row, style))
    }
}

impl Drawable for Block<'_> {
    fn into_rows(self, area: Rect) -> impl Iterator<Item = Ink> {
        rendered(self, area).into_iter()
    }
}

impl Drawable for Paragraph<'_> {
    fn into_rows(self, area: Rect) -> impl Iterator<Item = Ink> {
        rendered(self, area).into_iter()
    }
}

fn owned(Line { style, alignment, spans }: Line<'_>) -> Ink {
    let spans = spans.into_iter().map(|span| Span::styled(span.content.into_owned(), span.style));
    Ink::Line(Line { style, alignment, spans: spans.collect() })
}

/// For a widget that only draws itself whole.
fn rendered(widget: impl Widget, area: Rect) -> Vec<Ink> {
    let mut cells = Buffer::empty(area);
    widget.render(area, &mut cells);
    cells.content.chunks(area.width.max(1).into()).map(|row| Ink::Line(line_of(row))).collect()
}

fn line_of(row: &[Cell]) -> Line<'static> {
    let mut line = Line::default();
    let mut column = 0;
    while let Some(cell) = row.get(column) {
        match line.spans.last_mut() {
            Some(span) if span.style == cell.style() => *span.content.to_mut() += cell.symbol(),
            _ => line.push_span(Span::styled(cell.symbol().to_owned(), cell.style())),
        }
        // A double-width character hides the next cell.
        column += usize::from(cell.cell_width().max(1));
    }
    line
}
