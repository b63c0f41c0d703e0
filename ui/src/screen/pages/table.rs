//! A table that scrolls: a server's leaderboard, or the player's record.

use std::ops::Range;

use futures_util::{FutureExt, TryFutureExt, future::BoxFuture};
use ratatui_core::{
    layout::{Rect, Size},
    text::Line,
};

use crate::{
    error::Error,
    flow::ScoresQuery,
    online::{Leaderboard, fetch_scores},
    platform::{Services, Theme},
    record::Record,
    screen::{
        canvas::Canvas,
        keys::Action,
        layout::{cells, take_top, wrapped},
        widgets::{CURSOR_WIDTH, bar, card, list},
    },
};

/// The rows of the titles, and of the rule under them.
const HEADING_ROWS: u16 = 2;
const LEAST_ROWS: u16 = 7;

pub(crate) struct TablePage {
    pub(crate) content: Content,
    /// The server whose leaderboard this is.
    place: String,
    cursor: usize,
}

pub(crate) enum Content {
    Awaited(BoxFuture<'static, Result<Leaderboard, Error>>),
    Record(Record),
    Leaderboard(Leaderboard),
}

impl TablePage {
    pub(crate) const fn record(record: Record) -> Self {
        Self { content: Content::Record(record), place: String::new(), cursor: 0 }
    }

    pub(crate) fn leaderboard(query: &ScoresQuery, services: &Services) -> Result<Self, Error> {
        let own = services.network.player_id()?;
        let rows = fetch_scores(query.server.dialer(services), query.top);
        // Fused, since the page stays up under a question about the server's key.
        let board = rows.map_ok(move |rows| Leaderboard { rows, own }).fuse();
        let content = Content::Awaited(board.boxed());
        Ok(Self { content, place: query.server.destination().to_string(), cursor: 0 })
    }

    /// Waits for the server's answer. Cancel safe.
    pub(crate) async fn next(&mut self) -> Result<(), Error> {
        let Content::Awaited(request) = &mut self.content else {
            return std::future::pending().await;
        };
        self.content = Content::Leaderboard(request.await?);
        Ok(())
    }

    pub(crate) fn act(&mut self, action: Action) {
        if let Action::Step(_, by) = action {
            let last = self.len().saturating_sub(1);
            self.cursor = self.cursor.saturating_add_signed(by.into()).min(last);
        }
    }

    const fn len(&self) -> usize {
        match &self.content {
            Content::Awaited(_) => 0,
            Content::Record(record) => record.len(),
            Content::Leaderboard(board) => board.rows.len(),
        }
    }

    pub(crate) fn draw(&self, canvas: &mut Canvas, area: Rect) {
        let (title, when_empty) = match self.content {
            Content::Awaited(_) => ("Leaderboard", "Connecting…"),
            Content::Record(_) => ("Your record", Record::EMPTY),
            Content::Leaderboard(_) => ("Leaderboard", Leaderboard::EMPTY),
        };
        // A leaderboard has ids to copy.
        canvas.takes_clicks = matches!(self.content, Content::Record(_));
        let body = bar::header(canvas, area, "Tic-tac-toe", &self.place);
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
        list(canvas, inside, items, Some(self.cursor - first));
    }

    /// The titles, and then one `page` of rows. The whole table can be too long to lay out for each frame.
    fn lines(&self, theme: Theme, page: Range<usize>, width: u16) -> Vec<Line<'static>> {
        match &self.content {
            Content::Record(record) => {
                record.page(page).table(width.into()).into_iter().map(Line::from).collect()
            }
            Content::Leaderboard(board) => {
                let page = Leaderboard { rows: board.rows[page].to_vec(), ..*board };
                let mut lines =
                    Vec::from_iter(page.table(width.into()).into_iter().map(Line::from));
                if let Some(index) = page.rows.iter().position(|row| row.id == page.own) {
                    lines[1 + index].style = theme.accent();
                }
                lines
            }
            Content::Awaited(_) => vec![],
        }
    }
}
