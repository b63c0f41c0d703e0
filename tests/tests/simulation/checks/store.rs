//! The store has what the players were told, for each of them and for each pair.

use tictactoe_protocol::rules::{BySeat, Score, Seat};

use crate::{history::History, keys, report::Report};

pub(super) fn check(matches: &[History], report: &Report) {
    for player in 0..keys::PLAYERS.len() {
        // The opponents of a forgotten player keep their own totals.
        let own = || matches.iter().filter(|history| is_remembered(history, player, report));
        let stored = report.records.get(&player).copied().unwrap_or_default();
        compare("a player's record", stored, player, own(), report);
        for rival in player + 1..keys::PLAYERS.len() {
            let shared = own().filter(|history| is_remembered(history, rival, report));
            let stored = report.rivalries.get(&[player, rival]).copied().unwrap_or_default();
            compare("a rivalry", stored, player, shared, report);
        }
    }
}

/// Whether the match counts for `player`. One against oneself does not.
fn is_remembered(history: &History, player: usize, report: &Report) -> bool {
    let mut later = report.stops.iter().filter(|stop| stop.at >= history.began_at());
    let seats = history.players.0.iter().filter(|&&seated| seated == player);
    seats.count() == 1 && !later.any(|stop| stop.forgotten == Some(player))
}

/// `stored` has the wins of `player` first.
fn compare<'a>(
    what: &str,
    stored: Score,
    player: usize,
    matches: impl Iterator<Item = &'a History<'a>>,
    report: &Report,
) {
    let (mut told, mut untold) = (Score::default(), 0);
    for history in matches {
        let score = history.last().map(|last| last.score()).unwrap_or_default();
        let seat = if history.players[Seat::One] == player { Seat::One } else { Seat::Two };
        let wins = BySeat([score.wins[seat], score.wins[seat.other()]]);
        told = told.saturating_add(Score { wins, ..score });
        untold += u64::from(may_have_an_untold_result(history, report));
    }
    assert!(
        told.saturating_sub(stored).rounds() == 0 && stored.saturating_sub(told).rounds() <= untold,
        "{what} differs from what was told: P{player} has {stored:?}, not {told:?}"
    );
}

/// A result needs someone to be connected. So it goes untold only if the last connection ends
/// while it is being saved.
fn may_have_an_untold_result(history: &History, report: &Report) -> bool {
    let last_close = history.visits.iter().map(|visit| visit.connection.closed_at).max().unwrap();
    history.last().is_none_or(|last| last.ending().is_none())
        && report.disk_busy.iter().any(|busy| busy.contains(&last_close))
}
