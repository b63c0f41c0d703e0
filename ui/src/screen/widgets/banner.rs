//! The one thing to know at a glance: whose turn it is, who has won the round, or who has won the match.

use ratatui_core::{
    layout::{Rect, Size},
    style::Style,
    text::Line,
};
use ratatui_widgets::{block::Block, borders::BorderType};
use tictactoe_protocol::rules::{Match, RoundResult, Seat};

use super::large::Large;
use crate::{
    platform::Theme,
    play::{MatchLength, Players, Session},
    screen::{
        canvas::Canvas,
        layout::{middle, row, take_top},
    },
    text::cut,
};

/// The most columns that a banner needs besides a name.
const BESIDE_NAME: u16 = 16;
/// The rows of a boxed banner: the text, and one above and below it.
const BOXED_ROWS: u16 = 3;
const HEADLINE_ROWS: u16 = 4;

pub(crate) struct Banner {
    text: String,
    style: Style,
    emphasis: Emphasis,
    /// The winner, in large letters above the text.
    headline: Option<Large>,
    is_one_row: bool,
}

#[derive(Clone, Copy)]
enum Emphasis {
    /// Someone else is to move.
    Quiet,
    /// Someone at this keyboard is to move.
    Framed,
    /// A result.
    Filled,
}

impl Banner {
    const fn new(text: String, style: Style, emphasis: Emphasis) -> Self {
        Self { text, style, emphasis, headline: None, is_one_row: false }
    }

    /// Says who has come to play.
    pub(crate) fn arrival(theme: Theme, name: &str) -> Self {
        Self::new(format!("{name} is here."), theme.highlight(), Emphasis::Filled)
    }

    /// The banner at the top of a `panel`. Its size depends on no other text, so that nothing jumps
    /// from move to move.
    pub(crate) fn of(
        theme: Theme,
        panel: Size,
        session: &Session,
        game: &Match,
        players: &Players,
    ) -> Self {
        let name = |seat: Seat| cut(&players.names[seat], (panel.width - BESIDE_NAME).into());
        let told = |text: &str| Self::new(text.into(), Theme::STRONG, Emphasis::Filled);
        let room = Size::new(panel.width - 2, if panel.height >= 19 { HEADLINE_ROWS } else { 0 });
        let cheered = |text, winner: Seat| {
            let who =
                if players.you() == Some(winner) { "YOU WIN" } else { &players.names[winner] };
            let headline = Large::fit(theme, who, room);
            Self { headline, ..Self::new(text, theme.success(), Emphasis::Filled) }
        };
        let is_loss = |winner: Seat| players.you() == Some(winner.other());
        let banner = if session.is_finished() && session.final_lines().is_some() {
            let title = if session.length == MatchLength::Open { "Champion" } else { "Winner" };
            match game.score().leader() {
                Some(seat) if is_loss(seat) => told(&format!("{title}: {}", name(seat))),
                Some(seat) => cheered(format!("{title}: {}", name(seat)), seat),
                None if game.score().rounds() == 0 => told("No round counted."),
                None => told("The match is a tie."),
            }
        } else {
            // The board shows a move that is on its way to the server, and so must the turn.
            let has_moved = session.sent_move().is_some() && !session.mode.is_offline();
            let to_move = game.to_move().map(|seat| if has_moved { seat.other() } else { seat });
            match (game.result().map(RoundResult::winner), to_move) {
                (Some(Some(seat)), _) if is_loss(seat) => {
                    told(&format!("{} wins. You lose.", name(seat)))
                }
                (Some(Some(seat)), _) => cheered(format!("{} wins.", name(seat)), seat),
                (Some(None), _) => told("Draw."),
                (None, Some(seat)) if !players.here[seat] => {
                    Self::new(format!("Waiting for {}.", name(seat)), Theme::PLAIN, Emphasis::Quiet)
                }
                (None, Some(seat)) if !session.clocks.is_reconnecting() => {
                    let text = match players.you() {
                        Some(_) => format!("Your turn. You are {}.", game.mark_of(seat)),
                        None => format!("{}, your turn.", name(seat)),
                    };
                    Self::new(text, theme.accent(), Emphasis::Framed)
                }
                (None, _) => Self::new("Paused.".into(), Theme::PLAIN, Emphasis::Quiet),
            }
        };
        Self { is_one_row: panel.height < 13, ..banner }
    }

    pub(crate) const fn height(&self) -> u16 {
        match self.headline {
            Some(_) => BOXED_ROWS + HEADLINE_ROWS,
            None if self.is_one_row => 1,
            None => BOXED_ROWS,
        }
    }

    /// Draws in the middle rows of `area`.
    pub(crate) fn draw(self, canvas: &mut Canvas, area: Rect) {
        let area = middle(area, area.width, self.height());
        let style =
            if let Emphasis::Filled = self.emphasis { self.style.reversed() } else { self.style };
        let boxed = |kind| Block::bordered().border_type(kind).style(style);
        let (block, text) = match (self.emphasis, self.is_one_row) {
            (Emphasis::Framed, true) => (Block::new(), format!("━ {} ━", self.text)),
            (Emphasis::Framed, false) => (boxed(BorderType::Thick), self.text),
            (Emphasis::Quiet, false) => (boxed(BorderType::Rounded), self.text),
            (Emphasis::Quiet, true) | (Emphasis::Filled, _) => {
                (Block::new().style(style), self.text)
            }
        };
        let mut inside = canvas.block(block, area);
        if let Some(headline) = self.headline {
            take_top(&mut inside, 1);
            headline.draw(canvas, style, take_top(&mut inside, HEADLINE_ROWS));
        }
        let text = cut(&text, inside.width.into());
        let line = row(inside, inside.height.saturating_sub(1) / 2);
        canvas.render(Line::styled(text, style).centered(), line);
    }
}
