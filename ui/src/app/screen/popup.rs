//! The boxes that are drawn over a page.

use std::mem;

use ratatui_core::{
    layout::{Margin, Rect},
    text::{Line, Span},
};
use ratatui_widgets::{clear::Clear, paragraph::Paragraph};
use tictactoe_protocol::{tls::Fingerprint, tournament::Order, wire::Phrase};

use super::{App, Page};
use crate::{
    error::ChangedKey,
    flow::{Leave, screen_reader_question},
    online::Invitation,
    platform::Theme,
    screen::{
        canvas::Canvas,
        keys::{Action, Binding},
        layout::{cells, middle, row, wrapped},
        widgets::{buttons, card, invitation},
    },
    tournament::Organiser,
};

/// The widest popup, which has room for a fingerprint or an invitation's command on one line.
const MAX_WIDTH: u16 = 74;
/// The narrowest popup, which has room for the buttons and for `… more`.
const MIN_WIDTH: u16 = 18;
/// The longest label of keys that shares a line with its text in a narrow help.
const NARROW_KEYS: usize = 5;

const TOURNAMENT_RULES: &str = "A match has two rounds. A round won is 3 points, and a draw 1. Whoever is \
    away or has run out of time is shown faint, and is not paired.";
const RULES: &str = "Take turns to mark a free square. Three in a row, a column or a diagonal win \
    the round. X opens, and ( ) shows the last move. In a small window, ? is the move that lost and ! a better one.";

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Popup {
    Help,
    Phrases,
    Warning(Vec<String>),
    Question(Confirmation),
}

/// What the player is asked before something that cannot be undone.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Confirmation {
    /// Whether to leave a match, in the flow's words.
    Leave(Leave, &'static str),
    QuitTournament(Leave),
    /// Whether to give a tournament an order, in the organiser's words.
    Order(Order, String),
    ScreenReader {
        is_on: bool,
    },
    Trust(Box<ChangedKey>),
}

impl Confirmation {
    /// The title, the text, and for the hint bar what a yes does.
    pub(super) fn words(&self) -> (&'static str, String, &'static str) {
        match self {
            &Self::Leave(_, text) => ("Leave?", text.into(), "leave"),
            Self::QuitTournament(_) => ("Quit?", Organiser::QUIT.into(), "end it"),
            Self::Order(Order::Remove(_), text) => ("Remove?", text.clone(), "remove"),
            Self::Order(_, text) => ("End?", text.clone(), "end it"),
            Self::ScreenReader { is_on } => {
                ("Screen reader", screen_reader_question(*is_on), "switch")
            }
            Self::Trust(changed) => {
                let text =
                    [changed.explanation(), grouped(changed.key), ChangedKey::QUESTION.into()];
                ("Another key", text.join("\n\n"), "trust it")
            }
        }
    }
}

impl App {
    pub(super) fn draw_popup(&self, popup: &Popup, canvas: &mut Canvas, area: Rect) {
        let height = area.height - card::BORDERS.height;
        let (title, mut lines) =
            self.popup_text(popup, MAX_WIDTH.min(area.width - card::BORDERS.width));
        let has_buttons = matches!(popup, Popup::Question(_)) && lines.len() + 4 <= height.into();
        if has_buttons {
            lines.extend([Line::default(), Line::default()]);
        }
        let width = cells(lines.iter().map(Line::width).max().unwrap_or(0)).max(MIN_WIDTH);
        let rows = cells(lines.len());
        canvas.targets.most_scroll = rows.saturating_sub(height);
        let scroll = self.scroll.min(canvas.targets.most_scroll);

        let mut block = card::rounded(Theme::PLAIN)
            .title(Span::styled(format!(" {title} "), canvas.theme.accent()));
        if scroll < canvas.targets.most_scroll {
            let more = Span::styled("… more: Down or j", Theme::SELECTED);
            block = block.title_bottom(more.into_right_aligned_line());
        }
        // All but the help leave the page in sight, where a clock may be running. A margin keeps a
        // double-width character of the page from covering the border.
        let outer = middle(area, width + card::BORDERS.width, rows + card::BORDERS.height + 2);
        canvas.recede();
        canvas.render(
            Clear,
            if *popup == Popup::Help { area } else { outer.outer(Margin::new(1, 0)) },
        );
        let inside = middle(canvas.block(block, outer), width, rows);
        canvas.render(Paragraph::new(lines).scroll((scroll, 0)), inside);

        let answers = [("Yes", Action::Confirm), ("No", Action::Dismiss)];
        match popup {
            Popup::Help if self.page.invitation().is_some() => {
                card::free_for_selecting(canvas, inside)
            }
            Popup::Phrases => {
                for (row, phrase) in inside.rows().zip(Phrase::ALL) {
                    canvas.on_click(row, Action::Say(phrase));
                }
            }
            _ if has_buttons => buttons(canvas, row(inside, rows - 1), &answers, None),
            _ => {}
        }
    }

    /// The title, and the lines under it.
    fn popup_text(&self, popup: &Popup, width: u16) -> (&str, Vec<Line<'static>>) {
        match popup {
            Popup::Help => ("Help", self.help(width)),
            Popup::Phrases => {
                let key = |number| Span::styled(format!("{number}  "), Theme::STRONG);
                let line = |(number, phrase)| key(number) + Span::raw(format!("{phrase}"));
                ("Say", (1..).zip(Phrase::ALL).map(line).collect())
            }
            Popup::Warning(texts) => ("Note", wrapped(&texts.join("\n\n"), Theme::PLAIN, width)),
            Popup::Question(question) => {
                let (title, text, _) = question.words();
                (title, wrapped(&text, Theme::PLAIN, width))
            }
        }
    }

    fn help(&self, width: u16) -> Vec<Line<'static>> {
        let invited = self.page.invitation();
        let server_key = self.session().and_then(|session| session.server_key);
        let paragraphs = [
            invited.and_then(Invitation::screen_reader_lines),
            server_key.map(|key| format!("Server fingerprint:\n{}", grouped(key))),
            invited.and_then(Invitation::ssh_key_line),
            Some(if let Page::Projector(_) = self.page { TOURNAMENT_RULES } else { RULES }.into()),
        ];
        let mut parts = Vec::from_iter(invited.and_then(|invited| invitation(invited, width)));
        parts.push(key_lines(&self.page_bindings(), width));
        parts.extend(paragraphs.iter().flatten().map(|text| wrapped(text, Theme::PLAIN, width)));
        parts.join(&Line::default())
    }
}

/// Each binding's keys, and beside them what they do.
fn key_lines(bindings: &[Binding], width: u16) -> Vec<Line<'static>> {
    let longest = bindings.iter().map(|binding| binding.help.0.len()).max().unwrap_or(0);
    let column =
        2 + if usize::from(width) >= 3 * longest { longest } else { longest.min(NARROW_KEYS) };
    let mut lines = Vec::new();
    for Binding { help: (keys, text), .. } in bindings {
        let mut keys = keys.clone();
        if keys.len() + 2 > column {
            lines.push(Line::styled(mem::take(&mut keys), Theme::STRONG));
        }
        for mut line in wrapped(text, Theme::PLAIN, width.saturating_sub(cells(column))) {
            let keys = format!("{:column$}", mem::take(&mut keys));
            line.spans.insert(0, Span::styled(keys, Theme::STRONG));
            lines.push(line);
        }
    }
    lines
}

/// A fingerprint in groups, which wrap and are easier to compare aloud.
fn grouped(key: Fingerprint) -> String {
    let digits = key.to_string();
    (0..digits.len()).step_by(16).map(|at| &digits[at..at + 16]).collect::<Vec<_>>().join(" ")
}
