//! The header above a page, and the hint bar below it.

use ratatui_core::{
    layout::Rect,
    text::{Line, Span},
};

use crate::{
    platform::Theme,
    screen::{
        canvas::Canvas,
        keys::{Action, Binding},
        layout::{cells, take_left, take_top},
    },
    text::cut,
};

const GAP: usize = 2;

/// Draws the top row, and returns the rest of `area`.
pub(crate) fn header(canvas: &mut Canvas, mut area: Rect, title: &str, place: &str) -> Rect {
    let mut line = take_top(&mut area, 1);
    canvas.put(Span::styled(title, Theme::STRONG), take_left(&mut line, cells(title.len() + GAP)));
    canvas.put(Line::styled(cut(place, line.width.into()), Theme::FAINT).right_aligned(), line);
    area
}

/// Draws as many hints as fit. A click on a hint presses its key.
pub(crate) fn hints(canvas: &mut Canvas, mut area: Rect, bindings: &[Binding]) {
    let hint = |binding: &Binding| {
        let (keys, brief) = binding.hint.clone()?;
        let mut line = Span::styled(keys, Theme::STRONG) + Span::raw(format!(": {brief}"));
        if binding.keys.first().is_some_and(|(key, _)| canvas.held_keys.contains(key)) {
            line = " ".repeat(line.width()).into();
        }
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
        Some(Action::Help) => 2,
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
        let own = take_left(&mut area, cells(line.width()));
        take_left(&mut area, cells(GAP));
        canvas.put(line, own);
        canvas.targets.hotspots.extend(click.map(|action| (own, action)));
    }
}

const fn leads_back(action: Action) -> bool {
    matches!(
        action,
        Action::ToMenu | Action::ToLobby | Action::No | Action::Dismiss | Action::Practise(false)
    )
}
