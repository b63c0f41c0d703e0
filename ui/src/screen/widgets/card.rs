//! The titled box that holds a list, a form or a table. On a phone, only its top rule is drawn.

use ratatui::{
    layout::{Margin, Rect, Size},
    text::{Line, Span},
    widgets::{Block, BorderType, Borders, Clear, Padding},
};

use super::canvas::Canvas;
use crate::{platform::Theme, text::cut};

/// A window that is smaller in either direction has no room to spare for borders.
const ROOMY: Size = Size::new(50, 16);

/// The columns and rows that a card takes beside its contents.
pub(crate) fn frame(canvas: &Canvas<'_>) -> Size {
    if has_borders(canvas) { Size::new(4, 2) } else { Size::new(0, 1) }
}

fn has_borders(canvas: &Canvas<'_>) -> bool {
    canvas.window().width >= ROOMY.width && canvas.window().height >= ROOMY.height
}

/// Draws a card with a `note` opposite its `title`, and returns the area inside it.
pub(crate) fn draw(canvas: &mut Canvas<'_>, area: Rect, title: &str, note: &str) -> Rect {
    let rule = || Span::styled("─", Theme::FAINT);
    let name = Span::styled(format!(" {title} "), Theme::STRONG.not_dim());
    let mut block = Block::new()
        .borders(Borders::TOP)
        .border_style(Theme::FAINT)
        .title(Line::from(vec![rule(), name]));
    let room = usize::from(area.width).saturating_sub(title.len() + 9);
    if !note.is_empty() && room > 5 {
        let note = Span::styled(format!(" {} ", cut(note, room)), Theme::PLAIN.not_dim());
        block = block.title(Line::from(vec![note, rule()]).right_aligned());
    }
    if has_borders(canvas) {
        block = block
            .borders(Borders::ALL)
            .border_type(BorderType::Rounded)
            .padding(Padding::horizontal(1));
    }
    let inside = block.inner(area);
    canvas.put(area, block);
    inside
}

/// Takes the sides off the card in `area`, so that selecting a whole line copies only its text.
pub(crate) fn open_sides(canvas: &mut Canvas<'_>, area: Rect) {
    canvas.put(area.inner(Margin::new(0, 1)), Clear);
}
