//! Columns of text under a heading, for both front ends.

use std::iter;

use unicode_width::UnicodeWidthStr;

use super::fitted;

/// How a column is laid out. Each is as wide as its heading or its widest cell.
#[derive(Clone, Copy)]
pub(crate) enum Column {
    /// Aligned to the right. If the headings do not fit, its heading is cut to one letter.
    Number,
    /// Aligned to the left, and cut if the table is too wide, but never to less than its heading.
    Name,
    /// The end of the line, which needs no padding.
    Last,
}

/// The heading, then a line for each row, with `gap` between the columns and if possible within `width`.
pub(crate) fn table<const N: usize>(
    columns: [(&str, Column); N],
    rows: impl Iterator<Item = [String; N]>,
    gap: &str,
    width: usize,
) -> Vec<String> {
    let is_narrow = columns.map(|(title, _)| title).join(gap).width() > width;
    let heading = columns.map(|(title, column)| match column {
        Column::Number if is_narrow => title.trim().chars().take(1).collect(),
        _ => title.to_owned(),
    });
    let lines: Vec<_> = iter::once(heading).chain(rows).collect();
    let widths: [usize; N] =
        std::array::from_fn(|at| lines.iter().map(|line| line[at].width()).max().unwrap_or(0));
    let excess = (widths.iter().sum::<usize>() + gap.width() * (N - 1)).saturating_sub(width);
    let cell = |(at, text): (usize, String)| {
        let width = widths[at];
        match columns[at].1 {
            Column::Number => format!("{text:>width$}"),
            Column::Name => {
                fitted(text.trim_end(), width.saturating_sub(excess).max(columns[at].0.width()))
            }
            Column::Last => text,
        }
    };
    let line =
        |cells: [String; N]| Vec::from_iter(cells.into_iter().enumerate().map(cell)).join(gap);
    lines.into_iter().map(line).collect()
}
