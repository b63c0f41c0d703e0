//! The board, in any size. The cursor, the last move, the winning line and the turning point all
//! show in characters, so nothing is lost without colour.

use ratatui_core::{
    buffer::Buffer,
    layout::Rect,
    style::{Modifier, Style},
    widgets::Widget,
};
use tictactoe_protocol::rules::{Board, Square};

use super::mark::{Fill, LargeMark, letter, pixels};
use crate::{
    platform::Theme,
    screen::layout::{cells, middle, row},
    solver::TurningPoint,
};

/// The rows of one square. The number is odd, so that the square has a middle.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct BoardSize(pub(crate) u16);

impl BoardSize {
    /// The sizes that fit in `rows` rows, the largest first. A large board keeps a margin.
    pub(crate) fn within(rows: u16) -> impl Iterator<Item = Self> {
        let fits = move |size: &Self| size.board().1 + if size.0 > 5 { 2 } else { 0 } <= rows;
        (1..=23).rev().step_by(2).map(Self).filter(fits)
    }

    const fn square(self) -> (u16, u16) {
        (if self.0 == 1 { 5 } else { 2 * self.0 + 1 }, self.0)
    }

    pub(crate) const fn board(self) -> (u16, u16) {
        let (width, height) = self.square();
        (3 * width + 2, 3 * height + 2)
    }

    pub(crate) fn place(self, board: Rect, square: Square) -> Rect {
        let (width, height) = self.square();
        let x = board.x + cells(square.index() % 3) * (width + 1);
        Rect { x, y: board.y + cells(square.index() / 3) * (height + 1), width, height }
    }
}

pub(crate) struct BoardView {
    pub(crate) theme: Theme,
    pub(crate) size: BoardSize,
    pub(crate) board: Board,
    /// Whether the server has seen this board. A completed line is not drawn before that.
    pub(crate) is_confirmed: bool,
    /// Whether a free square shows its number.
    pub(crate) has_numbers: bool,
    pub(crate) cursor: Option<Square>,
    pub(crate) turning_point: Option<TurningPoint>,
}

impl Widget for BoardView {
    fn render(self, area: Rect, buffer: &mut Buffer) {
        if (area.width, area.height) != self.size.board() {
            return;
        }
        let place = |square| self.size.place(area, square);
        self.draw_grid(area, buffer);
        for square in Square::ALL {
            self.draw_square(square, place(square), buffer);
        }
        for line in self.winning_lines() {
            self.draw_stroke(line.map(place), buffer);
        }
        if let Some(cursor) = self.cursor {
            self.draw_cursor(place(cursor), buffer);
        }
        if let Some(TurningPoint { played, better, .. }) = self.turning_point {
            if self.board.mark_at(played).is_some() {
                draw_label(played, ("oops", "?"), place(played), buffer);
            }
            // The better square is shown on the board as it was then, when that square was free.
            if self.board.moves().last() == Some(&played) {
                draw_label(better, ("better", "!"), place(better), buffer);
            }
        }
    }
}

impl BoardView {
    /// The marks alone.
    pub(crate) const fn new(theme: Theme, size: BoardSize, board: Board) -> Self {
        Self {
            theme,
            size,
            board,
            is_confirmed: true,
            has_numbers: false,
            cursor: None,
            turning_point: None,
        }
    }

    fn winning_lines(&self) -> impl Iterator<Item = [Square; 3]> {
        self.board.winning_lines().filter(|_| self.is_confirmed)
    }

    fn draw_grid(&self, area: Rect, buffer: &mut Buffer) {
        let (width, height) = self.size.square();
        let columns = [area.x + width, area.x + 2 * width + 1];
        let rows = [area.y + height, area.y + 2 * height + 1];
        for at in area.positions() {
            let symbol = match (columns.contains(&at.x), rows.contains(&at.y)) {
                (true, true) => "┼",
                (true, false) => "│",
                (false, true) => "─",
                (false, false) => continue,
            };
            buffer[at].set_symbol(symbol).set_style(Theme::FAINT);
        }
    }

    fn draw_square(&self, square: Square, area: Rect, buffer: &mut Buffer) {
        let Self { theme, board, .. } = *self;
        let Some(mark) = board.mark_at(square) else {
            if self.has_numbers {
                write(&square.to_string(), Theme::PLAIN, middle(area, 1, 1), buffer);
            }
            return;
        };
        let is_won = self.winning_lines().next().is_some();
        let recedes = is_won && !self.winning_lines().flatten().any(|winning| winning == square);
        // A faint style alone would not do: on a light theme it is darker, and stands out.
        let style = if recedes { theme.mark(mark).not_bold() } else { theme.mark(mark) };
        let fill = match (theme.unicode, recedes) {
            (true, false) => Fill::Solid,
            (true, true) => Fill::Character('░'),
            (false, false) => Fill::Character(letter(mark)),
            (false, true) => Fill::Character('.'),
        };
        let width = if area.height == 1 {
            let letter = if recedes { letter(mark).to_ascii_lowercase() } else { letter(mark) };
            write(&letter.to_string(), style, middle(area, 1, 1), buffer);
            1
        } else {
            let large = LargeMark { mark, square_rows: area.height, fill };
            for (index, line) in (0..).zip(middle(area, large.width(), large.height()).rows()) {
                write(&large.row(index), style, line, buffer);
            }
            large.width()
        };
        if !is_won && board.moves().last() == Some(&square) {
            let reach = if area.height > 3 { 4 } else { 2 };
            at_ends(["(", ")"], style, middle(area, width + reach, 1), buffer);
        }
    }

    /// A line through the middles of three squares, and some way beyond the outer two.
    fn draw_stroke(&self, squares: [Rect; 3], buffer: &mut Buffer) {
        let Self { theme, size, .. } = *self;
        // Positions are in columns and half rows, which are about equally long.
        let middles = squares.map(|square| middle(square, 1, 1));
        let [from, centre, to] = middles.map(|at| (f32::from(at.x), f32::from(2 * at.y) + 0.5));
        let half_length = (to.0 - centre.0).hypot(to.1 - centre.1);
        let along = ((to.0 - centre.0) / half_length, (to.1 - centre.1) / half_length);
        let is_within = |reach: f32, x: u16, y: f32| {
            let (x, y) = (f32::from(x) - centre.0, y - centre.1);
            (x * along.1 - y * along.0).abs() <= reach
                && (x * along.0 + y * along.1).abs() <= half_length * 1.42
        };
        let is_row = from.1 == to.1;
        let is_column = from.0 == to.0;
        let (thin, ascii) = match (is_row, is_column, (from.0 < to.0) == (from.1 < to.1)) {
            (true, ..) => ('━', '='),
            (_, true, _) => ('┃', '#'),
            (.., true) => ('╲', '\\'),
            _ => ('╱', '/'),
        };
        let is_solid = theme.unicode && (size.0 > 5 || (size.0 > 1 && !is_row && !is_column));
        let reach = f32::from(size.0).mul_add(0.08, 0.35);
        for at in squares[0].union(squares[2]).positions() {
            let top = f32::from(2 * at.y);
            let symbol = if is_solid {
                pixels(is_within(reach, at.x, top), is_within(reach, at.x, top + 1.0))
            } else if !is_within(0.4, at.x, top + 0.5) {
                ' '
            } else if theme.unicode {
                thin
            } else {
                ascii
            };
            // The stroke passes behind the marks, which would otherwise lose their shape.
            let cell = &mut buffer[at];
            let is_mark = cell.symbol() != " " && cell.modifier.contains(Modifier::BOLD);
            if symbol != ' ' && !is_mark {
                cell.set_char(symbol).set_style(Style::reset().patch(theme.accent()));
            }
        }
    }

    fn draw_cursor(&self, area: Rect, buffer: &mut Buffer) {
        let (top, bottom) = match area.height {
            1 => (["[", "]"], ["[", "]"]),
            ..=5 => (["┏", "┓"], ["┗", "┛"]),
            _ => (["┏━━━", "━━━┓"], ["┗━━━", "━━━┛"]),
        };
        at_ends(top, self.theme.accent(), row(area, 0), buffer);
        at_ends(bottom, self.theme.accent(), row(area, area.height - 1), buffer);
    }
}

/// Names a square that the turning point's sentence speaks of.
fn draw_label(square: Square, (word, sign): (&str, &str), area: Rect, buffer: &mut Buffer) {
    if area.height < 5 {
        return write(sign, Theme::SELECTED, middle(area, area.width, 1), buffer);
    }
    let label = format!(" {square} {word} ");
    write(&label, Theme::SELECTED, middle(row(area, 0), cells(label.len()), 1), buffer);
}

fn at_ends([left, right]: [&str; 2], style: Style, line: Rect, buffer: &mut Buffer) {
    write(left, style, line, buffer);
    write(right, style, Rect { x: line.right() - cells(right.chars().count()), ..line }, buffer);
}

/// Writes from the start of `line`, and keeps nothing of the style that was there.
fn write(text: &str, style: Style, line: Rect, buffer: &mut Buffer) {
    buffer.set_string(line.x, line.y, text, Style::reset().patch(style));
}
