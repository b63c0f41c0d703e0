//! What stands beside the board: the banner, the scoreboard, the news and the open question. At the
//! end of a match, they make its result card.

use ratatui_core::{
    layout::Rect,
    style::Style,
    text::{Line, Text},
};
use tictactoe_protocol::rules::{Ending, Match, Phase, RoundResult, Seat};

use super::Play;
use crate::{
    online::Invitation,
    platform::Theme,
    play::{Countdown, Mode, Notice, Players, Question, Session},
    screen::keys::Action,
    screen::widgets::{
        banner::Banner,
        button::buttons,
        canvas::{Canvas, cells, row, squeeze, wrapped},
        scoreboard::{self, TurnClock},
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
    let session = play.session();
    let (heading, score) =
        scoreboard::lines(canvas.theme, area.width.into(), session, game, players);
    let mut lines = lines(canvas, area, play, game, players, (heading, score.clone()));
    if game.phase() == Phase::Playing && session.mode() != Mode::Watch {
        add_instructions(&mut lines, area);
    }
    squeeze(&mut lines, area.height);
    let last = row(area, lines.len() - 1);
    let first_seat = lines.iter().position(|line| *line == score[0]);
    canvas.put(area, Text::from(lines));
    if let (Some(first_seat), Some(clock)) = (first_seat, TurnClock::of(session, canvas.theme)) {
        for seat in Seat::ALL.into_iter().filter(|&seat| game.awaits(seat)) {
            let line = row(area, first_seat + seat as usize);
            let x = line.x + cells(score[seat as usize].width());
            canvas
                .put_clock(Rect { x, width: cells(clock.width), ..line }.intersection(line), clock);
        }
    }
    if asks_to_play_again(session) {
        draw_answers(canvas, last);
    }
}

fn asks_to_play_again(session: &Session) -> bool {
    matches!(session.question(), Some(Question::PlayAgain { .. }))
}

fn add_instructions(lines: &mut Vec<Line<'static>>, area: Rect) {
    let instructions = wrapped(INSTRUCTIONS, Theme::FAINT, area.width);
    let top = INSTRUCTIONS_ROW
        .max(lines.len() + 1)
        .min(usize::from(area.height).saturating_sub(instructions.len()));
    if top > lines.len() {
        lines.resize(top, Line::default());
        lines.extend(instructions);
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

/// An open `Play again?` is the last line.
fn lines(
    canvas: &Canvas<'_>,
    area: Rect,
    play: &Play,
    game: &Match,
    players: &Players,
    (heading, mut score): (Line<'static>, Vec<Line<'static>>),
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
    let told =
        |notice: &Notice| text((words(*notice, session, players), tone(notice, canvas.theme)));
    let status = status(canvas, session, game, players).into_iter().flat_map(text);
    let mut now: Vec<_> =
        play.news.remark.iter().chain(&play.news.warnings).flat_map(told).chain(status).collect();
    now.extend(
        play.earlier_score.iter().flat_map(|score| {
            text((format!("The match before this one:\n{score}"), Theme::STRONG))
        }),
    );
    if play.relay_trouble().is_some() {
        now.extend(text((
            format!("The relay is lost. {}", Invitation::RETRYING),
            canvas.theme.warning(),
        )));
    }
    now.extend(play.what_follows().into_iter().flat_map(|line| text((line, Theme::STRONG))));
    if asks_to_play_again(session) {
        now.push(Line::styled(PLAY_AGAIN, canvas.theme.accent()));
    }
    let said =
        Seat::ALL.into_iter().filter_map(|seat| Some(Notice::Said(seat, play.news.phrases[seat]?)));
    let is_in_banner = |notice: &Notice| {
        let line = notice.line(Some(players)).unwrap_or_default();
        banner.iter().any(|row| row.to_string().trim() == line)
    };
    let latest: Vec<_> =
        play.news.latest.iter().copied().filter(|notice| !is_in_banner(notice)).collect();
    let mut news: Vec<_> = latest.iter().copied().chain(said).map(|notice| told(&notice)).collect();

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
    parts.join(&Line::default())
}

/// A notice in the panel's words.
fn words(notice: Notice, session: &Session, players: &Players) -> String {
    let line = |notice: Notice| notice.line(Some(players)).unwrap_or_default();
    match (notice, players.you()) {
        (Notice::Seated, Some(you)) => format!("{} is here.", players.names[you.other()]),
        _ if !session.is_finished() => line(notice),
        (Notice::RoundEnded(RoundResult::WonByForfeit(seat), ending), _) => {
            let why = match ending {
                Some(Ending::OutOfTime(_)) => Notice::OutOfTime(seat.other()),
                _ => Notice::Left(seat.other()),
            };
            format!("{} {} wins the last round.", line(why), players.names[seat])
        }
        (Notice::RoundEnded(..), _) => format!("Last round: {}", line(notice)),
        _ => line(notice),
    }
}

pub(super) fn reconnecting(canvas: &Canvas<'_>, session: &Session) -> Option<String> {
    session
        .clocks()
        .time_to_return()
        .map(|left| format!("Reconnecting. {}", minutes(left.seconds(canvas.now()))))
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
    if let Some(line) = reconnecting(canvas, session) {
        return vec![(line, theme.warning())];
    }
    let said = |notice: Notice| notice.line(Some(players)).unwrap_or_default();
    let mut status = Vec::new();
    for seat in Seat::ALL {
        let absence = |left: Countdown| {
            format!("{} {}", said(Notice::Away(seat)), minutes(left.seconds(canvas.now())))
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
        // The banner says whose move it is, and `Play again?` comes last of all.
        Some(_) => None,
        None if awaited.is_empty() || game.to_move().is_some() => None,
        None => Some((format!("Waiting for {}.", awaited.join(" and ")), Theme::PLAIN)),
    });
    status
}
