//! As many live boards as fit, at the largest size that shows them all.

use ratatui_core::{
    layout::Rect,
    text::{Line, Span},
};
use tictactoe_protocol::{
    rules::{BySeat, Mark, Match},
    text::Name,
};

use crate::{
    screen::widgets::{
        board::{self, Size},
        canvas::{Canvas, cells, middle, row},
    },
    text::cut,
};

const GAP: u16 = 3;
/// The players' names, and a blank row.
const CAPTION_HEIGHT: u16 = 2;
const BETWEEN_NAMES: &str = " · ";

/// The grid is laid out for `most` boards, so that it does not change whenever a match ends.
pub(super) fn draw(
    canvas: &mut Canvas<'_>,
    area: Rect,
    boards: &[(BySeat<Name>, Match)],
    most: usize,
) {
    let count = cells(most.max(boards.len()));
    let cell = |size: Size| (size.board().0 + GAP, size.board().1 + CAPTION_HEIGHT);
    // The last column needs no gap, and the last row no blank.
    let grid = |size| ((area.width + GAP) / cell(size).0, (area.height + 1) / cell(size).1);
    let shows_all = |&size: &Size| grid(size).0 * grid(size).1 >= count;
    let size = Size::within(area.height).find(shows_all).unwrap_or(Size(1));
    let (most_columns, most_rows) = grid(size);
    let shown = count.min(most_columns * most_rows);
    if shown == 0 {
        return;
    }
    let rows = shown.div_ceil(most_columns);
    let columns = shown.div_ceil(rows);
    for (index, (names, game)) in (0..shown).zip(boards) {
        // The spare room is shared out, so that the boards fill the area.
        let width = (area.width + GAP) / columns;
        let height = (area.height + 1) / rows;
        let own = Rect::new(
            area.x + index % columns * width,
            area.y + index / columns * height,
            width - GAP,
            height - 1,
        );
        draw_one(canvas, own, size, names, game);
    }
}

fn draw_one(canvas: &mut Canvas<'_>, area: Rect, size: Size, names: &BySeat<Name>, game: &Match) {
    let (width, height) = size.board();
    let both = middle(area, area.width.into(), (height + 1).into());
    let grid = middle(Rect { height, ..both }, width.into(), height.into());
    board::draw(canvas, grid, size, game.board(), None);
    board::hide_numbers(canvas, grid, size, game.board());

    let name_width = (usize::from(area.width) - BETWEEN_NAMES.chars().count()) / 2;
    let [x, o] = [Mark::X, Mark::O].map(|mark| {
        Span::styled(cut(names[game.seat_of(mark)].shown(), name_width), canvas.theme.mark(mark))
    });
    canvas.put(row(both, height.into()), Line::from(vec![x, BETWEEN_NAMES.into(), o]).centered());
}
