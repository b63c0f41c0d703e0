//! The board in three sizes. The cursor, the last move and the winning line show in characters.

use ratatui::{
    layout::Rect,
    style::Style,
    text::{Line, Span},
};
use tictactoe_protocol::rules::{Board, Mark, Square};

use super::canvas::{Canvas, cells, middle, row};
use crate::screen::{keys::Action, theme::Theme};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Size {
    Large,
    Medium,
    Compact,
}

impl Size {
    pub(super) const ALL: [Self; 3] = [Self::Large, Self::Medium, Self::Compact];

    /// The columns and rows of one square.
    const fn square(self) -> (u16, u16) {
        match self {
            Self::Large => (11, 5),
            Self::Medium => (7, 3),
            Self::Compact => (5, 1),
        }
    }

    /// The columns and rows of the whole board.
    pub(super) const fn board(self) -> (u16, u16) {
        let (width, height) = self.square();
        (3 * width + 2, 3 * height + 2)
    }

    pub(super) const fn art(self, mark: Mark, unicode: bool) -> &'static [&'static str] {
        match (self, mark, unicode) {
            (Self::Compact, Mark::X, _) => &["X"],
            (Self::Compact, Mark::O, _) => &["O"],
            (Self::Large, Mark::X, true) => &["▀█▄ ▄█▀", "  ███  ", "▄█▀ ▀█▄"],
            (Self::Large, Mark::O, true) => &["▄█▀▀▀█▄", "██   ██", "▀█▄▄▄█▀"],
            (Self::Large, Mark::X, false) => &["XX   XX", "  XXX  ", "XX   XX"],
            (Self::Large, Mark::O, false) => &[" OOOOO ", "OO   OO", " OOOOO "],
            (Self::Medium, Mark::X, true) => &["▄   ▄", " ▀▄▀ ", "▄▀ ▀▄"],
            (Self::Medium, Mark::O, true) => &[" ▄▄▄ ", "█   █", "▀▄▄▄▀"],
            (Self::Medium, Mark::X, false) => &["X   X", "  X  ", "X   X"],
            (Self::Medium, Mark::O, false) => &[" OOO ", "O   O", " OOO "],
        }
    }
}

/// `cursor` is given while squares can be picked.
pub(super) fn draw(
    canvas: &mut Canvas<'_>,
    area: Rect,
    size: Size,
    board: Board,
    cursor: Option<Square>,
) {
    let (width, height) = size.square();
    for index in 0..area.height {
        let (fill, cross) =
            if index % (height + 1) == height { ("─", "┼") } else { (" ", "│") };
        let line = vec![fill.repeat(width.into()); 3].join(cross);
        canvas.put(row(area, index.into()), Line::styled(line, Theme::FAINT));
    }
    for square in Square::ALL {
        let x = area.x + cells(square.index() % 3) * (width + 1);
        let y = area.y + cells(square.index() / 3) * (height + 1);
        let own = Rect { x, y, width, height };
        draw_square(canvas, own, size, board, square);
        if cursor == Some(square) {
            draw_cursor(canvas, own);
        }
        canvas.hotspots.extend(cursor.map(|_| (own, Action::Mark(square))));
    }
}

fn draw_square(canvas: &mut Canvas<'_>, area: Rect, size: Size, board: Board, square: Square) {
    let Some(mark) = board.mark_at(square) else {
        canvas.put(middle(area, 1, 1), Span::raw(square.to_string()));
        return;
    };
    let winning: Vec<_> = board.winning_lines().flatten().collect();
    let (style, sides) = match winning.contains(&square) {
        true => (canvas.theme.mark(mark), Some(["*", "*"])),
        false if !winning.is_empty() => (Theme::FAINT, None),
        false => {
            (canvas.theme.mark(mark), (board.moves().last() == Some(&square)).then_some(["(", ")"]))
        }
    };
    let art = size.art(mark, canvas.theme.unicode);
    let drawn = canvas.centred(area, art.iter().map(|line| Line::styled(*line, style)).collect());
    if let Some(sides) = sides {
        let reach = if size == Size::Large { 4 } else { 2 };
        let around = middle(area, usize::from(drawn.width) + reach, art.len());
        // A winning mark is starred on every row, the last move bracketed on one.
        let rows = (0..art.len()).filter(|&index| !winning.is_empty() || index == art.len() / 2);
        rows.for_each(|index| at_ends(canvas, row(around, index), sides, style));
    }
}

fn draw_cursor(canvas: &mut Canvas<'_>, area: Rect) {
    let style = canvas.theme.accent();
    if area.height == 1 {
        at_ends(canvas, area, ["[", "]"], style);
    } else {
        at_ends(canvas, row(area, 0), ["┏", "┓"], style);
        at_ends(canvas, row(area, usize::from(area.height) - 1), ["┗", "┛"], style);
    }
}

fn at_ends(canvas: &mut Canvas<'_>, line: Rect, [left, right]: [&str; 2], style: Style) {
    canvas.put(Rect { width: 1, ..line }, Span::styled(left, style));
    canvas.put(
        Rect { x: line.right().saturating_sub(1), width: 1, ..line },
        Span::styled(right, style),
    );
}
