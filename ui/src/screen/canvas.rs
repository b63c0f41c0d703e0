//! One frame: ratatui's buffer, and what else a page decides as it draws.

use ratatui_core::{
    buffer::{Buffer, CellWidth},
    layout::{Position, Rect},
    text::{Line, Text},
    widgets::Widget,
};
use ratatui_widgets::{block::Block, clear::Clear};
use termina::event::KeyCode;
use tokio::time::Instant;

use super::{
    keys::{Action, Targets},
    layout::{cells, middle},
};
use crate::{platform::Theme, play::Countdown, text::minutes};

pub(crate) struct Canvas {
    pub(crate) buffer: Buffer,
    pub(crate) theme: Theme,
    pub(crate) now: Instant,
    /// When the frame goes out of date by itself. Without a clock on it, only events cause a redraw.
    pub(crate) expires: Option<Instant>,
    pub(crate) targets: Targets,
    /// The keys that would do nothing just yet, and so are not asked for.
    pub(crate) held_keys: Vec<KeyCode>,
    /// Where text is being typed.
    pub(crate) caret: Option<Position>,
    /// Whether the game takes the mouse. A frame with an invitation or an id leaves it free for
    /// selecting.
    pub(crate) takes_clicks: bool,
}

impl Canvas {
    pub(crate) fn new(area: Rect, theme: Theme) -> Self {
        Self {
            buffer: Buffer::empty(area),
            theme,
            now: Instant::now(),
            expires: None,
            targets: Targets::default(),
            held_keys: vec![],
            caret: None,
            takes_clicks: true,
        }
    }

    pub(crate) fn render(&mut self, widget: impl Widget, area: Rect) {
        let area = area.intersection(self.buffer.area);
        if !area.is_empty() {
            widget.render(area, &mut self.buffer);
        }
    }

    /// Draws an empty `block`, and returns the area inside it.
    pub(crate) fn block(&mut self, block: Block<'_>, area: Rect) -> Rect {
        self.render(Clear, area);
        self.render(&block, area);
        block.inner(area)
    }

    /// Puts `text` in place of all that is in `area`. A line that is too long ends in an ellipsis.
    pub(crate) fn put<'a>(&mut self, text: impl Into<Text<'a>>, area: Rect) {
        let (mut text, area) = (text.into(), area.intersection(self.buffer.area));
        let mut cut_rows = Vec::new();
        for (line, row) in text.iter_mut().zip(area.rows()) {
            if line.width() > row.width.into() {
                *line = line.clone().left_aligned();
                cut_rows.push(row);
            }
        }
        self.render(Clear, area);
        self.render(text, area);
        for row in cut_rows {
            // A wide character would hide an ellipsis in its second column.
            let reaches_end = |at: &Position| at.x + self.buffer[*at].cell_width() >= row.right();
            if let Some(last) = row.positions().find(reaches_end) {
                self.buffer[last].set_char('…');
            }
        }
    }

    /// Puts the lines in the middle of `area` as one block.
    pub(crate) fn centred(&mut self, mut lines: Vec<Line<'_>>, area: Rect) {
        if lines.len() > area.height.into() {
            lines.truncate(area.height.into());
            if let Some(last) = lines.last_mut() {
                last.push_span(" …");
            }
        }
        let text = Text::from(lines);
        let block = middle(area, cells(text.width()), cells(text.height()));
        self.put(text, block);
    }

    pub(crate) fn on_click(&mut self, area: Rect, action: Action) {
        self.targets.hotspots.push((area, action));
    }

    /// Asks for a new frame at `time`, if there is one, or sooner.
    pub(crate) fn expire_at(&mut self, time: impl Into<Option<Instant>>) {
        self.expires = self.expires.into_iter().chain(time.into()).min();
    }

    /// The time that is `left`, as a clock that ticks.
    pub(crate) fn clock(&mut self, left: Countdown) -> String {
        self.expire_at(left.next_tick(self.now));
        minutes(left.seconds(self.now))
    }

    /// Turns what has been drawn into a backdrop: faint, with nothing to click or type in.
    pub(crate) fn recede(&mut self) {
        self.buffer.set_style(self.buffer.area, Theme::FAINT.not_bold());
        self.targets.hotspots.clear();
        self.caret = None;
    }

    /// Replaces every other character with the nearest in ASCII.
    pub(crate) fn keep_to_ascii(&mut self) {
        for cell in self.buffer.content.iter_mut().filter(|cell| !cell.symbol().is_ascii()) {
            cell.set_char(match cell.symbol() {
                "─" | "·" | "–" => '-',
                "│" | "┃" => '|',
                "━" => '=',
                "●" => '*',
                "┼" | "╭" | "╮" | "╰" | "╯" | "┏" | "┓" | "┗" | "┛" => '+',
                "›" => '>',
                "…" => '~',
                _ => '?',
            });
        }
    }
}
