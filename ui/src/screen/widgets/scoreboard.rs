//! The players, their marks and wins, who took each round, and the clock of whoever is awaited.

use ratatui_core::text::{Line, Span};
use tictactoe_protocol::rules::{Match, Score, Seat};
use unicode_width::UnicodeWidthStr;

use crate::{
    platform::Theme,
    play::{Players, Session},
    screen::canvas::Canvas,
    text::fitted,
};

/// The columns of a row beside the name: the turn's arrow, the mark and the wins.
const FIGURES: usize = 9;

const ALL_TIME: &str = "  all time";
const ROUNDS: &str = "  rounds";

/// The seconds from which a turn clock ticks. Until then, a player who is thinking is sent nothing.
const TICKING_SECONDS: u32 = 30;

/// The time for a turn, as it is shown until the clock ticks.
fn limit(session: &Session) -> String {
    match session.clocks.terms.turn_seconds {
        0 => String::new(),
        _ if session.is_finished() => String::new(),
        seconds if seconds.is_multiple_of(60) => format!("  {} min", seconds / 60),
        seconds => format!("  {seconds:2} s"),
    }
}

/// What stands at the end of an awaited player's row.
fn turn_clock(canvas: &mut Canvas, session: &Session) -> Option<Span<'static>> {
    let left = session.clocks.turn.filter(|_| !session.is_finished())?;
    let seconds = left.seconds(canvas.now);
    if seconds > TICKING_SECONDS {
        canvas.expire_at(left.reaches(TICKING_SECONDS));
        return Some(Span::styled(limit(session), Theme::FAINT));
    }
    let is_low = seconds <= session.clocks.low_mark();
    let style = if is_low { canvas.theme.warning() } else { Theme::PLAIN };
    Some(Span::styled(format!("  {}", canvas.clock(left)), style))
}

/// The heading, and the rows under it: one for each seat, and then the draws.
pub(crate) fn lines(
    canvas: &mut Canvas,
    width: usize,
    session: &Session,
    game: &Match,
    players: &Players,
) -> (Line<'static>, Vec<Line<'static>>) {
    let (theme, clock) = (canvas.theme, turn_clock(canvas, session));
    let widest = players.names.0.iter().map(|name| name.width()).max().unwrap_or(0);
    let spare = width.saturating_sub(FIGURES + limit(session).len());
    let all_time =
        players.all_time(game.score()).filter(|_| spare >= ALL_TIME.len() + "Draws".len());
    let spare = spare - all_time.map_or(0, |_| ALL_TIME.len());
    // A long name gives way to a few rounds of the strip, but stays long enough to be known.
    let column =
        widest.min(spare.saturating_sub(ROUNDS.len()).max(10)).max("Draws".len()).min(spare);
    let rounds = session.last_winners((spare - column).saturating_sub(1) / 2);
    let has_strip = !rounds.is_empty();
    let strip = |taker: Option<Seat>, style| {
        let dots: String =
            rounds.iter().map(|&winner| if winner == taker { " ●" } else { " ·" }).collect();
        Span::styled(if has_strip { format!(" {dots}") } else { dots }, style)
    };
    let counts = |count: &dyn Fn(Score) -> u32| {
        let all_time = all_time.map(|all| format!("{:>1$}", count(all), ALL_TIME.len()));
        format!(" {:>3}{}", count(game.score()), all_time.unwrap_or_default())
    };
    let player = |seat| {
        let mark = game.mark_of(seat);
        let to_move = game.to_move() == Some(seat);
        let emphasis = if players.here[seat] { Theme::STRONG } else { Theme::PLAIN };
        let row = [
            Span::styled(if to_move { "› " } else { "  " }, theme.accent()),
            Span::styled(players.fitted_name(seat, column), emphasis),
            Span::styled(format!("  {mark}"), theme.mark(mark)),
            Span::raw(counts(&|score| score.wins[seat])),
            strip(Some(seat), theme.mark(mark)),
        ];
        Line::from_iter(row.into_iter().chain(clock.clone().filter(|_| game.awaits(seat))))
    };
    let draws = format!("  {}   {}", fitted("Draws", column), counts(&|score| score.draws));
    let draws = Line::from(vec![draws.into(), strip(None, Theme::PLAIN)]);
    let [this_match, all_time] = all_time.map_or(["", ""], |_| ["match", ALL_TIME]);
    let title = if session.is_finished() { "Final score" } else { "Score" };
    let rounds = if has_strip && spare - column >= ROUNDS.len() { ROUNDS } else { "" };
    let heading = if all_time.is_empty() {
        format!("  {}{rounds}", fitted(title, (column + FIGURES - 2).max(title.len())))
    } else {
        format!("  {:column$}  {this_match}{all_time}{rounds}", "Score")
    };
    (Line::styled(heading, Theme::FAINT), vec![player(Seat::One), player(Seat::Two), draws])
}
