//! The header above a page, and the hint bar below it.

use ratatui_core::{
    layout::Rect,
    text::{Line, Span},
};

use super::canvas::{Canvas, cells, row};
use crate::{
    platform::{Order, Theme},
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
    let has_back = hints.iter().any(|(_, click)| click.is_some_and(leads_back));
    // The way to play comes first and always stays. Then the way back matters most, and the help,
    // which lists all the rest.
    let worth = |click: Option<Action>| match click {
        Some(Action::Quit) if has_back => 1,
        // This has a hint only while it is in force.
        Some(Action::Mute) => 1,
        Some(Action::Help | Action::Order(Order::End)) => 2,
        Some(Action::Quit) => 3,
        Some(action) if leads_back(action) => 3,
        _ => 0,
    };
    while width(&hints) > usize::from(area.width) + GAP
        && let Some(least) = (1..hints.len()).rev().min_by_key(|&index| worth(hints[index].1))
    {
        hints.remove(least);
    }
    for (line, click) in hints {
        let own = Rect { width: cells(line.width()), ..area }.intersection(area);
        canvas.hotspots.extend(click.map(|action| (own, action)));
        canvas.put(own, line);
        let step = (own.width + cells(GAP)).min(area.width);
        area = Rect { x: area.x + step, width: area.width - step, ..area };
    }
}

const fn leads_back(action: Action) -> bool {
    matches!(action, Action::Back | Action::No | Action::Practise(false))
}
