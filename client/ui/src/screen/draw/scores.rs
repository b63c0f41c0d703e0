use ratatui::{layout::Rect, text::Line};

use super::{
    bar,
    canvas::{Canvas, wrapped},
};
use crate::{
    screen::{scores::Scores, theme::Theme},
    state::Leaderboard,
};

pub(super) fn draw(canvas: &mut Canvas<'_>, area: Rect, scores: &Scores) {
    let body = bar::header(
        canvas,
        area,
        "Leaderboard",
        &scores.launcher.plan.server().unwrap_or_default().to_string(),
    );
    let lines = match &scores.board {
        None => wrapped("Connecting…", canvas.theme.accent(), body.width),
        Some(board) if board.rows.is_empty() => {
            wrapped(Leaderboard::EMPTY, Theme::PLAIN, body.width)
        }
        Some(board) => table(canvas.theme, body, board, scores.cursor),
    };
    canvas.centred(body, lines);
}

fn table(theme: Theme, area: Rect, board: &Leaderboard, cursor: usize) -> Vec<Line<'static>> {
    let mut table = board.table(usize::from(area.width) - 2).into_iter();
    let heading = table.next().map(|heading| Line::styled(format!("  {heading}"), Theme::STRONG));
    let height = usize::from(area.height) - 3;
    let first = cursor.saturating_sub(height / 2).min(board.rows.len().saturating_sub(height));
    let rows =
        table.zip(&board.rows).enumerate().skip(first).take(height).map(|(index, (text, row))| {
            let style = if row.id == board.own { theme.accent() } else { Theme::PLAIN };
            Line::styled(format!("{} {text}", if index == cursor { '›' } else { ' ' }), style)
        });
    heading.into_iter().chain(rows).collect()
}
