//! What stands beside the board: the banner, the scoreboard, the news and the open question. At the
//! end of a match, they make its result card.

use ratatui::{
    layout::Rect,
    style::Style,
    text::{Line, Text},
};
use tictactoe_protocol::rules::{Match, Phase, Seat};
use tokio::time::Instant;

use super::Play;
use crate::{
    platform::Theme,
    play::{Countdown, Mode, Notice, Players, Question, Session},
    screen::keys::Action,
    screen::widgets::{
        banner::Banner,
        button::buttons,
        canvas::{Canvas, cells, row, squeeze, wrapped},
        scoreboard,
    },
    text::minutes,
};

const INSTRUCTIONS: &str = "Three in a row, a column or a diagonal win the round. \
    Press a square's number, or click it.";
/// Where the instructions stand if there is room, so that they do not move with the news.
const INSTRUCTIONS_ROW: usize = 15;

const PLAY_AGAIN: &str = "Play again? (y/n)";

pub(super) fn draw(
    canvas: &mut Canvas<'_>,
    area: Rect,
    play: &Play,
    game: &Match,
    players: &Players,
) {
    let lines = lines(canvas, area, play, game, players);
    let question = lines.iter().rposition(|line| line.to_string() == PLAY_AGAIN);
    canvas.put(area, Text::from(lines));
    if let Some(index) = question {
        draw_answers(canvas, row(area, index));
    }
}

/// The question's `y` and `n` take clicks, and so do the buttons that follow if there is room.
fn draw_answers(canvas: &mut Canvas<'_>, line: Rect) {
    let end = line.x + cells(PLAY_AGAIN.len());
    canvas.hotspots.push((Rect::new(end - 5, line.y, 2, 1), Action::Yes));
    canvas.hotspots.push((Rect::new(end - 2, line.y, 2, 1), Action::No));
    let rest = Rect { x: end + 2, ..line }.intersection(line);
    buttons(canvas, rest, &[("Yes", Action::Yes), ("No", Action::No)]);
}

fn lines(
    canvas: &Canvas<'_>,
    area: Rect,
    play: &Play,
    game: &Match,
    players: &Players,
) -> Vec<Line<'static>> {
    let session = play.session();
    // The banner's size depends on the window alone, so that nothing jumps from move to move.
    let banner_rows = match area.height {
        19.. => 6,
        13.. => 3,
        _ => 1,
    };
    let banner = Banner::of(canvas.theme, area.width.into(), session, game, players).lines(
        canvas.theme,
        area.width.into(),
        banner_rows,
    );
    let height = usize::from(area.height) - banner.len();
    let text = |(text, style): (String, Style)| wrapped(&text, style, area.width);
    let told = |notice: &Notice| {
        let is_past = session.is_finished() && matches!(notice, Notice::RoundEnded(..));
        let line = match (notice, players.you()) {
            (Notice::Seated, Some(you)) => format!("{} is here.", players.names[you.other()]),
            _ => notice.line(Some(players)).unwrap_or_default(),
        };
        text((
            if is_past { format!("Last round: {line}") } else { line },
            tone(notice, canvas.theme),
        ))
    };
    let status = status(canvas, session, game, players).into_iter().flat_map(text);
    let mut now: Vec<_> =
        play.news.remark.iter().chain(&play.news.warnings).flat_map(told).chain(status).collect();
    now.extend(
        play.earlier_score.iter().flat_map(|score| {
            text((format!("The match before this one:\n{score}"), Theme::STRONG))
        }),
    );
    if play.relay_trouble().is_some() {
        now.extend(text(("The relay is lost. Trying again.".into(), canvas.theme.warning())));
    }
    now.extend(play.what_follows().into_iter().flat_map(|line| text((line, Theme::STRONG))));
    let said =
        Seat::ALL.into_iter().filter_map(|seat| Some(Notice::Said(seat, play.news.phrases[seat]?)));
    let is_in_banner = |notice: &Notice| {
        let line = notice.line(Some(players)).unwrap_or_default();
        banner.iter().any(|row| row.to_string().trim() == line)
    };
    let latest: Vec<_> =
        play.news.latest.iter().copied().filter(|notice| !is_in_banner(notice)).collect();
    let mut news: Vec<_> = latest.iter().copied().chain(said).map(|notice| told(&notice)).collect();
    let (heading, mut score) = scoreboard::lines(canvas, area.width.into(), session, game, players);

    // In a small window, the question has first claim on the space, then the score and the news.
    now.drain(..now.len().saturating_sub(height));
    if now.len() + score.len() > height {
        score.clear();
    }
    // The banner has said this already, and the turning point needs the room.
    if now.len() + score.len() + news.concat().len() > height
        && matches!(latest[..], [Notice::RoundEnded(..), Notice::TurningPoint(..), ..])
    {
        news.remove(0);
    }
    while now.len() + score.len() + news.concat().len() > height && news.pop().is_some() {}
    if !score.is_empty() && now.len() + score.len() + news.concat().len() < height {
        score.insert(0, heading);
    }
    let parts: Vec<_> =
        [banner, score, news.concat(), now].into_iter().filter(|part| !part.is_empty()).collect();
    let mut lines = parts.join(&Line::default());

    let instructions = text((INSTRUCTIONS.into(), Theme::FAINT));
    let top = INSTRUCTIONS_ROW
        .max(lines.len() + 1)
        .min(usize::from(area.height).saturating_sub(instructions.len()));
    if game.phase() == Phase::Playing && session.mode() != Mode::Watch && top > lines.len() {
        lines.resize(top, Line::default());
        lines.extend(instructions);
    }
    squeeze(&mut lines, area.height);
    lines
}

pub(super) fn reconnecting(session: &Session, now: Instant) -> Option<String> {
    session
        .clocks()
        .time_to_return()
        .map(|left| format!("Reconnecting. {}", minutes(left.seconds(now))))
}

const fn tone(notice: &Notice, theme: Theme) -> Style {
    match notice {
        Notice::Hint(_) | Notice::Said(..) => Theme::STRONG,
        Notice::Refused(_)
        | Notice::AnswerLost
        | Notice::RoundVoided
        | Notice::WrongCodes(_)
        | Notice::ResultsLost(_)
        | Notice::Unsaved => theme.warning(),
        _ => Theme::PLAIN,
    }
}

/// What the match is waiting for, or how it ended.
fn status(
    canvas: &Canvas<'_>,
    session: &Session,
    game: &Match,
    players: &Players,
) -> Vec<(String, Style)> {
    let theme = canvas.theme;
    if session.is_finished()
        && let Some([_, rounds, _]) = session.final_lines()
    {
        return vec![(rounds, Theme::PLAIN)];
    }
    if let Some(line) = reconnecting(session, canvas.now) {
        return vec![(line, theme.warning())];
    }
    let said = |notice: Notice| notice.line(Some(players)).unwrap_or_default();
    let mut status = Vec::new();
    for seat in Seat::ALL {
        let absence = |left: Countdown| {
            format!("{} {}", said(Notice::Away(seat)), minutes(left.seconds(canvas.now)))
        };
        status.extend(session.clocks().away(seat).map(|left| (absence(left), theme.warning())));
        if game.phase() == (Phase::Asking { ready: Some(seat) }) && !players.here[seat] {
            status.push((said(Notice::WantsRematch(seat)), Theme::STRONG));
        }
    }
    let awaited = Seat::ALL.into_iter().filter(|&seat| !players.here[seat] && game.awaits(seat));
    let awaited: Vec<_> = awaited.map(|seat| players.names[seat].as_str()).collect();
    status.extend(match session.question() {
        None if session.is_leaving() => Some(("Leaving…".into(), Theme::PLAIN)),
        Some(Question::PlayAgain { .. }) => Some((PLAY_AGAIN.into(), theme.accent())),
        // The banner says whose move it is.
        Some(Question::Square { .. }) => None,
        None if awaited.is_empty() || game.to_move().is_some() => None,
        None => Some((format!("Waiting for {}.", awaited.join(" and ")), Theme::PLAIN)),
    });
    status
}
