//! The one thing to know at a glance: whose turn it is, who has won the round, or who has won the match.

use ratatui::{style::Style, text::Line};
use tictactoe_protocol::rules::{Match, RoundResult, Seat};

use super::art;
use crate::{
    platform::Theme,
    play::{Players, Session},
    text::cut,
};

/// The most columns that a banner needs besides a name.
const BESIDE_NAME: usize = 16;

pub(crate) struct Banner {
    text: String,
    style: Style,
    look: Look,
    /// What is said again in large letters, where there is room.
    headline: Option<String>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Look {
    /// Someone else is to move.
    Quiet,
    /// Someone at this keyboard is.
    Framed,
    /// A result.
    Filled,
}

impl Banner {
    pub(crate) fn of(
        theme: Theme,
        width: usize,
        session: &Session,
        game: &Match,
        players: &Players,
    ) -> Self {
        let name = |seat: Seat| cut(&players.names[seat], width - BESIDE_NAME);
        // A loss is told plainly.
        let cheer = |winner: Seat| {
            if players.you() == Some(winner.other()) { Theme::STRONG } else { theme.success() }
        };
        let result =
            |text: String, style, headline| Self { text, style, look: Look::Filled, headline };
        let turn = |text: String, style, look| Self { text, style, look, headline: None };
        if session.is_finished() && session.final_lines().is_some() {
            let score = game.score();
            let headline = Some(format!("{} - {}", score.wins[Seat::One], score.wins[Seat::Two]));
            return match score.leader() {
                Some(seat) => result(format!("Champion: {}", name(seat)), cheer(seat), headline),
                None if score.rounds() == 0 => {
                    result("No round counted.".into(), Theme::PLAIN, None)
                }
                None => result("The match is a tie.".into(), Theme::STRONG, headline),
            };
        }
        match (game.result().map(RoundResult::winner), game.to_move()) {
            (Some(Some(seat)), _) if players.you() == Some(seat) => {
                result("You win!".into(), cheer(seat), Some("YOU WIN!".into()))
            }
            (Some(Some(seat)), _) => result(
                format!("{} wins!", name(seat)),
                cheer(seat),
                Some(format!("{} WINS!", game.mark_of(seat))),
            ),
            (Some(None), _) => result("It's a draw!".into(), Theme::STRONG, Some("DRAW".into())),
            (None, Some(seat)) if !players.here[seat] => {
                turn(format!("Waiting for {}.", name(seat)), Theme::PLAIN, Look::Quiet)
            }
            (None, Some(seat)) if !session.clocks().is_reconnecting() => {
                let mark = game.mark_of(seat);
                let text = match players.you() {
                    Some(_) => format!("Your turn. You are {mark}."),
                    None => format!("{}, your turn.", name(seat)),
                };
                turn(text, theme.mark(mark), Look::Framed)
            }
            (None, _) => turn("Paused.".into(), Theme::PLAIN, Look::Quiet),
        }
    }

    /// One row, or three if there are `rows` enough, or six with the headline.
    pub(crate) fn lines(&self, theme: Theme, width: usize, rows: usize) -> Vec<Line<'static>> {
        let centred = |text: &str, width: usize| {
            let text = cut(text, width);
            let spare = width - Line::raw(&text).width().min(width);
            format!("{}{text}{}", " ".repeat(spare / 2), " ".repeat(spare - spare / 2))
        };
        let filled = |text: &str| Line::styled(centred(text, width), self.style.reversed());
        let framed = |[left, rule, right, side, foot_left, foot_right]: [&str; 6], style| {
            let rule = rule.repeat(width - 2);
            let text = centred(&self.text, width - 2);
            vec![
                Line::styled(format!("{left}{rule}{right}"), style),
                Line::styled(format!("{side}{text}{side}"), style),
                Line::styled(format!("{foot_left}{rule}{foot_right}"), style),
            ]
        };
        match (self.look, &self.headline) {
            (Look::Quiet, _) if rows < 3 => vec![Line::raw(centred(&self.text, width))],
            (Look::Framed, _) if rows < 3 => vec![Line::styled(
                centred(&format!("━ {} ━", cut(&self.text, width - 4)), width),
                self.style,
            )],
            (Look::Filled, _) if rows < 3 => vec![filled(&self.text)],
            (Look::Quiet, _) => framed(["╭", "─", "╮", "│", "╰", "╯"], self.style),
            (Look::Framed, _) => framed(["┏", "━", "┓", "┃", "┗", "┛"], self.style),
            (Look::Filled, Some(headline)) if rows >= 6 && theme.unicode => {
                let large = art::headline(headline).map(|line| filled(&line));
                [filled("")]
                    .into_iter()
                    .chain(large)
                    .chain([filled(&self.text), filled("")])
                    .collect()
            }
            (Look::Filled, _) => vec![filled(""), filled(&self.text), filled("")],
        }
    }
}
