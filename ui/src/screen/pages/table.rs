//! A table that scrolls: a server's leaderboard, or the player's record.

use futures_util::future::BoxFuture;
use ratatui::{layout::Rect, text::Line};
use termina::event::KeyCode::Char;

use crate::{
    error::Error,
    flow::ScoresPlan,
    online::Leaderboard,
    platform::{Services, Theme},
    play::Record,
    screen::{
        keys::{Action, Binding},
        widgets::{
            bar,
            canvas::{Canvas, first_in_sight, wrapped},
        },
    },
};

/// The columns before each row, for the cursor.
const MARGIN: usize = 2;

pub(crate) struct TablePage {
    content: Content,
    /// The row that is kept in sight.
    cursor: usize,
}

enum Content {
    Record(Record),
    Leaderboard(Box<Scores>),
}

struct Scores {
    plan: ScoresPlan,
    services: Services,
    /// The server's last answer, which stays up while it is asked again.
    board: Option<Leaderboard>,
    request: Option<BoxFuture<'static, Result<Leaderboard, Error>>>,
}

impl TablePage {
    pub(crate) const fn record(record: Record) -> Self {
        Self { content: Content::Record(record), cursor: 0 }
    }

    pub(crate) fn leaderboard(plan: ScoresPlan, services: Services) -> Self {
        let mut scores = Scores { plan, services, board: None, request: None };
        scores.refresh();
        Self { content: Content::Leaderboard(Box::new(scores)), cursor: 0 }
    }

    /// Waits for the server's answer. Cancelling the wait loses nothing.
    pub(crate) async fn next(&mut self) -> Result<(), Error> {
        if let Content::Leaderboard(scores) = &mut self.content
            && let Some(request) = &mut scores.request
        {
            let answer = request.await;
            scores.request = None;
            self.show(answer?);
            return Ok(());
        }
        std::future::pending().await
    }

    pub(crate) fn show(&mut self, board: Leaderboard) {
        if let Content::Leaderboard(scores) = &mut self.content {
            scores.board = Some(board);
        }
        self.scroll(0);
    }

    pub(crate) const fn has_ids(&self) -> bool {
        matches!(self.content, Content::Leaderboard(_))
    }

    pub(crate) fn bindings(&self) -> Vec<Binding> {
        let mut bindings = vec![Binding::scroll()];
        if let Content::Leaderboard(_) = self.content {
            bindings.push(Binding::key(
                Char('r'),
                Action::Refresh,
                "refresh",
                "ask the server again",
            ));
        }
        bindings
    }

    pub(crate) fn act(&mut self, action: Action) {
        match (action, &mut self.content) {
            (Action::Step(_, rows), _) => self.scroll(rows),
            (Action::Refresh, Content::Leaderboard(scores)) => scores.refresh(),
            _ => {}
        }
    }

    fn scroll(&mut self, by: i8) {
        let rows = match &self.content {
            Content::Record(record) => record.len(),
            Content::Leaderboard(scores) => {
                scores.board.as_ref().map_or(0, |board| board.rows.len())
            }
        };
        self.cursor = self.cursor.saturating_add_signed(by.into()).min(rows.saturating_sub(1));
    }

    pub(crate) fn draw(&self, canvas: &mut Canvas<'_>, area: Rect) {
        let body = match &self.content {
            Content::Record(_) => bar::header(canvas, area, "Your record", ""),
            Content::Leaderboard(scores) => {
                bar::header(canvas, area, "Leaderboard", &scores.plan.server.to_string())
            }
        };
        canvas.centred(body, self.lines(canvas.theme, body));
    }

    fn lines(&self, theme: Theme, area: Rect) -> Vec<Line<'static>> {
        let width = usize::from(area.width) - MARGIN;
        match &self.content {
            Content::Record(record) if record.len() == 0 => {
                wrapped(Record::EMPTY, Theme::PLAIN, area.width.min(44))
            }
            Content::Record(record) => self.in_sight(theme, area, record.table(width), None),
            Content::Leaderboard(scores) => match &scores.board {
                None => wrapped("Connecting…", theme.accent(), area.width),
                Some(board) if board.rows.is_empty() => {
                    wrapped(Leaderboard::EMPTY, Theme::PLAIN, area.width)
                }
                Some(board) => {
                    let own_row = board.rows.iter().position(|row| row.id == board.own);
                    self.in_sight(theme, area, board.table(width), own_row)
                }
            },
        }
    }

    /// The table's heading, and the rows around the cursor.
    fn in_sight(
        &self,
        theme: Theme,
        area: Rect,
        table: Vec<String>,
        own_row: Option<usize>,
    ) -> Vec<Line<'static>> {
        let mut table = table.into_iter();
        let heading =
            table.next().map(|heading| Line::styled(format!("  {heading}"), Theme::STRONG));
        let height = usize::from(area.height) - 3;
        let first = first_in_sight(self.cursor, table.len(), height);
        let rows = table.enumerate().skip(first).take(height).map(|(index, text)| {
            let cursor = if index == self.cursor { '›' } else { ' ' };
            let style = if own_row == Some(index) { theme.accent() } else { Theme::PLAIN };
            Line::styled(format!("{cursor} {text}"), style)
        });
        heading.into_iter().chain(rows).collect()
    }
}

impl Scores {
    fn refresh(&mut self) {
        self.request = Some(Box::pin(self.plan.clone().fetch(self.services.clone())));
    }
}
