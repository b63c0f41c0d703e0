//! The boxes that are drawn over a page.

use std::mem;

use ratatui_core::{
    layout::{Margin, Rect},
    text::{Line, Span},
};
use ratatui_widgets::{block::Padding, borders::Borders, clear::Clear, paragraph::Paragraph};
use tictactoe_protocol::{tls::Fingerprint, wire::Phrase};

use super::App;
use crate::{
    error::ChangedKey,
    flow::{Leave, Organiser, screen_reader_question},
    online::Invitation,
    platform::Theme,
    play::{Question, Session},
    screen::{
        canvas::Canvas,
        keys::{Action, Binding},
        layout::{cells, middle, padded, row, wrapped},
        pages::Page,
        widgets::{
            card::{BORDERS, rounded},
            controls::buttons,
        },
    },
};

/// Room for a fingerprint on one line, and in the help for an invitation's command.
const WIDTH: u16 = 67;
const HELP_WIDTH: u16 = 74;
const PHRASES_WIDTH: u16 = 18;
/// The lines that the smallest window shows at once, so that Page Down skips none.
pub(super) const PAGE: i8 = 5;
/// In a narrow help, longer keys than this get a line of their own.
const NARROW_KEYS: usize = 5;

const END_QUESTION: &str = "That ends this match. Leave? (y/n)";
const EARLY_END_QUESTION: &str =
    "End the tournament early? The matches in progress finish and count. (y/n)";
const TOURNAMENT_RULES: &str = "A match has two rounds. A round won is 3 points, and a draw 1. Whoever is \
    away or has run out of time is shown faint, and is not paired.";
const RULES: &str = "Take turns to mark a free square. Three in a row, a column or a diagonal win \
    the round. X opens, and ( ) shows the last move. In a small window, ? is the move that lost and ! a better one.";

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Popup {
    Help,
    Phrases,
    ConfirmForfeit(Leave),
    /// Whether to end an offline match and go back.
    ConfirmEnd,
    /// Whether to switch screen reader mode.
    ScreenReader {
        is_on: bool,
    },
    /// With where the organiser wants to go, unless they stay for the last matches.
    EndTournament(Option<Leave>),
    Trust(Box<ChangedKey>),
    Warning(String),
}

impl App {
    pub(super) fn draw_popup(&self, popup: &Popup, canvas: &mut Canvas, area: Rect) {
        let wanted = match popup {
            Popup::Help => HELP_WIDTH,
            Popup::Phrases => PHRASES_WIDTH,
            Popup::ConfirmEnd => cells(END_QUESTION.len()),
            Popup::ConfirmForfeit(_) => cells(Question::LEAVE.len()),
            _ => WIDTH,
        };
        let (width, height) =
            (wanted.min(area.width - BORDERS.width), area.height - BORDERS.height);
        let (title, mut lines) = self.popup_text(popup, canvas.theme, width);
        let is_question = !matches!(popup, Popup::Help | Popup::Phrases | Popup::Warning(_));
        let has_buttons = is_question && lines.len() + 4 <= height.into();
        if has_buttons {
            lines.extend([Line::default(), Line::default()]);
        }
        // Text that has to scroll keeps the gaps between its paragraphs.
        let tight = padded(lines.clone(), height);
        let lines = if tight.len() <= height.into() { tight } else { lines };
        canvas.targets.most_scroll = cells(lines.len()).saturating_sub(height);
        let scroll = self.scroll.min(canvas.targets.most_scroll);

        let outer = middle(area, width + BORDERS.width, cells(lines.len()) + BORDERS.height);
        // A short question or a note leaves the page in sight, where a clock may be running. Its
        // margin keeps a double-width character of the page from covering the border.
        let is_short = !matches!(popup, Popup::Help | Popup::Trust(_) | Popup::ScreenReader { .. });
        canvas.recede();
        canvas.render(Clear, if is_short { outer.outer(Margin::new(1, 0)) } else { area });
        let mut block = rounded(Theme::PLAIN).title(Span::styled(title, canvas.theme.accent()));
        // Without the box's sides, selecting a whole line of the invitation copies only its text.
        if *popup == Popup::Help && self.has_invitation() {
            block = block.borders(Borders::TOP | Borders::BOTTOM).padding(Padding::horizontal(2));
            canvas.takes_clicks = false;
        }
        if scroll < canvas.targets.most_scroll {
            let more = Span::styled("… more: Down or j", Theme::SELECTED);
            block = block.title_bottom(more.into_right_aligned_line());
        }
        let inside = canvas.block(block, outer);
        if *popup == Popup::Phrases {
            let rows = inside.rows().zip(&lines).filter(|(_, line)| line.width() > 0);
            canvas
                .targets
                .hotspots
                .extend(rows.map(|(row, _)| row).zip(Phrase::ALL.map(Action::Say)));
        }
        canvas.render(Paragraph::new(lines).scroll((scroll, 0)), inside);
        if has_buttons {
            let answers = [("Yes", Action::Confirm), ("No", Action::Dismiss)];
            buttons(canvas, row(inside, inside.height - 2), &answers, None);
        }
    }

    /// The title, and the lines under it.
    fn popup_text(&self, popup: &Popup, theme: Theme, width: u16) -> (&str, Vec<Line<'static>>) {
        let plain = |text: &str| wrapped(text, Theme::PLAIN, width);
        match popup {
            Popup::Help => (" Help ", self.help(width)),
            Popup::Trust(changed) => {
                let parts = [
                    plain(&changed.explanation()),
                    wrapped(&grouped(changed.key), Theme::STRONG, width),
                    wrapped(ChangedKey::QUESTION, theme.accent(), width),
                ];
                (" Another key ", parts.join(&Line::default()))
            }
            Popup::ConfirmForfeit(_) => (" Leave? ", plain(Question::LEAVE)),
            Popup::ConfirmEnd => (" Leave? ", plain(END_QUESTION)),
            Popup::ScreenReader { is_on } => {
                (" Screen reader ", plain(&screen_reader_question(*is_on)))
            }
            Popup::EndTournament(Some(_)) => (" Quit? ", plain(Organiser::QUIT)),
            Popup::EndTournament(None) => (" End? ", plain(EARLY_END_QUESTION)),
            Popup::Phrases => {
                let line = |(number, phrase)| {
                    Span::styled(format!("{number}  "), Theme::STRONG)
                        + Span::raw(format!("{phrase}"))
                };
                (" Say ", (1..).zip(Phrase::ALL).map(line).collect())
            }
            Popup::Warning(text) => (" Note ", plain(text)),
        }
    }

    pub(super) fn has_invitation(&self) -> bool {
        self.page.play().is_some_and(|play| play.line_to_copy().is_some())
    }

    fn help(&self, width: u16) -> Vec<Line<'static>> {
        let (invitation, rules) = match &self.page {
            Page::Play(play) => (play.invitation.as_ref(), RULES),
            Page::Projector(projector) => (Some(&projector.invitation), TOURNAMENT_RULES),
            _ => (None, RULES),
        };
        let server_key = self.session().and_then(Session::server_key);
        let paragraphs = [
            invitation.and_then(Invitation::screen_reader_lines),
            server_key.map(|key| format!("Server fingerprint:\n{}", grouped(key))),
            invitation.and_then(Invitation::ssh_key_line),
            Some(rules.into()),
        ];
        let mut parts =
            Vec::from_iter(self.page.play().and_then(|play| play.invitation_lines(width)));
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
