//! The game's page: a header, then the wait for an opponent, or the largest board that fits with its panel.

use ratatui_core::layout::Rect;
use tictactoe_protocol::{
    rules::{Phase, Square},
    text::InviteCode,
};

use super::{Play, Stage, panel::Panel, waiting};
use crate::{
    flow::MatchPlan,
    platform::HostOptions,
    play::{Question, TurningPoint},
    screen::{
        canvas::Canvas,
        keys::Action,
        layout::{middle, take_top},
        widgets::{
            TooSmall,
            banner::Banner,
            bar,
            board::{BoardView, Size},
            card,
        },
    },
};

const GAP: u16 = 3;
const PANEL_MIN_WIDTH: u16 = 28;
const PANEL_WIDTH: u16 = 42;
/// The rows that the panel would like to have.
const PANEL_HEIGHT: u16 = 20;
/// The scoreboard and two lines of news.
const PANEL_MIN_HEIGHT: u16 = 5;

impl Play {
    pub(crate) fn title(&self) -> String {
        let session = self.session();
        match session.game() {
            None => "Waiting".into(),
            Some(game) if let Some(board) = self.replayed => {
                format!("Move {} of {}", board.moves().len(), game.board().moves().len())
            }
            Some(_) if session.is_finished() => "Match over".into(),
            Some(game) => format!("Round {}", game.round()),
        }
    }

    pub(crate) fn draw(&self, canvas: &mut Canvas, area: Rect) -> Result<(), TooSmall> {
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
            let banner = Banner::arrival(canvas.theme, &players.names[you.other()]);
            banner.draw(canvas, middle(body, card::WIDTH, body.height));
            return Ok(());
        }
        let (size, board, panel) = arrange(body).ok_or(TooSmall)?;
        let is_to_move = matches!(session.question(), Some(Question::Square { .. }));
        let with_own_move = session.sent_move().and_then(|square| game.board().play(square).ok());
        let view = BoardView {
            is_confirmed: with_own_move.is_none(),
            has_numbers: true,
            cursor: is_to_move.then_some(self.cursor),
            turning_point: TurningPoint::of(game.board())
                .filter(|_| !session.is_finished() || self.replayed.is_some()),
            ..BoardView::new(
                canvas.theme,
                size,
                with_own_move.or(self.replayed).unwrap_or(game.board()),
            )
        };
        canvas.render(view, board);
        if game.phase() == Phase::Playing && players.here.0.contains(&true) {
            for square in Square::ALL {
                canvas.on_click(size.place(board, square), Action::Mark(square));
            }
        }
        Panel { play: self, session, game, players, theme: canvas.theme, area: panel }.draw(canvas);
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
            let both = middle(body, width + gap + beside, height);
            let panel = middle(
                Rect { x: both.right() - beside, width: beside, ..body },
                beside,
                PANEL_HEIGHT,
            );
            Some((size, Rect { width, ..both }, panel))
        } else if width <= body.width && below >= PANEL_MIN_HEIGHT.max(2 * size.0 + 1) {
            let mut rest = middle(body, body.width, height + PANEL_HEIGHT);
            let board = middle(take_top(&mut rest, height), width, height);
            take_top(&mut rest, u16::from(below > PANEL_MIN_HEIGHT + 3));
            Some((size, board, middle(rest, PANEL_WIDTH, rest.height)))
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
