//! The leaderboard's page.

use futures_util::future::BoxFuture;
use ratatui::{layout::Rect, text::Line};
use termina::event::KeyCode::Char;

use super::{form::Form, record::RecordPage};
use crate::{
    error::Error,
    flow::Launcher,
    online::Leaderboard,
    play::Record,
    screen::{
        keys::{Action, Binding},
        theme::Theme,
        widgets::{
            bar,
            canvas::{Canvas, wrapped},
        },
    },
};

pub(crate) struct Scores {
    pub(crate) launcher: Launcher,
    /// Where to return if the server cannot be asked.
    pub(crate) form: Form,
    pub(crate) board: Option<Leaderboard>,
    /// The row that is kept in sight.
    pub(crate) cursor: usize,
    top: u32,
    asking: Option<BoxFuture<'static, Result<Leaderboard, Error>>>,
}

impl Scores {
    pub(crate) fn start(launcher: Launcher, top: u32, form: Form) -> Self {
        let mut scores = Self { launcher, top, form, board: None, cursor: 0, asking: None };
        scores.refresh();
        scores
    }

    pub(crate) fn refresh(&mut self) {
        self.asking = Some(Box::pin(self.launcher.leaderboard(self.top)));
    }

    /// Waits for the server's answer. Cancelling the wait loses nothing.
    pub(crate) async fn next(&mut self) -> Result<(), Error> {
        let Some(asking) = &mut self.asking else { return std::future::pending().await };
        let answer = asking.await;
        self.asking = None;
        self.board = Some(answer?);
        self.act(Action::Step(0, 0));
        Ok(())
    }

    pub(crate) fn bindings() -> Vec<Binding> {
        vec![
            Binding::scroll(),
            Binding::key(Char('r'), Action::Another, "refresh", "ask the server again"),
        ]
    }

    pub(crate) fn act(&mut self, action: Action) {
        if let (Action::Step(_, rows), Some(board)) = (action, &self.board) {
            let last = board.rows.len().saturating_sub(1);
            self.cursor = self.cursor.saturating_add_signed(rows.into()).min(last);
        }
    }
}

pub(crate) fn draw(canvas: &mut Canvas<'_>, area: Rect, scores: &Scores) {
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

pub(crate) fn draw_record(canvas: &mut Canvas<'_>, area: Rect, page: &RecordPage) {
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
