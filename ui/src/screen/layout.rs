//! Dividing up areas, and fitting text into them.

use ratatui_core::{layout::Rect, style::Style, text::Line};

use crate::text::wrap;

pub(crate) fn cells(count: usize) -> u16 {
    count.try_into().unwrap_or(u16::MAX)
}

/// As much of this size as fits in the middle of `area`.
pub(crate) fn middle(area: Rect, width: u16, height: u16) -> Rect {
    let (width, height) = (width.min(area.width), height.min(area.height));
    let (left, above) = ((area.width - width).div_ceil(2), (area.height - height).div_ceil(2));
    Rect::new(area.x + left, area.y + above, width, height)
}

/// Row `index` of `area`, which is empty if `area` has no such row.
pub(crate) fn row(area: Rect, index: u16) -> Rect {
    Rect { y: area.y.saturating_add(index), height: 1, ..area }.intersection(area)
}

/// Splits up to `count` rows off the top of `area`.
pub(crate) fn take_top(area: &mut Rect, count: u16) -> Rect {
    let taken = Rect { height: count.min(area.height), ..*area };
    area.y += taken.height;
    area.height -= taken.height;
    taken
}

/// Splits up to `count` rows off the bottom of `area`.
pub(crate) fn take_bottom(area: &mut Rect, count: u16) -> Rect {
    let height = count.min(area.height);
    area.height -= height;
    Rect { y: area.bottom(), height, ..*area }
}

/// Splits up to `count` columns off the left of `area`.
pub(crate) fn take_left(area: &mut Rect, count: u16) -> Rect {
    let taken = Rect { width: count.min(area.width), ..*area };
    area.x += taken.width;
    area.width -= taken.width;
    taken
}

/// `text` in lines of at most `width` columns. Only a word that is longer than that is broken.
pub(crate) fn wrapped(text: &str, style: Style, width: u16) -> Vec<Line<'static>> {
    let lines = textwrap::wrap(text, wrap(width).break_words(true));
    lines.into_iter().map(|line| Line::styled(line.into_owned(), style)).collect()
}

/// Drops blank lines, from the bottom up, until the lines fit in `height` rows.
pub(crate) fn squeeze(lines: &mut Vec<Line<'_>>, height: u16) {
    while lines.len() > height.into()
        && let Some(blank) = lines.iter().rposition(|line| line.width() == 0)
    {
        lines.remove(blank);
    }
}
