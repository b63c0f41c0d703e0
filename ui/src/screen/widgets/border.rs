//! Boxes with rounded corners, and the titles on them.

use ratatui_core::{
    layout::{Margin, Rect, Size},
    style::Style,
    text::{Line, Span, Text},
};

use super::canvas::{Canvas, cells, row};

/// The columns and rows that a box takes beside its contents, which keep a column from each side.
pub(crate) const FRAME: Size = Size::new(4, 2);

/// Draws an empty box, and returns the area for its contents.
pub(crate) fn draw(canvas: &mut Canvas<'_>, area: Rect, style: Style) -> Rect {
    let width = usize::from(area.width.saturating_sub(2));
    let (rule, side) = ("─".repeat(width), Span::styled("│", style));
    let between = Line::from(vec![side.clone(), " ".repeat(width).into(), side]);
    let mut rows = vec![Line::styled(format!("╭{rule}╮"), style)];
    rows.resize(area.height.saturating_sub(1).into(), between);
    rows.push(Line::styled(format!("╰{rule}╯"), style));
    canvas.put(area, Text::from(rows));
    area.inner(Margin::new(FRAME.width / 2, FRAME.height / 2))
}

/// Writes over the top of the box in `area`, from its left corner.
pub(crate) fn title(canvas: &mut Canvas<'_>, area: Rect, title: Span<'static>) {
    let top = row(area, 0).inner(Margin::new(1, 0));
    canvas.put(Rect { width: cells(title.width()), ..top }.intersection(top), title);
}
