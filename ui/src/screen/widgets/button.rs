//! Buttons, for those who would rather click than press a key.

use ratatui_core::{layout::Rect, text::Span};

use super::canvas::{Canvas, cells};
use crate::{platform::Theme, screen::keys::Action};

/// The spaces on both sides of a label.
const PADDING: usize = 4;
const GAP: usize = 2;

/// The columns that [`buttons`] needs.
pub(crate) fn buttons_width(row: &[(&str, Action)]) -> usize {
    row.iter().map(|(label, _)| label.len() + PADDING + GAP).sum::<usize>().saturating_sub(GAP)
}

/// A row of buttons, which is left out if it does not fit. Enter answers no question, since it also
/// marks squares, so only a form's button stands out.
pub(crate) fn buttons(canvas: &mut Canvas<'_>, area: Rect, row: &[(&str, Action)]) {
    if area.is_empty() || buttons_width(row) > area.width.into() {
        return;
    }
    let mut x = area.x;
    for &(label, action) in row {
        let style =
            if action == Action::Submit { canvas.theme.highlight() } else { Theme::SELECTED };
        let own = Rect::new(x, area.y, cells(label.len() + PADDING), 1);
        canvas.put(own, Span::styled(format!("  {label}  "), style));
        canvas.hotspots.push((own, action));
        x = own.right() + cells(GAP);
    }
}
