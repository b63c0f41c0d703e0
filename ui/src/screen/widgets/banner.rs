//! The one thing to know at a glance: whose turn it is, who has won the round, or who has won the match.

use ratatui_core::{layout::Rect, style::Style, text::Line};
use tictactoe_protocol::rules::{Match, RoundResult, Seat};
use unicode_width::UnicodeWidthStr;

use super::{art, canvas::Canvas};
use crate::{
    platform::Theme,
    play::{Players, Session},
    text::cut,
};

/// The most columns that a banner needs besides a name.
const BESIDE_NAME: usize = 16;
/// The columns of a banner that has the page to itself.
const ALONE_WIDTH: u16 = 60;

pub(crate) struct Banner {
    text: String,
    style: Style,
    look: Look,
    /// What may stand above the text in large letters. The first that fits is used.
    headlines: Vec<String>,
    /// What takes the text's place where there is no room for a headline.
    brief: Option<&'static str>,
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
    const fn new(text: String, style: Style, look: Look) -> Self {
        Self { text, style, look, headlines: Vec::new(), brief: None }
    }

    /// Says who has come to play.
    pub(crate) fn arrival(theme: Theme, name: &str) -> Self {
        Self {
            headlines: vec![name.into()],
            ..Self::new(format!("{name} is here."), theme.highlight(), Look::Filled)
        }
    }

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
            |text, style, headlines| Self { headlines, ..Self::new(text, style, Look::Filled) };
        if session.is_finished() && session.final_lines().is_some() {
            let score = game.score();
            let headline = vec![format!("{} - {}", score.wins[Seat::One], score.wins[Seat::Two])];
            return match score.leader() {
                Some(seat) => result(format!("Champion: {}", name(seat)), cheer(seat), headline),
                None if score.rounds() == 0 => {
                    result("No round counted.".into(), Theme::PLAIN, vec![])
                }
                None => result("The match is a tie.".into(), Theme::STRONG, headline),
            };
        }
        match (game.result().map(RoundResult::winner), game.to_move()) {
            (Some(Some(seat)), _) => {
                let text = format!("{} wins.", name(seat));
                if players.you() == Some(seat) {
                    let banner = result(text, cheer(seat), vec!["You win!".into()]);
                    return Self { brief: Some("You win!"), ..banner };
                }
                result(text, cheer(seat), vec![players.names[seat].clone(), "Winner".into()])
            }
            (Some(None), _) => {
                result("Draw.".into(), Theme::STRONG, vec!["No winner".into(), "Tie".into()])
            }
            (None, Some(seat)) if !players.here[seat] => {
                Self::new(format!("Waiting for {}.", name(seat)), Theme::PLAIN, Look::Quiet)
            }
            (None, Some(seat)) if !session.clocks().is_reconnecting() => {
                let mark = game.mark_of(seat);
                let text = match players.you() {
                    Some(_) => format!("Your turn. You are {mark}."),
                    None => format!("{}, your turn.", name(seat)),
                };
                Self::new(text, theme.accent(), Look::Framed)
            }
            (None, _) => Self::new("Paused.".into(), Theme::PLAIN, Look::Quiet),
        }
    }

    /// In the middle of `area`, which has nothing else in it.
    pub(crate) fn draw(&self, canvas: &mut Canvas<'_>, area: Rect) {
        let lines =
            self.lines(canvas.theme, area.width.min(ALONE_WIDTH).into(), area.height.into());
        canvas.centred(area, lines);
    }

    /// One row, or three if there are `rows` enough, or six with the headline.
    pub(crate) fn lines(&self, theme: Theme, width: usize, rows: usize) -> Vec<Line<'static>> {
        let centred = |text: &str, width: usize| {
            // Cutting would trim a headline's rows, and so shift them against each other.
            let text = if text.width() > width { cut(text, width) } else { text.into() };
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
        let mut large = self.headlines.iter().filter_map(|text| art::headline(text));
        let large =
            large.find(|rows| rows[0].width() + 2 <= width).filter(|_| rows >= 6 && theme.unicode);
        let brief = self.brief.unwrap_or(&self.text);
        match (self.look, large) {
            (Look::Quiet, _) if rows < 3 => vec![Line::raw(centred(&self.text, width))],
            (Look::Framed, _) if rows < 3 => vec![Line::styled(
                centred(&format!("━ {} ━", cut(&self.text, width - 4)), width),
                self.style,
            )],
            (Look::Filled, _) if rows < 3 => vec![filled(brief)],
            (Look::Quiet, _) => framed(["╭", "─", "╮", "│", "╰", "╯"], self.style),
            (Look::Framed, _) => framed(["┏", "━", "┓", "┃", "┗", "┛"], self.style),
            (Look::Filled, Some([top, middle, foot])) => {
                ["", &top, &middle, &foot, &self.text, ""].map(filled).into()
            }
            (Look::Filled, None) => ["", brief, ""].map(filled).into(),
        }
    }
}
