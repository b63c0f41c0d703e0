//! A table that scrolls: a server's leaderboard, or the player's record.

use futures_util::future::BoxFuture;
use ratatui_core::{
    layout::Rect,
    text::{Line, Span},
};
use termina::event::KeyCode::Char;
use tictactoe_protocol::rules::Mark;
use unicode_width::UnicodeWidthStr;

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
            canvas::{Canvas, cells, first_in_sight, row, wrapped},
            card, wordmark,
        },
    },
};

/// The columns before each row, for the cursor.
const MARGIN: usize = 2;
/// The titles, and the rule under them.
const HEADING_ROWS: usize = 2;
const LEAST_ROWS: usize = 7;
const LEAST_WIDTH: usize = 56;
/// The columns of a row's bar. The shortest is as long as its heading.
const LONGEST_BAR: usize = 16;
const SHORTEST_BAR: usize = 9;
const AROUND_BAR: usize = 4;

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
        let (title, place) = match &self.content {
            Content::Record(_) => ("Your record", String::new()),
            Content::Leaderboard(scores) => ("Leaderboard", scores.plan.server.to_string()),
        };
        let body = bar::header(canvas, area, "Tic-tac-toe", &place);
        let frame = card::frame(canvas);
        let rows = self.rows(usize::from(body.width - frame.width) - MARGIN);
        let count = rows.as_ref().map_or(0, |rows| rows.counts.len());
        let widest = rows.as_ref().map_or(0, Rows::width) + MARGIN + LONGEST_BAR + AROUND_BAR;
        let width = LEAST_WIDTH.max(widest + usize::from(frame.width));
        let height = (count + HEADING_ROWS).max(LEAST_ROWS) + usize::from(frame.height);
        let block = wordmark::above(canvas, body, width, height);
        let position =
            if count > 0 { format!("{} of {count}", self.cursor + 1) } else { String::new() };
        let inside = card::draw(canvas, block, title, &position);
        match rows {
            Ok(rows) => rows.draw(canvas, inside, self.cursor),
            Err(why_not) => {
                canvas.centred(inside, wrapped(why_not, Theme::PLAIN, inside.width));
            }
        }
    }

    /// The table for `width` columns, or what to say in its place.
    fn rows(&self, width: usize) -> Result<Rows, &'static str> {
        let scores = match &self.content {
            Content::Record(record) if record.len() == 0 => return Err(Record::EMPTY),
            Content::Record(record) => {
                return Ok(Rows { lines: record.table(width), counts: record.counts(), own: None });
            }
            Content::Leaderboard(scores) => scores,
        };
        let board = scores.board.as_ref().ok_or("Connecting…")?;
        if board.rows.is_empty() {
            return Err(Leaderboard::EMPTY);
        }
        Ok(Rows {
            lines: board.table(width),
            counts: board.rows.iter().map(|row| [row.wins, row.draws, row.losses]).collect(),
            own: board.rows.iter().position(|row| row.id == board.own),
        })
    }
}

struct Rows {
    /// The heading, then a line for each row.
    lines: Vec<String>,
    /// The wins, draws and losses of each row.
    counts: Vec<[u64; 3]>,
    /// The player's own row.
    own: Option<usize>,
}

impl Rows {
    fn width(&self) -> usize {
        self.lines.iter().map(|line| line.width()).max().unwrap_or(0)
    }

    /// The heading, and the rows around the `cursor`. Each has a bar if there is room.
    fn draw(&self, canvas: &mut Canvas<'_>, area: Rect, cursor: usize) {
        let spare = usize::from(area.width).saturating_sub(MARGIN + self.width() + AROUND_BAR);
        let length = spare.min(LONGEST_BAR);
        let has_bars = length >= SHORTEST_BAR;
        let bars = Rect {
            x: area.right().saturating_sub(cells(length + 1)),
            width: cells(length),
            ..area
        };
        canvas.put(row(area, 0), Line::styled(format!("  {}", self.lines[0]), Theme::STRONG));
        canvas.put(row(area, 1), Line::styled("─".repeat(area.width.into()), Theme::FAINT));
        if has_bars {
            canvas.put(row(bars, 0), Line::styled("Share won", Theme::STRONG));
        }
        let height = usize::from(area.height).saturating_sub(HEADING_ROWS);
        let first = first_in_sight(cursor, self.counts.len(), height);
        for (y, index) in (HEADING_ROWS..).zip(first..self.counts.len().min(first + height)) {
            let pointer = if index == cursor { '›' } else { ' ' };
            let style = if self.own == Some(index) { canvas.theme.accent() } else { Theme::PLAIN };
            canvas.put(
                row(area, y),
                Line::styled(format!("{pointer} {}", self.lines[index + 1]), style),
            );
            if has_bars {
                canvas.put(row(bars, y), share_bar(canvas.theme, self.counts[index], length));
            }
            if index == cursor {
                canvas.highlight(row(area, y));
            }
        }
    }
}

/// The wins as a heavy line, then the draws as a light one, and the losses as dots.
fn share_bar(theme: Theme, counts: [u64; 3], length: usize) -> Line<'static> {
    let [wins, draws, losses] = counts.map(|count| count as f64);
    let end_of = |part: f64| (length as f64 * part / (wins + draws + losses)).round() as usize;
    let won = end_of(wins);
    let unbeaten = end_of(wins + draws);
    Line::from(vec![
        Span::styled("━".repeat(won), theme.mark(Mark::O)),
        Span::raw("─".repeat(unbeaten - won)),
        Span::styled("·".repeat(length - unbeaten), Theme::FAINT),
    ])
}

impl Scores {
    fn refresh(&mut self) {
        self.request = Some(Box::pin(self.plan.clone().fetch(self.services.clone())));
    }
}
