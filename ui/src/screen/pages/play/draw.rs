//! The game's page: a header, then the wait for an opponent, or the largest board that fits with its panel.

use ratatui_core::{layout::Rect, text::Line};
use tictactoe_protocol::{
    rules::{Phase, Square},
    text::InviteCode,
};

use super::{
    MatchPage, Scene,
    panel::{self, Panel},
};
use crate::{
    flow::{Join, Matchup},
    online::Invitation,
    platform::Theme,
    play::{Notice, Question},
    screen::{
        canvas::Canvas,
        keys::Action,
        layout::{middle, take_top, wrapped},
        widgets::{Banner, BoardSize, BoardView, TooSmall, bar, card, invitation},
    },
    solver::TurningPoint,
};

const GAP: u16 = 3;
const PANEL_MIN_WIDTH: u16 = 28;
const PANEL_WIDTH: u16 = 42;
/// The rows that the panel would like to have.
const PANEL_HEIGHT: u16 = 20;
/// The fewest rows of a panel: the scoreboard and two lines of news.
const PANEL_MIN_HEIGHT: u16 = 5;

impl MatchPage {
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
            place(&self.launcher.matchup)
        };
        let body = bar::header(canvas, area, &self.title(), &place);
        let (Some(game), Some(players)) = (session.game(), session.players()) else {
            draw_waiting(canvas, body, self);
            return Ok(());
        };
        if let (Scene::Arrival(_), Some(you)) = (&self.scene, players.you()) {
            let banner = Banner::arrival(canvas.theme, &players.names[you.other()]);
            banner.draw(canvas, middle(body, card::WIDTH, body.height));
            return Ok(());
        }
        let (size, board, panel) = arrange(body).ok_or(TooSmall)?;
        let is_to_move = matches!(session.question(), Some(Question::Square { .. }));
        let with_own_move = session.sent_move().and_then(|square| game.board().play(square).ok());
        let shown = with_own_move.or(self.replayed).unwrap_or(game.board());
        let is_about_round = !session.is_finished() || self.replayed.is_some();
        let view = BoardView {
            is_confirmed: with_own_move.is_none(),
            has_numbers: true,
            cursor: is_to_move.then_some(self.cursor),
            turning_point: TurningPoint::of(game.board()).filter(|_| is_about_round),
            ..BoardView::new(canvas.theme, size, shown)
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
fn arrange(body: Rect) -> Option<(BoardSize, Rect, Rect)> {
    BoardSize::within(body.height).find_map(|size| {
        let (width, height) = size.board();
        let gap = GAP.max(size.0 * 2 / 3);
        let beside = body.width.saturating_sub(width + gap).min(PANEL_WIDTH.max(width / 2));
        let below = body.height - height;
        if beside >= if size.0 > 5 { PANEL_WIDTH } else { PANEL_MIN_WIDTH } {
            let both = middle(body, width + gap + beside, height);
            let column = Rect { x: both.right() - beside, width: beside, ..body };
            Some((size, Rect { width, ..both }, middle(column, beside, PANEL_HEIGHT)))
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

fn place(matchup: &Matchup) -> String {
    // An SSH player's address for a relayed host is loopback, and the code is too long to show.
    if matchup.room().is_some_and(|room| room.as_str().parse::<InviteCode>().is_ok()) {
        return "by invitation".into();
    }
    let mut place = match matchup {
        Matchup::Host { config, .. } => match &config.via {
            Some(relay) => format!("hosting via {}", relay.host()),
            None => "hosting".into(),
        },
        Matchup::Join(Join { server, .. }) => server.destination().to_string(),
        Matchup::Watch { server, .. } => format!("watching {}", server.destination()),
        Matchup::Local { .. } => "one keyboard".into(),
        Matchup::Computer { level, .. } => format!("computer · {}", level.name()),
    };
    place.extend(matchup.room().map(|room| format!(" · room {}", room.as_str())));
    place
}

/// The card that is up until an opponent comes, with the invitation if there is one.
fn draw_waiting(canvas: &mut Canvas, area: Rect, play: &MatchPage) {
    let width = card::room(canvas, area).width;
    let lines = waiting_lines(canvas, width, play);
    if play.is_waiting() && play.invitation.as_ref().and_then(Invitation::best_line).is_some() {
        let inside = card::with_text(canvas, area, "Invite a friend", lines);
        card::free_for_selecting(canvas, inside);
    } else {
        card::with_text(canvas, area, "Next match", lines);
    }
}

fn waiting_lines(canvas: &mut Canvas, width: u16, play: &MatchPage) -> Vec<Line<'static>> {
    let (session, theme) = (play.session(), canvas.theme);
    let status = if play.is_waiting() { Notice::Waiting.text() } else { "Connecting…".into() };
    let status = panel::reconnecting(canvas, session).unwrap_or(status);
    let mut lines = wrapped(&status, theme.accent(), width);
    if let Some(status) = session.status()
        && !status.is_host
    {
        lines.extend(wrapped(&Notice::Headcount(status.players).text(), Theme::PLAIN, width));
    }
    for &warning in &play.news.warnings {
        lines.extend(wrapped(&warning.text(), theme.warning(), width));
    }
    let mut parts = vec![lines];
    parts.extend(play.relay_trouble().map(|trouble| wrapped(trouble, theme.warning(), width)));
    let invited = play.invitation.as_ref().filter(|_| play.is_waiting());
    parts.extend(invited.and_then(|invited| invitation(invited, width)));
    parts.join(&Line::default())
}
