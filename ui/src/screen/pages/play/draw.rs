//! The game's page: a header, then the wait for an opponent, or the largest board that fits with its panel.

use ratatui_core::layout::Rect;
use tictactoe_protocol::{rules::Phase, text::InviteCode};

use super::{Play, Stage, panel, waiting};
use crate::{
    flow::MatchPlan,
    platform::HostOptions,
    play::Question,
    screen::widgets::{
        TooSmall,
        banner::Banner,
        bar,
        board::{self, Size},
        canvas::{Canvas, middle},
    },
};

const GAP: u16 = 3;
const PANEL_MIN_WIDTH: u16 = 28;
const PANEL_WIDTH: u16 = 42;
/// The rows that the panel would like to have.
const PANEL_HEIGHT: u16 = 19;
/// The scoreboard and two lines of news.
const PANEL_MIN_HEIGHT: u16 = 5;

impl Play {
    pub(crate) fn title(&self) -> String {
        let session = self.session();
        match session.game() {
            None => "Waiting".into(),
            Some(_) if session.is_finished() => "Match over".into(),
            Some(game) => format!("Round {}", game.round()),
        }
    }

    pub(crate) fn draw(&self, canvas: &mut Canvas<'_>, area: Rect) -> Result<(), TooSmall> {
        let session = self.session();
        let place = if self.is_practising() {
            "still waiting for an opponent".into()
        } else {
            place(&self.launcher.plan)
        };
        let body = bar::header(canvas, area, &self.title(), &place);
        let (Some(game), Some(players)) = (session.game(), session.players()) else {
            waiting::draw(canvas, body, self);
            return Ok(());
        };
        if let (Stage::Arrival(_), Some(you)) = (&self.stage, players.you()) {
            Banner::arrival(canvas.theme, &players.names[you.other()]).draw(canvas, body);
            return Ok(());
        }
        let (size, board, panel) = arrange(body).ok_or(TooSmall)?;
        let is_to_move = matches!(session.question(), Some(Question::Square { .. }));
        board::draw(canvas, board, size, game.board(), is_to_move.then_some(self.cursor));
        if game.phase() == Phase::Playing && players.here.0.contains(&true) {
            board::take_clicks(canvas, board, size);
        }
        if !session.is_finished() {
            board::draw_turning_point(canvas, board, size, game.board());
        }
        panel::draw(canvas, panel, self, game, players);
        Ok(())
    }
}

/// The board's size and place, and the panel's place: beside the board, or else below it.
fn arrange(body: Rect) -> Option<(Size, Rect, Rect)> {
    Size::within(body.height).find_map(|size| {
        let (width, height) = size.board();
        let gap = GAP.max(size.0 * 2 / 3);
        let beside = body.width.saturating_sub(width + gap).min(PANEL_WIDTH.max(width / 2));
        let below = body.height - height;
        if beside >= if size.0 > 5 { PANEL_WIDTH } else { PANEL_MIN_WIDTH } {
            let both = middle(body, (width + gap + beside).into(), height.max(PANEL_HEIGHT).into());
            let top = middle(both, 1, PANEL_HEIGHT.into()).y;
            let panel = Rect::new(both.x + width + gap, top, beside, body.bottom() - top);
            Some((size, middle(Rect { width, ..both }, width.into(), height.into()), panel))
        } else if width <= body.width && below >= PANEL_MIN_HEIGHT.max(2 * size.0 + 1) {
            let both = middle(body, PANEL_WIDTH.max(width).into(), (height + PANEL_HEIGHT).into());
            let board = middle(Rect { height, ..both }, width.into(), height.into());
            let top = board.bottom() + u16::from(below > PANEL_MIN_HEIGHT + 3);
            Some((
                size,
                board,
                middle(
                    Rect { y: top, height: body.bottom() - top, ..both },
                    PANEL_WIDTH.into(),
                    usize::MAX,
                ),
            ))
        } else {
            None
        }
    })
}

fn place(plan: &MatchPlan) -> String {
    // An SSH player's address for a relayed host is loopback, and the code is too long to show.
    if plan.room().is_some_and(|room| room.as_str().parse::<InviteCode>().is_ok()) {
        return "by invitation".into();
    }
    let mut place = match plan {
        MatchPlan::Host { options: HostOptions { via: Some(relay), .. }, .. } => {
            format!("hosting via {}", relay.host())
        }
        MatchPlan::Host { .. } => "hosting".into(),
        MatchPlan::Join { server, .. } | MatchPlan::Paired { server, .. } => server.to_string(),
        MatchPlan::Watch { server, .. } => format!("watching {server}"),
        MatchPlan::Local { .. } => "one keyboard".into(),
        MatchPlan::Computer { level, .. } => format!("computer · {}", level.name()),
    };
    place.extend(plan.room().map(|room| format!(" · room {}", room.as_str())));
    place
}
