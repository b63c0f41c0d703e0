//! Lists and buttons, which take clicks.

use ratatui_core::{
    layout::Rect,
    text::{Line, Span},
    widgets::StatefulWidget,
};
use ratatui_widgets::{
    list::{List, ListState},
    scrollbar::{Scrollbar, ScrollbarState},
    table::HighlightSpacing,
};

use crate::{
    platform::Theme,
    screen::{
        canvas::Canvas,
        keys::Action,
        layout::{cells, take_left},
    },
};

/// The columns that a list keeps for its cursor.
pub(crate) const CURSOR_WIDTH: u16 = 2;
/// The columns that a list keeps for its cursor and its scrollbar.
pub(crate) const LIST_MARGINS: u16 = CURSOR_WIDTH + 1;
/// The spaces on both sides of a button's label.
const PADDING: u16 = 4;
const GAP: u16 = 2;

/// A line of a list, and what a click on it does.
pub(crate) type Item = (Line<'static>, Option<Action>);

/// Draws as many `items` as fit, around the one that is `selected`.
pub(crate) fn list(canvas: &mut Canvas, area: Rect, items: Vec<Item>, selected: Option<usize>) {
    let height = usize::from(area.height);
    let (lines, actions): (Vec<_>, Vec<_>) = items.into_iter().unzip();
    let hidden = lines.len().saturating_sub(height);
    let first = selected.unwrap_or(0).saturating_sub(height / 2).min(hidden);
    let mut state = ListState::default().with_selected(selected).with_offset(first);
    List::new(lines)
        .highlight_symbol("› ")
        .highlight_spacing(HighlightSpacing::Always)
        .highlight_style(canvas.theme.highlight().not_dim())
        .render(area, &mut canvas.buffer, &mut state);
    for (row, &action) in area.rows().zip(&actions[first..]) {
        canvas.targets.hotspots.extend(action.map(|action| (row, action)));
    }
    if hidden > 0 && !area.is_empty() {
        let bar = Scrollbar::default().begin_symbol(None).end_symbol(None).track_symbol(Some("│"));
        let mut state = ScrollbarState::new(hidden + 1).position(first);
        let bar = bar.thumb_symbol("┃").track_style(Theme::FAINT);
        bar.render(area, &mut canvas.buffer, &mut state);
    }
}

pub(crate) fn button_width(label: &str) -> u16 {
    cells(label.len()) + PADDING
}

/// A row of buttons, which is left out if it does not fit. The button that Enter presses stands out.
pub(crate) fn buttons(
    canvas: &mut Canvas,
    mut area: Rect,
    row: &[(&str, Action)],
    on_enter: Option<Action>,
) {
    let width: u16 = row.iter().map(|(label, _)| button_width(label) + GAP).sum();
    if area.is_empty() || width > area.width + GAP {
        return;
    }
    for &(label, action) in row {
        let style =
            if on_enter == Some(action) { canvas.theme.highlight() } else { Theme::SELECTED };
        let own = take_left(&mut area, button_width(label));
        take_left(&mut area, GAP);
        canvas.put(Span::styled(format!("  {label}  "), style), own);
        canvas.on_click(own, action);
    }
}
