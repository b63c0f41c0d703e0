//! A table that scrolls: a server's leaderboard, or the player's record.

use std::ops::Range;

use futures_util::{FutureExt, future::BoxFuture};
use ratatui_core::{
    layout::{Rect, Size},
    text::Line,
};
use termina::event::KeyCode::Char;

use crate::{
    error::Error,
    flow::ScoresQuery,
    online::Leaderboard,
    platform::{Services, Theme},
    record::Record,
    screen::{
        canvas::Canvas,
        keys::{Action, Binding},
        layout::{cells, take_bottom, take_top, wrapped},
        widgets::{CURSOR_WIDTH, bar, card, list},
    },
};

/// The titles, and the rule under them.
const HEADING_ROWS: u16 = 2;
const LEAST_ROWS: u16 = 7;

pub(crate) struct TablePage {
    /// A server's last answer stays up while it is asked again.
    content: Content,
    /// Where a leaderboard comes from.
    source: Option<(ScoresQuery, Services)>,
    request: Option<BoxFuture<'static, Result<Leaderboard, Error>>>,
    cursor: usize,
}

enum Content {
    Awaited,
    Record(Record),
    Leaderboard(Leaderboard),
}

impl TablePage {
    pub(crate) const fn record(record: Record) -> Self {
        Self { content: Content::Record(record), source: None, request: None, cursor: 0 }
    }

    pub(crate) fn leaderboard(query: ScoresQuery, services: Services) -> Self {
        let request = Some(query.clone().fetch(services.clone()).boxed());
        Self { content: Content::Awaited, source: Some((query, services)), request, cursor: 0 }
    }

    /// Waits for the server's answer. Cancel safe.
    pub(crate) async fn next(&mut self) -> Result<(), Error> {
        let Some(request) = &mut self.request else { return std::future::pending().await };
        let answer = request.await;
        self.request = None;
        self.show(answer?);
        Ok(())
    }

    pub(crate) fn show(&mut self, board: Leaderboard) {
        self.content = Content::Leaderboard(board);
        self.scroll(0);
    }

    pub(crate) fn bindings(&self) -> Vec<Binding> {
        let refresh = Binding::key(Char('r'), Action::Refresh, "refresh", "ask the server again");
        [Binding::scroll()].into_iter().chain(self.source.is_some().then_some(refresh)).collect()
    }

    pub(crate) fn act(&mut self, action: Action) {
        match (action, self.source.clone()) {
            (Action::Step(_, rows), _) => self.scroll(rows),
            (Action::Refresh, Some((query, services))) => {
                self.request = Some(query.fetch(services).boxed())
            }
            _ => {}
        }
    }

    fn scroll(&mut self, by: i8) {
        let last = self.len().saturating_sub(1);
        self.cursor = self.cursor.saturating_add_signed(by.into()).min(last);
    }

    const fn len(&self) -> usize {
        match &self.content {
            Content::Awaited => 0,
            Content::Record(record) => record.len(),
            Content::Leaderboard(board) => board.rows.len(),
        }
    }

    pub(crate) fn draw(&self, canvas: &mut Canvas, area: Rect) {
        let (title, when_empty) = match self.content {
            Content::Awaited => ("Leaderboard", "Connecting…"),
            Content::Record(_) => ("Your record", Record::EMPTY),
            Content::Leaderboard(_) => ("Leaderboard", Leaderboard::EMPTY),
        };
        // A leaderboard has ids to copy.
        canvas.takes_clicks = self.source.is_none();
        let place = self
            .source
            .as_ref()
            .map_or(String::new(), |(query, _)| query.server.destination().to_string());
        let mut body = bar::header(canvas, area, "Tic-tac-toe", &place);
        if let Content::Leaderboard(Leaderboard { was_upgraded: true, .. }) = self.content {
            let note = format!("Note: {}.", Leaderboard::UPGRADED);
            let note = wrapped(&note, canvas.theme.warning(), body.width);
            let rows = cells(note.len()).min(body.height.saturating_sub(LEAST_ROWS));
            canvas.centred(note, take_bottom(&mut body, rows));
        }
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

    /// The titles, and then one `page` of rows. A leaderboard is too long to lay out for each frame.
    fn lines(&self, theme: Theme, page: Range<usize>, width: u16) -> Vec<Line<'static>> {
        match &self.content {
            Content::Record(record) => {
                let mut lines = record.table(width.into()).into_iter().map(Line::from);
                lines.next().into_iter().chain(lines.take(page.end).skip(page.start)).collect()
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
            Content::Awaited => vec![],
        }
    }
}
