//! A table that scrolls: a server's leaderboard, or the player's record.

use std::ops::Range;

use futures_util::future::BoxFuture;
use ratatui_core::{
    layout::{Rect, Size},
    text::Line,
};
use termina::event::KeyCode::Char;

use crate::{
    error::Error,
    flow::ScoresPlan,
    online::Leaderboard,
    platform::{Services, Theme},
    play::Record,
    screen::{
        canvas::Canvas,
        keys::{Action, Binding},
        layout::{cells, take_top, wrapped},
        widgets::{
            bar, card,
            controls::{self, CURSOR_WIDTH},
        },
    },
};

/// The titles, and the rule under them.
const HEADING_ROWS: u16 = 2;
const LEAST_ROWS: u16 = 7;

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
        self.cursor =
            self.cursor.saturating_add_signed(by.into()).min(self.len().saturating_sub(1));
    }

    fn len(&self) -> usize {
        match &self.content {
            Content::Record(record) => record.len(),
            Content::Leaderboard(scores) => {
                scores.board.as_ref().map_or(0, |board| board.rows.len())
            }
        }
    }

    pub(crate) fn draw(&self, canvas: &mut Canvas, area: Rect) {
        let (title, place, when_empty) = match &self.content {
            Content::Record(_) => ("Your record", String::new(), Record::EMPTY),
            Content::Leaderboard(scores) => {
                canvas.takes_clicks = false;
                let when_empty =
                    scores.board.as_ref().map_or("Connecting…", |_| Leaderboard::EMPTY);
                ("Leaderboard", scores.plan.server.to_string(), when_empty)
            }
        };
        let body = bar::header(canvas, area, "Tic-tac-toe", &place);
        let room = card::room(canvas, body);
        let per_page = usize::from(room.height - HEADING_ROWS);
        let first = self.cursor - self.cursor % per_page;
        let page = first..self.len().min(first + per_page);
        let mut lines = self.lines(canvas.theme, page, room.width - CURSOR_WIDTH);
        let width = cells(lines.iter().map(Line::width).max().unwrap_or(0)) + CURSOR_WIDTH;
        let size =
            Size::new(width, (cells(self.len().min(per_page)) + HEADING_ROWS).max(LEAST_ROWS));
        if self.len() == 0 {
            let inside = card::centred(canvas, body, size, title, "");
            return canvas.centred(wrapped(when_empty, Theme::PLAIN, inside.width), inside);
        }
        let position = format!("{} of {}", self.cursor + 1, self.len());
        let mut inside = card::centred(canvas, body, size, title, &position);
        let titles = Line::styled(format!("  {}", lines.remove(0)), Theme::STRONG);
        let rule = Line::styled("─".repeat(inside.width.into()), Theme::FAINT);
        canvas.put(vec![titles, rule], take_top(&mut inside, HEADING_ROWS));
        let items = lines.into_iter().map(|line| (line, None)).collect();
        controls::list(canvas, inside, items, Some(self.cursor - first));
    }

    /// The titles, and then one `page` of rows. A leaderboard is too long to lay out for each frame.
    fn lines(&self, theme: Theme, page: Range<usize>, width: u16) -> Vec<Line<'static>> {
        match &self.content {
            Content::Record(record) => {
                let mut lines = record.table(width.into()).into_iter().map(Line::from);
                lines.next().into_iter().chain(lines.take(page.end).skip(page.start)).collect()
            }
            Content::Leaderboard(scores) => {
                let Some(Leaderboard { rows, own, .. }) = &scores.board else { return vec![] };
                let page =
                    Leaderboard { rows: rows[page].to_vec(), own: *own, was_upgraded: false };
                let mut lines =
                    Vec::from_iter(page.table(width.into()).into_iter().map(Line::from));
                if let Some(index) = page.rows.iter().position(|row| row.id == *own) {
                    lines[1 + index].style = theme.accent();
                }
                lines
            }
        }
    }
}

impl Scores {
    fn refresh(&mut self) {
        self.request = Some(Box::pin(self.plan.clone().fetch(self.services.clone())));
    }
}
