//! What the pages draw with. Everything is clipped to the window.

use std::cell::Cell;

use ratatui_core::{
    layout::{Constraint, Position, Rect},
    style::Style,
    text::{Line, Text},
};
use textwrap::{Options, WordSplitter};
use tictactoe_protocol::tls::Fingerprint;
use tokio::time::Instant;

use super::{drawable::Drawable, scoreboard::TurnClock};
use crate::{
    platform::Theme,
    screen::{
        frame::{Frame, Ink},
        keys::Action,
    },
};

pub(crate) struct Canvas<'a> {
    frame: &'a mut Frame,
    pub(crate) theme: Theme,
    now: Instant,
    /// Whether something other than a turn clock depends on `now`.
    has_read_time: Cell<bool>,
    pub(crate) hotspots: Vec<(Rect, Action)>,
    pub(crate) caret: Option<Position>,
}

impl<'a> Canvas<'a> {
    pub(crate) const fn new(frame: &'a mut Frame, theme: Theme, now: Instant) -> Self {
        Self {
            frame,
            theme,
            now,
            has_read_time: Cell::new(false),
            hotspots: Vec::new(),
            caret: None,
        }
    }

    pub(crate) fn now(&self) -> Instant {
        self.has_read_time.set(true);
        self.now
    }

    /// Draws a clock that can tick without a new frame.
    pub(crate) fn put_clock(&mut self, area: Rect, clock: TurnClock) {
        let area = area.intersection(self.window());
        if !area.is_empty() {
            self.put(area, clock.at(self.now));
            self.frame.clocks.push((area, clock));
        }
    }

    /// Replaces all that is in `area`, styles included. Rows that are left over become blank.
    pub(crate) fn put(&mut self, area: Rect, drawable: impl Drawable) {
        let area = area.intersection(self.window());
        let mut inks = drawable.into_rows();
        for row in area.rows() {
            self.frame.add(row, inks.next().unwrap_or(Ink::Blank));
        }
    }

    pub(crate) fn clear(&mut self, area: Rect) {
        self.put(area, Text::default());
    }

    /// Draws a character, unless a bold one is there.
    pub(crate) fn put_behind(&mut self, at: Position, character: char, style: Style) {
        self.frame.add(Rect::new(at.x, at.y, 1, 1), Ink::Behind(character, style));
    }

    /// Makes what has been drawn in `area` the selection.
    pub(crate) fn highlight(&mut self, area: Rect) {
        self.restyle(area, self.theme.highlight().not_dim());
    }

    fn restyle(&mut self, area: Rect, style: Style) {
        for row in area.rows() {
            self.frame.add(row, Ink::Restyle(style));
        }
    }

    pub(crate) const fn window(&self) -> Rect {
        self.frame.area
    }

    /// Puts the lines in the middle of `area` as one block, and returns where.
    pub(crate) fn centred(&mut self, area: Rect, mut lines: Vec<Line<'_>>) -> Rect {
        if lines.len() > area.height.into() {
            lines.truncate(area.height.into());
            if let Some(last) = lines.last_mut() {
                last.push_span(" …");
            }
        }
        let text = Text::from(lines);
        let block = middle(area, text.width(), text.height());
        self.put(block, text);
        block
    }

    /// Turns what has been drawn into a backdrop: faint, with nothing to click or type in.
    pub(crate) fn recede(&mut self) {
        self.restyle(self.window(), Theme::FAINT.not_bold());
        self.hotspots.clear();
        self.caret = None;
    }

    /// Returns what can be clicked.
    pub(crate) fn finish(self) -> Vec<(Rect, Action)> {
        self.frame.caret = self.caret;
        if self.has_read_time.get() {
            self.frame.clocks.clear();
        }
        self.hotspots
    }
}

pub(crate) fn cells(count: usize) -> u16 {
    count.try_into().unwrap_or(u16::MAX)
}

pub(crate) fn middle(area: Rect, width: usize, height: usize) -> Rect {
    area.centered(Constraint::Length(cells(width)), Constraint::Length(cells(height)))
}

/// Row `index` of `area`, which is empty if `area` has no such row.
pub(crate) fn row(area: Rect, index: usize) -> Rect {
    Rect { y: area.y.saturating_add(cells(index)), height: 1, ..area }.intersection(area)
}

/// A flag or an address is not broken at a hyphen, where it would read as two words.
pub(crate) fn wrapped(text: &str, style: Style, width: u16) -> Vec<Line<'static>> {
    let options =
        Options::new(usize::from(width).max(1)).word_splitter(WordSplitter::NoHyphenation);
    let lines = textwrap::wrap(text, options);
    lines.into_iter().map(|line| Line::styled(line.into_owned(), style)).collect()
}

/// The first of `count` rows to show in `height` rows, so that the `cursor` stays near the middle.
pub(crate) fn first_in_sight(cursor: usize, count: usize, height: usize) -> usize {
    cursor.saturating_sub(height / 2).min(count.saturating_sub(height))
}

/// A fingerprint in groups, which wrap and are easier to compare aloud.
pub(crate) fn grouped(key: Fingerprint) -> String {
    let digits = key.to_string();
    (0..digits.len()).step_by(16).map(|at| &digits[at..at + 16]).collect::<Vec<_>>().join(" ")
}

pub(crate) fn server_fingerprint(key: Fingerprint, style: Style, width: u16) -> Vec<Line<'static>> {
    wrapped(&format!("Server fingerprint:\n{}", grouped(key)), style, width)
}

/// Drops blank lines, from the bottom up, until the lines fit in `height` rows.
pub(crate) fn squeeze(lines: &mut Vec<Line<'_>>, height: u16) {
    while lines.len() > height.into()
        && let Some(blank) = lines.iter().rposition(|line| line.width() == 0)
    {
        lines.remove(blank);
    }
}
