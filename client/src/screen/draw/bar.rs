//! The hint bar. A click on a hint presses its key.

use ratatui::{
    layout::Rect,
    text::{Line, Span},
};

use super::canvas::{Canvas, cells};
use crate::screen::{keys::Binding, theme::Theme};

const GAP: usize = 2;

pub(super) fn draw(canvas: &mut Canvas<'_>, mut area: Rect, bindings: &[Binding]) {
    let hint = |binding: &Binding| {
        let key = Span::styled(binding.label.clone(), Theme::STRONG);
        (Line::from(vec![key, format!(": {}", binding.brief).into()]), binding.click())
    };
    let mut hints: Vec<_> = bindings.iter().map(hint).collect();
    let width =
        |hints: &[(Line<'_>, _)]| hints.iter().map(|(line, _)| line.width() + GAP).sum::<usize>();
    // The last two lead to help and out, and the first is the main one, so the second goes first.
    while hints.len() > 2 && width(&hints) > usize::from(area.width) + GAP {
        hints.remove(usize::from(hints.len() > 3));
    }
    for (line, click) in hints {
        let own = Rect { width: cells(line.width()), ..area }.intersection(area);
        canvas.hotspots.extend(click.map(|action| (own, action)));
        canvas.put(own, line);
        let step = (own.width + cells(GAP)).min(area.width);
        area = Rect { x: area.x + step, width: area.width - step, ..area };
    }
}
