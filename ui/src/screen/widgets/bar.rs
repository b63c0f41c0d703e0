//! The header above a page, and the hint bar below it.

use ratatui::{
    layout::Rect,
    text::{Line, Span},
};

use super::canvas::{Canvas, cells, row};
use crate::{
    platform::Theme,
    screen::keys::{Action, Binding},
    text::cut,
};

const GAP: usize = 2;

/// Returns the rest of `area`.
pub(crate) fn header(canvas: &mut Canvas<'_>, area: Rect, title: &str, place: &str) -> Rect {
    let space = usize::from(area.width).saturating_sub(title.len() + 2);
    canvas.put(row(area, 0), Line::styled(cut(place, space), Theme::FAINT).right_aligned());
    canvas.put(
        Rect { width: cells(title.len()), ..row(area, 0) },
        Line::styled(title, Theme::STRONG),
    );
    Rect { y: area.y + 1, height: area.height - 1, ..area }
}

/// A click on a hint presses its key.
pub(crate) fn hints(canvas: &mut Canvas<'_>, mut area: Rect, bindings: &[Binding]) {
    let hint = |binding: &Binding| {
        let (keys, brief) = binding.hint.clone()?;
        let line = Line::from(vec![Span::styled(keys, Theme::STRONG), format!(": {brief}").into()]);
        Some((line, binding.click()))
    };
    let mut hints: Vec<_> = bindings.iter().filter_map(hint).collect();
    let width =
        |hints: &[(Line<'_>, _)]| hints.iter().map(|(line, _)| line.width() + GAP).sum::<usize>();
    // The first hint matters most, the last leads out, and help lists all the rest. So the others are
    // dropped first.
    while hints.len() > 2 && width(&hints) > usize::from(area.width) + GAP {
        let others = &hints[..hints.len() - 1];
        hints.remove(
            others.iter().rposition(|(_, click)| *click != Some(Action::Help)).unwrap_or(0),
        );
    }
    for (line, click) in hints {
        let own = Rect { width: cells(line.width()), ..area }.intersection(area);
        canvas.hotspots.extend(click.map(|action| (own, action)));
        canvas.put(own, line);
        let step = (own.width + cells(GAP)).min(area.width);
        area = Rect { x: area.x + step, width: area.width - step, ..area };
    }
}
