//! The titled box that holds a list, a form or a table. On a phone, only its top rule is drawn.

use ratatui_core::{
    layout::{Margin, Rect, Size},
    text::{Line, Span},
};

use super::{
    border,
    canvas::{Canvas, row},
};
use crate::{platform::Theme, text::cut};

/// A window that is smaller in either direction has no room to spare for borders.
const ROOMY: Size = Size::new(50, 16);

/// The columns and rows that a card takes beside its contents.
pub(crate) fn frame(canvas: &Canvas<'_>) -> Size {
    if has_borders(canvas) { border::FRAME } else { Size::new(0, 1) }
}

fn has_borders(canvas: &Canvas<'_>) -> bool {
    canvas.window().width >= ROOMY.width && canvas.window().height >= ROOMY.height
}

/// Draws a card with a `note` opposite its `title`, and returns the area inside it.
pub(crate) fn draw(canvas: &mut Canvas<'_>, area: Rect, title: &str, note: &str) -> Rect {
    let (inside, top) = if has_borders(canvas) {
        (border::draw(canvas, area, Theme::FAINT), row(area, 0).inner(Margin::new(1, 0)))
    } else {
        canvas.clear(area);
        (Rect { y: area.y + 1, ..area }.intersection(area), row(area, 0))
    };
    let name = Span::styled(format!(" {title} "), Theme::STRONG);
    let room = usize::from(area.width).saturating_sub(title.len() + 9);
    let has_note = !note.is_empty() && room > 5;
    let note = Span::raw(if has_note { format!(" {} ", cut(note, room)) } else { String::new() });
    let rule = |length| Span::styled("─".repeat(length), Theme::FAINT);
    let between = usize::from(top.width).saturating_sub(name.width() + note.width() + 2);
    canvas.put(top, Line::from(vec![rule(1), name, rule(between), note, rule(1)]));
    inside
}

/// Takes the sides off the card in `area`, so that selecting a whole line copies only its text.
pub(crate) fn open_sides(canvas: &mut Canvas<'_>, area: Rect) {
    canvas.clear(area.inner(Margin::new(0, 1)));
}
