//! Text for both front ends. Widths are in a terminal's columns, of which a character may take none,
//! one or two.

use std::{iter, time::Duration};

use textwrap::{Options, WordSplitter};
use tictactoe_protocol::{PlayerId, rules::Square, text::Name, tls::Fingerprint};
use unicode_segmentation::UnicodeSegmentation;
use unicode_width::UnicodeWidthStr;

/// `text` in exactly `width` columns: padded, or cut with an ellipsis.
pub(crate) fn fitted(text: &str, width: usize) -> String {
    let mut fitted = text.to_owned();
    if text.width() > width {
        let mut used = 0;
        let fits = |grapheme: &&str| {
            used += grapheme.width();
            used < width
        };
        fitted = text.graphemes(true).take_while(fits).chain(["…"]).collect();
    }
    let padding = " ".repeat(width.saturating_sub(fitted.width()));
    fitted + &padding
}

/// `text` in at most `width` columns.
pub(crate) fn cut(text: &str, width: usize) -> String {
    fitted(text, width).trim_end().into()
}

/// Wraps at spaces alone. Broken at a hyphen, a flag or an address would read as two words.
pub(crate) fn wrap(width: u16) -> Options<'static> {
    let options = Options::new(width.max(1).into());
    options.word_splitter(WordSplitter::NoHyphenation).break_words(false)
}

/// A name in a table. Anyone may take a guest's name, so a guest is marked.
pub(crate) fn listed_name(name: &Name, id: Fingerprint) -> String {
    if PlayerId::from(id).is_guest() {
        format!("{} (guest)", name.shown())
    } else {
        name.shown().into()
    }
}

/// `3, top right`
pub(crate) fn place(square: Square) -> String {
    const PLACES: [&str; 9] = [
        "top left",
        "top middle",
        "top right",
        "middle left",
        "centre",
        "middle right",
        "bottom left",
        "bottom middle",
        "bottom right",
    ];
    format!("{square}, {}", PLACES[square.index()])
}

/// The seconds in `left`, rounded up so that a countdown shows zero only when no time is left.
pub(crate) fn whole_seconds(left: Duration) -> u32 {
    left.as_nanos().div_ceil(1_000_000_000).try_into().unwrap_or(u32::MAX)
}

/// `1:52`
pub(crate) fn minutes(seconds: u32) -> String {
    format!("{}:{:02}", seconds / 60, seconds % 60)
}

/// An error's text as a sentence that can stand alone. A line under the first is there to be copied,
/// and gets no full stop.
pub(crate) fn sentence(text: impl ToString) -> String {
    let mut text = text.to_string();
    // A path or an address keeps its case.
    let first_word = text.split(' ').next().unwrap_or_default();
    if first_word.chars().all(char::is_alphabetic)
        && let Some(first) = text.get_mut(..1)
    {
        first.make_ascii_uppercase();
    }
    if text.contains('\n') { text } else { text + "." }
}

/// An error's text for a terminal of this `width`, which would itself break it in mid-word. A line
/// under the first is there to be copied, and stays whole.
pub(crate) fn wrapped_error(text: &str, width: u16) -> String {
    let (first, rest) = text.split_at(text.find('\n').unwrap_or(text.len()));
    textwrap::fill(first, wrap(width)) + rest
}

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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_error_wraps_at_spaces_and_its_line_to_copy_stays_as_it_is() {
        let error = "add this to /a/long-path/servers.txt:\nhost:7339 = 0123456789";
        let wrapped = "add this to\n/a/long-path/servers.txt:\nhost:7339 = 0123456789";
        assert_eq!(wrapped_error(error, 16), wrapped);
        assert!(sentence(error).ends_with("\nhost:7339 = 0123456789"));
    }
}
