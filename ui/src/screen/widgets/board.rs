//! The board, in any size. The cursor, the last move, the winning line and the turning point all
//! show in characters, so nothing is lost without colour.

use ratatui_core::{
    layout::Rect,
    style::Style,
    text::{Line, Span},
};
use tictactoe_protocol::rules::{Board, Square};

use super::{
    art::{self, Fill, LargeMark},
    canvas::{Canvas, cells, middle, row},
};
use crate::{platform::Theme, play::TurningPoint, screen::keys::Action};

/// The rows of one square. The number is odd, so that the square has a middle.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Size(pub(crate) u16);

impl Size {
    /// The sizes that fit in `rows` rows, the largest first. A large board keeps a margin.
    pub(crate) fn within(rows: u16) -> impl Iterator<Item = Self> {
        let fits = move |size: &Self| size.board().1 + if size.0 > 5 { 2 } else { 0 } <= rows;
        (1..=23).rev().step_by(2).map(Self).filter(fits)
    }

    /// The columns and rows of one square.
    const fn square(self) -> (u16, u16) {
        (if self.0 == 1 { 5 } else { 2 * self.0 + 1 }, self.0)
    }

    /// The columns and rows of the whole board.
    pub(crate) const fn board(self) -> (u16, u16) {
        let (width, height) = self.square();
        (3 * width + 2, 3 * height + 2)
    }

    fn place(self, board: Rect, square: Square) -> Rect {
        let (width, height) = self.square();
        let x = board.x + cells(square.index() % 3) * (width + 1);
        Rect { x, y: board.y + cells(square.index() / 3) * (height + 1), width, height }
    }
}

/// `cursor` is given while it is the player's turn.
pub(crate) fn draw(
    canvas: &mut Canvas<'_>,
    area: Rect,
    size: Size,
    board: Board,
    cursor: Option<Square>,
) {
    draw_grid(canvas, area, size);
    for square in Square::ALL {
        let own = size.place(area, square);
        draw_square(canvas, own, board, square);
        if cursor == Some(square) {
            draw_cursor(canvas, own);
        }
    }
    for line in board.winning_lines() {
        draw_stroke(canvas, size, line.map(|square| size.place(area, square)));
    }
}

/// For a board that nobody plays on.
pub(crate) fn hide_numbers(canvas: &mut Canvas<'_>, area: Rect, size: Size, board: Board) {
    for square in Square::ALL.into_iter().filter(|&square| board.mark_at(square).is_none()) {
        canvas.put(middle(size.place(area, square), 1, 1), Span::raw(" "));
    }
}

pub(crate) fn take_clicks(canvas: &mut Canvas<'_>, area: Rect, size: Size) {
    canvas
        .hotspots
        .extend(Square::ALL.map(|square| (size.place(area, square), Action::Mark(square))));
}

pub(crate) fn draw_turning_point(canvas: &mut Canvas<'_>, area: Rect, size: Size, board: Board) {
    if let Some(point) = TurningPoint::of(board) {
        draw_label(canvas, size.place(area, point.played), point.played, ("oops", "?"));
        // On the winner's mark, the label would seem to be about the winner's move.
        if board.mark_at(point.better) != Some(point.loser.other()) {
            draw_label(canvas, size.place(area, point.better), point.better, ("better", "!"));
        }
    }
}

fn draw_grid(canvas: &mut Canvas<'_>, area: Rect, size: Size) {
    let (width, height) = size.square();
    for (index, line) in (0..).zip(area.rows()) {
        if index % (height + 1) == height {
            let rule = vec!["─".repeat(width.into()); 3].join("┼");
            canvas.put(line, Span::styled(rule, Theme::FAINT));
            continue;
        }
        for x in [line.x + width, line.x + 2 * width + 1] {
            canvas.put(Rect { x, width: 1, ..line }, Span::styled("│", Theme::FAINT));
        }
    }
}

fn draw_square(canvas: &mut Canvas<'_>, area: Rect, board: Board, square: Square) {
    let Some(mark) = board.mark_at(square) else {
        canvas.put(middle(area, 1, 1), Span::raw(square.to_string()));
        return;
    };
    let is_won = board.winning_lines().next().is_some();
    let recedes = is_won && !board.winning_lines().flatten().any(|winning| winning == square);
    // A faint style alone would not do: on a light theme it is darker, and stands out.
    let style = if recedes { canvas.theme.mark(mark).not_bold() } else { canvas.theme.mark(mark) };
    let letter = art::letter(mark);
    let letter = if recedes { letter.to_ascii_lowercase() } else { letter };
    let fill = match (canvas.theme.unicode, recedes) {
        (true, false) => Fill::Solid,
        (true, true) => Fill::Character('░'),
        (false, false) => Fill::Character(letter),
        (false, true) => Fill::Character('.'),
    };
    let drawn = if area.height == 1 {
        canvas.centred(area, vec![Line::styled(letter.to_string(), style)])
    } else {
        let large = LargeMark { mark, square_rows: area.height, fill };
        let place = middle(area, large.width().into(), large.height().into());
        canvas.put(place, (large, style));
        place
    };
    if !is_won && board.moves().last() == Some(&square) {
        let reach = if area.height > 3 { 4 } else { 2 };
        at_ends(canvas, middle(area, usize::from(drawn.width) + reach, 1), ["(", ")"], style);
    }
}

/// A line through the middles of three squares, and some way beyond the outer two.
fn draw_stroke(canvas: &mut Canvas<'_>, size: Size, squares: [Rect; 3]) {
    // Positions are in columns and half rows, which are about equally long.
    let middles = squares.map(|square| middle(square, 1, 1));
    let [from, centre, to] = middles.map(|cell| (f32::from(cell.x), f32::from(2 * cell.y) + 0.5));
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
    let is_solid = canvas.theme.unicode && (size.0 > 5 || (size.0 > 1 && !is_row && !is_column));
    let reach = f32::from(size.0).mul_add(0.08, 0.35);
    for cell in squares[0].union(squares[2]).positions() {
        let top = f32::from(2 * cell.y);
        let symbol = if is_solid {
            art::pixels(is_within(reach, cell.x, top), is_within(reach, cell.x, top + 1.0))
        } else if !is_within(0.4, cell.x, top + 0.5) {
            ' '
        } else if canvas.theme.unicode {
            thin
        } else {
            ascii
        };
        // The stroke passes behind the marks, which would otherwise lose their shape.
        if symbol != ' ' {
            canvas.put_behind(cell, symbol, canvas.theme.accent());
        }
    }
}

/// Names a square that the turning point's sentence speaks of.
fn draw_label(canvas: &mut Canvas<'_>, area: Rect, square: Square, (word, sign): (&str, &str)) {
    let (label, place) = if area.height < 5 {
        (sign.into(), Rect { width: 1, ..middle(area, area.width.into(), 1) })
    } else {
        let label = format!(" {square} {word} ");
        let place = middle(row(area, 0), label.len(), 1);
        (label, place)
    };
    canvas.put(place, Span::styled(label, Theme::SELECTED));
}

fn draw_cursor(canvas: &mut Canvas<'_>, area: Rect) {
    let style = canvas.theme.accent();
    let (top, bottom) = match area.height {
        1 => (["[", "]"], ["[", "]"]),
        ..=5 => (["┏", "┓"], ["┗", "┛"]),
        _ => (["┏━━━", "━━━┓"], ["┗━━━", "━━━┛"]),
    };
    at_ends(canvas, row(area, 0), top, style);
    at_ends(canvas, row(area, usize::from(area.height) - 1), bottom, style);
}

fn at_ends(canvas: &mut Canvas<'_>, line: Rect, [left, right]: [&'static str; 2], style: Style) {
    let width = cells(left.chars().count());
    canvas.put(Rect { width, ..line }, Span::styled(left, style));
    canvas.put(
        Rect { x: line.right().saturating_sub(width), width, ..line },
        Span::styled(right, style),
    );
}
