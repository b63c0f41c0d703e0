//! The titled box that holds a list, a form or a table. On a phone, only its top rule is drawn.

use ratatui_core::{
    layout::{Margin, Rect, Size},
    style::Style,
    text::{Line, Span},
};
use ratatui_widgets::{
    block::{Block, Padding},
    borders::{BorderType, Borders},
};

use crate::{
    platform::Theme,
    screen::{
        canvas::Canvas,
        layout::{cells, middle, squeeze},
    },
    text::cut,
};

/// The columns inside a card, unless its contents need more.
pub(crate) const WIDTH: u16 = 58;
/// The columns and rows that a [`rounded`] box takes beside its contents.
pub(crate) const BORDERS: Size = Size::new(4, 2);
/// The smallest window that has room to spare for borders.
const ROOMY: Size = Size::new(50, 16);

/// A box whose contents keep a column from each side.
pub(crate) fn rounded(style: Style) -> Block<'static> {
    let block = Block::bordered().border_type(BorderType::Rounded).border_style(style);
    block.padding(Padding::horizontal(1))
}

/// The columns and rows that a card takes beside its contents.
pub(crate) fn frame(canvas: &Canvas) -> Size {
    if has_borders(canvas) { BORDERS } else { Size::new(0, 1) }
}

/// The most columns and rows that a card in `area` has inside it.
pub(crate) fn room(canvas: &Canvas, area: Rect) -> Size {
    Size::new(area.width - frame(canvas).width, area.height - frame(canvas).height)
}

const fn has_borders(canvas: &Canvas) -> bool {
    canvas.buffer.area.width >= ROOMY.width && canvas.buffer.area.height >= ROOMY.height
}

/// Draws a card with a `note` opposite its `title`, and returns the area inside it.
pub(crate) fn draw(canvas: &mut Canvas, area: Rect, title: &str, note: &str) -> Rect {
    let mut block = rounded(Theme::FAINT);
    if !has_borders(canvas) {
        block = block.borders(Borders::TOP).padding(Padding::ZERO);
    }
    let label = |text: &str, style: Style| {
        Line::from(vec!["─".into(), Span::styled(format!(" {text} "), style.not_dim()), "─".into()])
    };
    block = block.title(label(title, Theme::STRONG));
    let room = usize::from(area.width).saturating_sub(title.len() + 10);
    if !note.is_empty() && room > 5 {
        block = block.title(label(&cut(note, room), Theme::PLAIN).right_aligned());
    }
    canvas.block(block, area)
}

/// Draws a card in the middle of `area`, for contents of this `size`.
pub(crate) fn centred(
    canvas: &mut Canvas,
    area: Rect,
    size: Size,
    title: &str,
    note: &str,
) -> Rect {
    let frame = frame(canvas);
    let area = middle(area, size.width.max(WIDTH) + frame.width, size.height + frame.height);
    draw(canvas, area, title, note)
}

/// Draws `lines` in the middle of `area`, in a card if there is room for one. Returns where they are.
pub(crate) fn with_text(
    canvas: &mut Canvas,
    area: Rect,
    title: &str,
    lines: Vec<Line<'_>>,
) -> Rect {
    let mut lines = [vec![Line::default()], lines, vec![Line::default()]].concat();
    let room = room(canvas, area);
    squeeze(&mut lines, room.height);
    let size =
        Size::new(cells(lines.iter().map(Line::width).max().unwrap_or(0)), cells(lines.len()));
    if size.height > room.height {
        canvas.centred(lines, area);
        return area;
    }
    let inside = centred(canvas, area, size, title, "");
    canvas.put(lines, inside);
    inside
}

/// Frees the mouse, and takes the sides off a box, so that selecting a line `inside` copies only its text.
pub(crate) fn free_for_selecting(canvas: &mut Canvas, inside: Rect) {
    canvas.takes_clicks = false;
    let outer = inside.outer(Margin::new(BORDERS.width / 2, 1)).intersection(canvas.buffer.area);
    for at in outer.positions() {
        if canvas.buffer[at].symbol() == "│" {
            canvas.buffer[at].reset();
        }
    }
}
