//! What stands beside the board: the banner, the scoreboard, the news and the open question. At the
//! end of a match, they make its result card.

use ratatui_core::{layout::Rect, style::Style, text::Line};
use termina::event::KeyCode::{Char, Enter};
use tictactoe_protocol::rules::{Ending, Match, Phase, RoundResult, Seat};

use super::Play;
use crate::{
    online::Invitation,
    platform::{Level, Theme},
    play::{Mode, Notice, Players, Question, Session},
    screen::{
        canvas::Canvas,
        keys::Action,
        layout::{cells, row, squeeze, take_left, take_top, wrapped},
        widgets::{banner::Banner, controls::buttons, scoreboard},
    },
};

const INSTRUCTIONS: &str = "Three in a row, a column or a diagonal win the round. \
    Press a square's number, or click it.";
/// How far below the banner the instructions stand if there is room, so that they do not move with the news.
const INSTRUCTIONS_ROW: usize = 12;

const REPLAY: &str = "Left and Right replay the round.";
const PLAY_AGAIN: &str = "Play again? (y/n)";

pub(super) fn draw(
    canvas: &mut Canvas,
    mut area: Rect,
    play: &Play,
    game: &Match,
    players: &Players,
) {
    let session = play.session();
    let banner = Banner::of(canvas.theme, area.as_size(), session, game, players);
    let top = take_top(&mut area, banner.height());
    let mut latest = play.news.latest.clone();
    latest.retain(|notice| {
        !notice.line(Some(players)).is_some_and(|line| banner.text.starts_with(&line))
    });
    banner.draw(canvas, top);

    let mut lines = lines(canvas, area, play, game, players, &latest);
    let is_first_round = play.is_first_match && game.round() == 1;
    if is_first_round && game.phase() == Phase::Playing && session.mode() != Mode::Watch {
        add_instructions(&mut lines, area);
    }
    squeeze(&mut lines, area.height);
    let last = row(area, cells(lines.len()).saturating_sub(1));
    canvas.put(lines, area);
    if asks_to_play_again(canvas, session) {
        draw_answers(canvas, last);
    }
}

fn asks_to_play_again(canvas: &Canvas, session: &Session) -> bool {
    matches!(session.question(), Some(Question::PlayAgain { .. }))
        && !canvas.held_keys.contains(&Char('y'))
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
fn draw_answers(canvas: &mut Canvas, mut line: Rect) {
    let end = line.x + cells(PLAY_AGAIN.len());
    canvas.on_click(Rect::new(end - 5, line.y, 2, 1), Action::Yes);
    canvas.on_click(Rect::new(end - 2, line.y, 2, 1), Action::No);
    take_left(&mut line, cells(PLAY_AGAIN.len() + 2));
    let on_enter = (!canvas.held_keys.contains(&Enter)).then_some(Action::Yes);
    buttons(canvas, line, &[("Yes", Action::Yes), ("No", Action::No)], on_enter);
}

/// The lines under the banner, with the `latest` news that it leaves out. An open `Play again?` is
/// the last.
fn lines(
    canvas: &mut Canvas,
    area: Rect,
    play: &Play,
    game: &Match,
    players: &Players,
    latest: &[Notice],
) -> Vec<Line<'static>> {
    let (session, theme, height) = (play.session(), canvas.theme, usize::from(area.height));
    let wrap = |(text, style): (String, Style)| wrapped(&text, style, area.width);
    let told = |notice: &Notice| wrap((words(*notice, session, players), tone(notice, theme)));
    let (heading, mut score) = scoreboard::lines(canvas, area.width.into(), session, game, players);
    let said =
        Seat::ALL.into_iter().filter_map(|seat| Some(Notice::Said(seat, play.news.phrases[seat]?)));
    let mut news = Vec::from_iter(latest.iter().copied().chain(said).map(|notice| told(&notice)));
    news.extend(play.finished_board().map(|_| wrapped(REPLAY, Theme::FAINT, area.width)));
    let mut now = Vec::from_iter(play.news.remark.iter().chain(&play.news.warnings).flat_map(told));
    now.extend(status(canvas, session, game, players).into_iter().flat_map(wrap));
    now.extend(outlook(canvas, play).into_iter().flat_map(wrap));

    // In a small window, the question has first claim on the space, then the score and the news.
    now.drain(..now.len().saturating_sub(height));
    if now.len() + score.len() > height {
        score.clear();
    }
    let room = height - now.len() - score.len();
    // The banner has said who won, and the turning point needs the room.
    if news.concat().len() > room
        && matches!(latest, [Notice::RoundEnded(..), Notice::TurningPoint(..), ..])
    {
        news.remove(0);
    }
    while news.concat().len() > room {
        news.pop();
    }
    let news = news.concat();
    if !score.is_empty() && news.len() < room {
        score.insert(0, heading);
    }
    let parts = [score, news, now].into_iter().filter(|part| !part.is_empty());
    parts.flat_map(|part| [Line::default()].into_iter().chain(part)).collect()
}

/// What comes after this round or this match.
fn outlook(canvas: &Canvas, play: &Play) -> Vec<(String, Style)> {
    let theme = canvas.theme;
    let mut lines = Vec::new();
    if let Some(score) = &play.earlier_score {
        lines.push((format!("The match before this one:\n{score}"), Theme::STRONG));
    }
    if play.relay_trouble().is_some() {
        lines.push((format!("The relay is lost. {}", Invitation::RETRYING), theme.warning()));
    }
    if let Some(level) = play.harder_level() {
        let offer = format!("Three wins in a row! Press + for the next level: {}.", level.name());
        lines.push((offer, Theme::STRONG));
    }
    let is_draw = play.session().game().and_then(Match::result) == Some(RoundResult::Draw);
    if is_draw && play.level() == Some(Level::Perfect) {
        lines.push(("Against perfect, a draw is the best result there is.".into(), Theme::STRONG));
    }
    lines.extend(play.what_follows().map(|line| (line, Theme::STRONG)));
    if asks_to_play_again(canvas, play.session()) {
        lines.push((PLAY_AGAIN.into(), theme.accent()));
    }
    lines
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

pub(super) fn reconnecting(canvas: &mut Canvas, session: &Session) -> Option<String> {
    Some(format!("Reconnecting. {}", canvas.clock(session.clocks().time_to_return()?)))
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
    canvas: &mut Canvas,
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
        if let Some(left) = session.clocks().away(seat) {
            let absence = format!("{} {}", said(Notice::Away(seat)), canvas.clock(left));
            status.push((absence, theme.warning()));
        }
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
