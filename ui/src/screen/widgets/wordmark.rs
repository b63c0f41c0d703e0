//! The game's name in large letters, in the colours of the board.

use ratatui_core::{
    layout::Rect,
    text::{Line, Span},
};
use tictactoe_protocol::rules::Mark;

use super::{
    art,
    canvas::{Canvas, cells, middle},
};
use crate::platform::Theme;

/// The columns at the smallest scale.
const WIDTH: usize = 38;

/// The place for a block of this size in the middle of `area`. The name is drawn above it, as large
/// as there is room for.
pub(crate) fn above(canvas: &mut Canvas<'_>, area: Rect, width: usize, height: usize) -> Rect {
    let fits = |&scale: &usize| {
        // The larger names keep a margin.
        let margin = 6 * (scale - 1);
        WIDTH * scale + margin <= area.width.into()
            && rows(scale) + height + margin <= area.height.into()
    };
    let Some(scale) = [3, 2, 1].into_iter().find(fits).filter(|_| canvas.theme.unicode) else {
        return middle(area, width, height);
    };
    let both = middle(area, area.width.into(), rows(scale) + height);
    let name = Rect { height: cells(rows(scale)), ..both };
    canvas.centred(name, lines(canvas.theme, scale));
    middle(Rect { y: name.bottom(), height: cells(height), ..both }, width, height)
}

/// With the gap around the letters.
const fn rows(scale: usize) -> usize {
    3 * scale + 1
}

fn lines(theme: Theme, scale: usize) -> Vec<Line<'static>> {
    let words =
        [("Tic ", theme.mark(Mark::X)), ("Tac ", theme.accent()), ("Toe", theme.mark(Mark::O))];
    let mut lines = vec![Line::default(); 3 * scale];
    for (word, style) in words {
        let large = art::enlarged(&art::headline(word).unwrap_or_default(), scale);
        for (line, text) in lines.iter_mut().zip(large) {
            line.push_span(Span::styled(text, style));
            line.push_span(" ".repeat(scale * usize::from(word.ends_with(' '))));
        }
    }
    lines
}
