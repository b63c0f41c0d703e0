use ratatui::{layout::Rect, text::Line};

use super::{
    bar,
    canvas::{Canvas, wrapped},
};
use crate::{
    online::Leaderboard,
    play::Record,
    screen::{record::RecordPage, scores::Scores, theme::Theme},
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
        Some(board) => {
            let own = board.rows.iter().position(|row| row.id == board.own);
            table(canvas.theme, body, board.table(usize::from(body.width) - 2), scores.cursor, own)
        }
    };
    canvas.centred(body, lines);
}

pub(super) fn draw_record(canvas: &mut Canvas<'_>, area: Rect, page: &RecordPage) {
    let body = bar::header(canvas, area, "Your record", "");
    let lines = match page.record.len() {
        0 => wrapped(Record::EMPTY, Theme::PLAIN, body.width.min(44)),
        _ => table(
            canvas.theme,
            body,
            page.record.table(usize::from(body.width) - 2),
            page.cursor,
            None,
        ),
    };
    canvas.centred(body, lines);
}

/// The first of `lines` is the heading. The others scroll to keep the cursor in sight.
fn table(
    theme: Theme,
    area: Rect,
    lines: Vec<String>,
    cursor: usize,
    own: Option<usize>,
) -> Vec<Line<'static>> {
    let mut lines = lines.into_iter();
    let heading = lines.next().map(|heading| Line::styled(format!("  {heading}"), Theme::STRONG));
    let height = usize::from(area.height) - 3;
    let first = cursor.saturating_sub(height / 2).min(lines.len().saturating_sub(height));
    let rows = lines.enumerate().skip(first).take(height).map(|(index, text)| {
        let style = if own == Some(index) { theme.accent() } else { Theme::PLAIN };
        Line::styled(format!("{} {text}", if index == cursor { '›' } else { ' ' }), style)
    });
    heading.into_iter().chain(rows).collect()
}
