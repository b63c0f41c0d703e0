//! The boxes that are drawn over a page.

use ratatui::{
    layout::{Margin, Rect},
    text::{Line, Span},
    widgets::{Block, BorderType, Clear, Padding, Paragraph},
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
            button::buttons,
            canvas::{Canvas, cells, grouped, middle, row, server_fingerprint, squeeze, wrapped},
        },
    },
};

/// Room for a fingerprint on one line.
const WIDTH: u16 = 67;
const PHRASES_WIDTH: u16 = 18;
/// The border and the padding, on both sides.
const FRAME: u16 = 4;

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

pub(super) fn draw(canvas: &mut Canvas<'_>, area: Rect, popup: &Popup, app: &App) {
    let wanted = match popup {
        Popup::Phrases => PHRASES_WIDTH,
        Popup::ConfirmEnd => cells(END_QUESTION.len()),
        Popup::ConfirmForfeit(_) => cells(Question::LEAVE.len()),
        _ => WIDTH,
    };
    let width = wanted.min(area.width - FRAME);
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
    lines.insert(0, Line::default());
    lines.push(Line::default());
    squeeze(&mut lines, area.height - 2);
    let outer = middle(area, (width + FRAME).into(), lines.len() + 2);
    let block = Block::bordered()
        .border_type(BorderType::Rounded)
        .padding(Padding::horizontal(1))
        .title(Span::styled(title, canvas.theme.accent()));
    canvas.recede();
    // A short question leaves the page in sight. Its margin keeps a double-width character of the
    // page from covering the border.
    let is_short = matches!(
        popup,
        Popup::ConfirmForfeit(_) | Popup::ConfirmEnd | Popup::EndTournament(_) | Popup::Phrases
    );
    if *popup == Popup::Phrases {
        let first = 1 + lines.iter().take_while(|line| line.width() == 0).count();
        canvas.hotspots.extend(
            (first..)
                .zip(Phrase::ALL)
                .map(|(index, phrase)| (row(outer, index), Action::Say(phrase))),
        );
    }
    canvas.put(if is_short { outer.outer(Margin::new(1, 0)) } else { area }, Clear);
    canvas.put(outer, Paragraph::new(lines).block(block));
    if has_buttons {
        let line = Rect::new(outer.x + FRAME / 2, outer.bottom() - 3, width, 1);
        buttons(canvas, line, &[("Yes", Action::Yes), ("No", Action::No)]);
    }
}

fn help(app: &App, width: u16) -> Vec<Line<'static>> {
    let bindings = app.page_bindings();
    let column = bindings.iter().map(|binding| binding.help.0.len()).max().unwrap_or(0) + 2;
    let is_roomy = bindings.iter().all(|binding| column + binding.help.1.len() <= width.into());
    let line = |keys: String, text: &str| {
        Line::from(vec![Span::styled(keys, Theme::STRONG), text.to_owned().into()])
    };
    let entry = |binding: &Binding| match (&binding.help, &binding.hint) {
        ((keys, full), _) if is_roomy => Some(line(format!("{keys:column$}"), full)),
        (_, hint) => hint.as_ref().map(|(keys, brief)| line(format!("{keys} "), brief)),
    };
    let mut parts = vec![bindings.iter().filter_map(entry).collect()];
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
