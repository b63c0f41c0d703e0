//! Turns frames into the escape sequences that bring a terminal from one to the next.
//!
//! Ratatui's own backends query the process's terminal and read its environment, so they cannot
//! serve several terminals at once.

use std::fmt::Write;

use ratatui_core::{
    buffer::{Buffer, Cell, CellWidth},
    layout::Position,
    style::Color,
};
use termina::escape::osc::{Osc, Selection};

use super::canvas::Canvas;

/// Switches to the alternate screen, which keeps the shell's contents.
pub(crate) const ENTER: &str = "\x1b[?1049h";
/// Undoes all that the full screen changes: mouse reports, paste markers, style, screen and cursor.
/// It clears the screen first, for a terminal such as GNU screen that has no other to go back to.
pub const LEAVE: &str = "\x1b[?1006l\x1b[?1000l\x1b[?2004l\x1b[0m\x1b[H\x1b[J\x1b[?1049l\x1b[?25h";
/// Sends the cursor to the far corner, and asks where that is. More terminals answer this than `CSI 18 t`.
pub(crate) const ASK_FOR_SIZE: &str = "\x1b[999;999H\x1b[6n";
pub(crate) const BELL: &str = "\x07";

const MARK_PASTES: &str = "\x1b[?2004h";
const CLEAR: &str = "\x1b[0m\x1b[2J";
const PLAIN_STYLE: &str = "\x1b[0m";
/// Turns on reports of presses. Reports of movement would be traffic for nothing.
const MOUSE_ON: &str = "\x1b[?1000h\x1b[?1006h";
const MOUSE_OFF: &str = "\x1b[?1006l\x1b[?1000l";
const SHOW_CURSOR: &str = "\x1b[?25h";
const HIDE_CURSOR: &str = "\x1b[?25l";

/// Asks the terminal to put `text` on the clipboard (OSC 52), which works through `ssh` too.
pub(crate) fn copy(text: &str) -> String {
    Osc::SetSelection(Selection::CLIPBOARD, text).to_string()
}

/// The output that turns `shown` into `next`. Without `shown`, nothing is assumed of the terminal.
pub(crate) fn paint(shown: Option<Canvas>, next: &Canvas) -> String {
    let mut out = String::new();
    let shown = shown.filter(|shown| shown.buffer.area == next.buffer.area);
    if shown.as_ref().is_none_or(|shown| shown.takes_clicks != next.takes_clicks) {
        out += if next.takes_clicks { MOUSE_ON } else { MOUSE_OFF };
    }
    let (before, caret_before) = match shown {
        Some(shown) => (shown.buffer, shown.caret),
        None => {
            out.extend([MARK_PASTES, HIDE_CURSOR, CLEAR]);
            (Buffer::empty(next.buffer.area), None)
        }
    };
    out += &paint_cells(before, &next.buffer);
    match next.caret {
        Some(caret) if !out.is_empty() || caret_before != next.caret => {
            move_to(&mut out, caret);
            out += SHOW_CURSOR;
        }
        None if caret_before.is_some() => out += HIDE_CURSOR,
        _ => {}
    }
    out
}

fn paint_cells(mut before: Buffer, next: &Buffer) -> String {
    // Some terminals keep a flag as two letters, and one stays if the other is overwritten. So the
    // second column of a wide character is never taken for a blank.
    for at in 1..before.content.len() {
        if before.content[at - 1].cell_width() > 1 {
            before.content[at].set_symbol("");
        }
    }
    let mut pen = Pen::default();
    for (x, y, cell) in before.diff_iter(next) {
        pen.put(Position { x, y }, cell);
    }
    pen.finish()
}

/// Writes cells, and moves the cursor or sets the style only when it must.
#[derive(Default)]
struct Pen {
    out: String,
    cursor: Option<Position>,
    style: anstyle::Style,
    /// The second column of the last double-width character.
    covered: Option<Position>,
}

impl Pen {
    fn put(&mut self, at: Position, cell: &Cell) {
        if self.covered == Some(at) {
            return;
        }
        if self.cursor != Some(at) {
            move_to(&mut self.out, at);
        }
        if self.style != style_of(cell) {
            self.style = style_of(cell);
            let _ = write!(self.out, "{PLAIN_STYLE}{}", self.style);
        }
        self.cursor = Some(Position { x: at.x + 1, ..at });
        if cell.cell_width() > 1 {
            // Terminals disagree on the width of some emoji. So both columns are blanked first, and
            // the cursor's place is unknown afterwards.
            self.out += "  ";
            move_to(&mut self.out, at);
            self.covered = self.cursor.take();
        }
        self.out += cell.symbol();
    }

    fn finish(mut self) -> String {
        if !self.style.is_plain() {
            self.out += PLAIN_STYLE;
        }
        self.out
    }
}

fn move_to(out: &mut String, to: Position) {
    let _ = write!(out, "\x1b[{};{}H", to.y + 1, to.x + 1);
}

fn style_of(cell: &Cell) -> anstyle::Style {
    let [fg, bg] = [cell.fg, cell.bg].map(|colour| (colour != Color::Reset).then(|| colour.into()));
    anstyle::Style::new().fg_color(fg).bg_color(bg).effects(cell.modifier.into())
}
