//! The boxes that are drawn over a page.

use std::mem;

use ratatui_core::{
    layout::{Margin, Rect},
    text::{Line, Span, Text},
};
use tictactoe_protocol::wire::Phrase;

use super::App;
use crate::{
    error::ChangedKey,
    flow::{Leave, Organiser, screen_reader_question},
    online::Invitation,
    platform::Theme,
    play::{Question, Session},
    screen::{
        keys::{Action, Binding},
        pages::Page,
        widgets::{
            border::{self, FRAME},
            button::buttons,
            canvas::{Canvas, cells, grouped, middle, row, server_fingerprint, squeeze, wrapped},
        },
    },
};

/// Room for a fingerprint on one line.
const WIDTH: u16 = 67;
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

/// Returns by how many lines the popup can be scrolled.
pub(super) fn draw(canvas: &mut Canvas<'_>, area: Rect, popup: &Popup, app: &App) -> usize {
    let wanted = match popup {
        Popup::Phrases => PHRASES_WIDTH,
        Popup::ConfirmEnd => cells(END_QUESTION.len()),
        Popup::ConfirmForfeit(_) => cells(Question::LEAVE.len()),
        _ => WIDTH,
    };
    let width = wanted.min(area.width - FRAME.width);
    let (title, mut lines) = match popup {
        Popup::Help => (" Help ", help(app, width)),
        Popup::Trust(changed) => {
            let parts = [
                (changed.explanation(), Theme::PLAIN),
                (grouped(changed.key), Theme::STRONG),
                (ChangedKey::QUESTION.into(), canvas.theme.accent()),
            ];
            let parts = parts.map(|(text, style)| wrapped(&text, style, width));
            (" Another key ", parts.join(&Line::default()))
        }
        Popup::ConfirmForfeit(_) => (" Leave? ", wrapped(Question::LEAVE, Theme::PLAIN, width)),
        Popup::ConfirmEnd => (" Leave? ", wrapped(END_QUESTION, Theme::PLAIN, width)),
        Popup::ScreenReader { is_on } => {
            (" Screen reader ", wrapped(&screen_reader_question(*is_on), Theme::PLAIN, width))
        }
        Popup::EndTournament(Some(_)) => (" Quit? ", wrapped(Organiser::QUIT, Theme::PLAIN, width)),
        Popup::EndTournament(None) => (" End? ", wrapped(EARLY_END_QUESTION, Theme::PLAIN, width)),
        Popup::Phrases => {
            let line = |(number, phrase)| {
                Line::from(vec![
                    Span::styled(format!("{number}  "), Theme::STRONG),
                    format!("{phrase}").into(),
                ])
            };
            (" Say ", (1..).zip(Phrase::ALL).map(line).collect())
        }
        Popup::Warning(text) => (" Note ", wrapped(text, Theme::PLAIN, width)),
    };
    let is_question = !matches!(popup, Popup::Help | Popup::Phrases | Popup::Warning(_));
    let has_buttons = is_question && lines.len() + 6 <= area.height.into();
    if has_buttons {
        lines.extend([Line::default(), Line::default()]);
    }
    let (lines, most_scroll) = in_sight(lines, area.height - FRAME.height, app.scroll);
    let outer = middle(area, (width + FRAME.width).into(), lines.len() + usize::from(FRAME.height));
    canvas.recede();
    // A short question or a note leaves the page in sight, where a clock may be running. Its margin
    // keeps a double-width character of the page from covering the border.
    let is_short = !matches!(popup, Popup::Help | Popup::Trust(_) | Popup::ScreenReader { .. });
    if *popup == Popup::Phrases {
        let first = 1 + lines.iter().take_while(|line| line.width() == 0).count();
        canvas.hotspots.extend(
            (first..)
                .zip(Phrase::ALL)
                .map(|(index, phrase)| (row(outer, index), Action::Say(phrase))),
        );
    }
    canvas.clear(if is_short { outer.outer(Margin::new(1, 0)) } else { area });
    let inside = border::draw(canvas, outer, Theme::PLAIN);
    border::title(canvas, outer, Span::styled(title, canvas.theme.accent()));
    canvas.put(inside, Text::from(lines));
    if has_buttons {
        let line = Rect { y: inside.bottom() - 2, height: 1, ..inside };
        buttons(canvas, line, &[("Yes", Action::Yes), ("No", Action::No)]);
    }
    most_scroll
}

/// What `height` rows show of `lines`, and the most that `scroll` can be.
fn in_sight(lines: Vec<Line<'static>>, height: u16, scroll: usize) -> (Vec<Line<'static>>, usize) {
    let mut padded = [vec![Line::default()], lines.clone(), vec![Line::default()]].concat();
    squeeze(&mut padded, height);
    if padded.len() <= height.into() {
        return (padded, 0);
    }
    let most = lines.len() - usize::from(height);
    let mut shown = Vec::from_iter(lines.into_iter().skip(scroll.min(most)).take(height.into()));
    if scroll < most {
        shown.pop();
        shown.push(Span::styled("… more: Down or j", Theme::SELECTED).into_right_aligned_line());
    }
    (shown, most)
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

fn help(app: &App, width: u16) -> Vec<Line<'static>> {
    let mut parts = vec![key_lines(&app.page_bindings(), width)];
    if let Page::Play(play) = &app.page
        && play.session().game().is_none()
        && let Some(lines) = play.invitation.as_ref().and_then(Invitation::screen_reader_lines)
    {
        parts.push(wrapped(&lines, Theme::PLAIN, width));
    }
    if let Some(key) = app.session().and_then(Session::server_key) {
        let mut lines = server_fingerprint(key, Theme::PLAIN, width);
        if let Page::Play(play) = &app.page
            && let Some(line) = play.invitation.as_ref().and_then(Invitation::ssh_key_line)
        {
            lines.extend(wrapped(&line, Theme::PLAIN, width));
        }
        parts.push(lines);
    }
    if let Page::Projector(projector) = &app.page {
        parts.extend(
            projector.invitation.ssh_key_line().map(|line| wrapped(&line, Theme::PLAIN, width)),
        );
        parts.push(wrapped(TOURNAMENT_RULES, Theme::PLAIN, width));
    } else {
        parts.push(wrapped(RULES, Theme::PLAIN, width));
    }
    parts.join(&Line::default())
}
