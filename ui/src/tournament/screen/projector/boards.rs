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
    platform::Theme,
    screen::{
        canvas::Canvas,
        layout::{cells, middle, take_bottom},
        widgets::{BoardSize, BoardView},
    },
    text::cut,
};

const GAP: u16 = 3;
/// The rows under each board: its players' names, and a blank.
const CAPTION_HEIGHT: u16 = 2;
const BETWEEN_NAMES: &str = " · ";

/// Draws the boards in a grid for `most`, so that the layout does not change whenever a match ends.
pub(super) fn draw(canvas: &mut Canvas, area: Rect, boards: &[(BySeat<Name>, Match)], most: usize) {
    let count = cells(most.max(boards.len()));
    // The last column needs no gap.
    let grid = |size: BoardSize| {
        let (width, height) = size.board();
        ((area.width + GAP) / (width + GAP), area.height / (height + CAPTION_HEIGHT))
    };
    let shows_all = |&size: &BoardSize| grid(size).0 * grid(size).1 >= count;
    let size = BoardSize::within(area.height).find(shows_all).unwrap_or(BoardSize(1));
    let (most_columns, most_rows) = grid(size);
    let shown = count.min(most_columns * most_rows);
    for (index, (names, game)) in (0..shown).zip(boards) {
        // The spare room is shared out, so that the boards fill the area.
        let rows = shown.div_ceil(most_columns);
        let columns = shown.div_ceil(rows);
        let (width, height) = ((area.width + GAP) / columns, area.height / rows);
        let (x, y) = (area.x + index % columns * width, area.y + index / columns * height);
        draw_one(canvas, Rect::new(x, y, width - GAP, height - 1), size, names, game);
    }
    let more = match boards.len().saturating_sub(shown.into()) {
        0 => return,
        1 => "1 more match".into(),
        hidden => format!("{hidden} more matches"),
    };
    canvas.put(Line::styled(more, Theme::FAINT).centered(), take_bottom(&mut { area }, 1));
}

fn draw_one(canvas: &mut Canvas, area: Rect, size: BoardSize, names: &BySeat<Name>, game: &Match) {
    let (width, height) = size.board();
    let mut board = middle(area, area.width, height + 1);
    let caption = take_bottom(&mut board, 1);
    canvas.render(BoardView::new(canvas.theme, size, game.board()), middle(board, width, height));

    let name_width = (usize::from(area.width) - BETWEEN_NAMES.chars().count()) / 2;
    let [x, o] = [Mark::X, Mark::O].map(|mark| {
        Span::styled(cut(names[game.seat_of(mark)].shown(), name_width), canvas.theme.mark(mark))
    });
    canvas.put(Line::from(vec![x, BETWEEN_NAMES.into(), o]).centered(), caption);
}
