//! What stands beside the board: the scoreboard, the news, the open question and the instructions.

use ratatui::{
    layout::Rect,
    style::Style,
    text::{Line, Span},
};
use tictactoe_protocol::rules::{Match, Phase, Seat};
use unicode_width::UnicodeWidthStr;

use super::canvas::{Canvas, fitted, squeeze, wrapped};
use crate::{
    screen::{play::Play, theme::Theme},
    state::{Notice, Players, Question},
};

const INSTRUCTIONS: &str = "Three in a row, a column or a diagonal win the round. \
    Press a square's number, or click it.";
/// The columns of a row beside the name: the turn's arrow, the mark and the wins.
const FIGURES: usize = 9;

pub(super) fn lines(
    canvas: &Canvas<'_>,
    area: Rect,
    play: &Play,
    game: &Match,
    players: &Players,
) -> Vec<Line<'static>> {
    let theme = canvas.theme;
    let text = |text: &str, style| wrapped(text, style, area.width);
    let told = |notice: &Notice| {
        text(&notice.line(Some(players)).unwrap_or_default(), tone(notice, theme))
    };
    let session = &play.game.session;
    let mut news: Vec<_> = play.news.iter().map(told).collect();
    let mut now: Vec<_> = play.remark.iter().flat_map(told).collect();
    let mut lines = Vec::new();
    match session.final_lines().filter(|_| session.is_finished()) {
        Some([score, rounds, champion]) => {
            now.extend([text(&score, Theme::PLAIN), text(&rounds, Theme::PLAIN)].concat());
            now.extend(text(&champion, theme.accent()));
        }
        None => {
            now.extend(prompts(play, game, players, theme).iter().flat_map(|(t, s)| text(t, *s)))
        }
    }
    let scoreboard = scoreboard(canvas, area.width.into(), play, game, players);
    // In a small window the question comes first, then the scoreboard, then the oldest news.
    let spare = usize::from(area.height).saturating_sub(now.len());
    if spare >= scoreboard.len() {
        lines.extend(scoreboard);
    }
    while lines.len() + news.concat().len() > spare && news.pop().is_some() {}
    for part in [news.concat(), now].into_iter().filter(|part| !part.is_empty()) {
        lines.push(Line::default());
        lines.extend(part);
    }
    if lines.len() < area.height.into() {
        lines.insert(0, Line::styled("  Score", Theme::FAINT));
    }
    let instructions = text(INSTRUCTIONS, Theme::FAINT);
    let top = lines.len().max(11) + 1;
    let top = top.min(usize::from(area.height).saturating_sub(instructions.len()));
    if game.phase() == Phase::Playing && top > lines.len() {
        lines.resize(top, Line::default());
        lines.extend(instructions);
    }
    squeeze(&mut lines, area.height);
    lines
}

const fn tone(notice: &Notice, theme: Theme) -> Style {
    match notice {
        Notice::RoundEnded(..) | Notice::Hint(_) => Theme::STRONG,
        Notice::Refused(_) => theme.warning(),
        _ => Theme::PLAIN,
    }
}

/// What the match is waiting for.
fn prompts(play: &Play, game: &Match, players: &Players, theme: Theme) -> Vec<(String, Style)> {
    let session = &play.game.session;
    let mut prompts = Vec::new();
    if let Phase::Asking { ready: Some(seat) } = game.phase()
        && !players.here[seat]
    {
        prompts.extend(
            Notice::WantsRematch(seat).line(Some(players)).map(|line| (line, Theme::STRONG)),
        );
    }
    let awaited = Seat::ALL.into_iter().find(|&seat| !players.here[seat] && game.awaits(seat));
    prompts.extend(match (session.question(), awaited) {
        _ if session.is_leaving() => Some(("Leaving…".into(), Theme::PLAIN)),
        (Some(Question::PlayAgain { .. }), _) => Some(("Play again? (y/n)".into(), theme.accent())),
        (Some(Question::Square { seat, .. }), _) => Some(match players.you() {
            Some(_) => ("Your turn.".into(), theme.accent()),
            None => (format!("{}, your turn.", players.names[seat]), theme.accent()),
        }),
        (None, seat) => {
            seat.map(|seat| (format!("Waiting for {}.", players.names[seat]), Theme::PLAIN))
        }
    });
    prompts
}

fn scoreboard(
    canvas: &Canvas<'_>,
    width: usize,
    _play: &Play,
    game: &Match,
    players: &Players,
) -> Vec<Line<'static>> {
    let widest = players.names.0.iter().map(|name| name.width()).max().unwrap_or(0);
    let column = widest.max("Draws".len()).min(width - FIGURES);
    let player = |seat| {
        let (mark, to_move) = (game.mark_of(seat), game.to_move() == Some(seat));
        Line::from(vec![
            Span::styled(if to_move { "› " } else { "  " }, canvas.theme.accent()),
            Span::styled(fitted(&players.names[seat], column), Theme::STRONG),
            Span::styled(format!("  {mark}"), canvas.theme.mark(mark)),
            Span::raw(format!(" {:>3}", game.score().wins[seat])),
        ])
    };
    let draws = format!("  {}    {:>3}", fitted("Draws", column), game.score().draws);
    vec![player(Seat::One), player(Seat::Two), Line::from(draws)]
}
