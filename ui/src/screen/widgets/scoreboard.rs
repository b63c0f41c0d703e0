//! The players, their marks and wins, who took each round, and the clock of whoever is awaited.

use ratatui_core::{
    style::Style,
    text::{Line, Span},
};
use tictactoe_protocol::rules::{Match, Score, Seat};
use tokio::time::Instant;
use unicode_width::UnicodeWidthStr;

use crate::{
    platform::Theme,
    play::{Countdown, Mode, Players, SECOND, Session},
    text::{fitted, minutes},
};

/// The columns of a row beside the name: the turn's arrow, the mark and the wins.
const FIGURES: usize = 9;

const ALL_TIME: &str = "  all time";
const ROUNDS: &str = "  rounds";

/// It stands at the end of an awaited player's row.
#[derive(Clone, Copy)]
pub(crate) struct TurnClock {
    left: Countdown,
    pub(crate) width: usize,
    /// From this many seconds on, the clock has the style `when_low`.
    low_mark: u32,
    when_low: Style,
}

impl TurnClock {
    pub(crate) fn of(session: &Session, theme: Theme) -> Option<Self> {
        let clocks = session.clocks();
        Some(Self {
            left: clocks.turn()?,
            width: clock_width(session),
            low_mark: clocks.low_mark(),
            when_low: theme.warning(),
        })
    }

    pub(crate) fn at(self, now: Instant) -> Span<'static> {
        let seconds = self.left.seconds(now);
        let style = if seconds <= self.low_mark { self.when_low } else { Theme::PLAIN };
        Span::styled(format!("{:>1$}", minutes(seconds), self.width), style)
    }
}

fn clock_width(session: &Session) -> usize {
    let seconds = session.clocks().terms.turn_seconds;
    if seconds > 0 && !session.is_finished() { minutes(seconds).len() + 2 } else { 0 }
}

/// The heading, and the rows under it: one for each seat, and then the draws.
pub(crate) fn lines(
    theme: Theme,
    width: usize,
    session: &Session,
    game: &Match,
    players: &Players,
) -> (Line<'static>, Vec<Line<'static>>) {
    let widest = players.names.0.iter().map(|name| name.width()).max().unwrap_or(0);
    let spare = width.saturating_sub(FIGURES + clock_width(session));
    // The result card has an all-time score even for two who have never met before.
    let is_recorded = session.mode() == Mode::Online && !session.is_in_tournament;
    let fallback = if is_recorded { Some(game.score()) } else { players.against_computer };
    let on_card = fallback.filter(|_| session.is_finished());
    let all_time = players
        .all_time(game.score())
        .or(on_card)
        .filter(|_| spare >= ALL_TIME.len() + "Draws".len());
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
            Span::styled(fitted_name(&players.names[seat], column), emphasis),
            Span::styled(format!("  {mark}"), theme.mark(mark)),
            Span::raw(counts(&|score| score.wins[seat])),
            strip(Some(seat), theme.mark(mark)),
        ];
        Line::from_iter(row)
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

/// A name that has to be cut keeps the number that tells it from the other name.
fn fitted_name(name: &str, width: usize) -> String {
    match name.strip_suffix(SECOND) {
        Some(bare) if name.width() > width && width > SECOND.len() => {
            fitted(bare, width - SECOND.len()) + SECOND
        }
        _ => fitted(name, width),
    }
}
