//! The store has what the players were told, for each of them and for each pair.

use std::{ptr, time::Duration};

use tictactoe_protocol::rules::{BySeat, Score, Seat};

use crate::{history::History, keys, report::Report};

/// How long the store may gather writes before it commits them.
const GATHER_TIME: Duration = Duration::from_millis(5);

pub(super) fn check(matches: &[History], report: &Report) {
    for player in 0..keys::PLAYERS.len() {
        // The opponents of a forgotten player keep their own totals.
        let own = || matches.iter().filter(|history| is_remembered(history, player, report));
        let stored = report.records.get(&player).copied().unwrap_or_default();
        assert!(
            agrees(stored, total(player, own(), report)),
            "a record is wrong: P{player} has {stored:?}"
        );
        for rival in player + 1..keys::PLAYERS.len() {
            let shared = own().filter(|history| is_remembered(history, rival, report));
            let stored = report.rivalries.get(&[player, rival]).copied().unwrap_or_default();
            assert!(
                agrees(stored, total(player, shared, report)),
                "a rivalry is wrong: P{player} and P{rival} have {stored:?}"
            );
        }
    }
    for history in matches {
        results_are_saved_first(history, report);
        the_all_time_score_was_played(history, matches, report);
    }
}

fn results_are_saved_first(history: &History, report: &Report) {
    for [(then, before), (now, after)] in history.states.array_windows() {
        let has_committed = report.commits.iter().any(|at| (then..=now).contains(&at));
        assert!(
            has_committed || before.score() == after.score(),
            "a result was told before it was saved"
        );
    }
}

/// What a pair are told of their earlier rounds comes from their other matches.
fn the_all_time_score_was_played(history: &History, matches: &[History], report: &Report) {
    let BySeat([one, two]) = history.players;
    let others = matches.iter().filter(|other| {
        !ptr::eq(*other, history) && [[one, two], [two, one]].contains(&other.players.0)
    });
    let (told, untold) = total(one, others, report);
    for earlier in history.visits.iter().filter_map(|visit| visit.info.rivalry) {
        assert!(earlier.saturating_sub(told).rounds() <= untold, "an all-time score is made up");
    }
}

/// Whether the match counts for `player`. One against oneself does not.
fn is_remembered(history: &History, player: usize, report: &Report) -> bool {
    let mut later = report.stops.iter().filter(|stop| stop.at >= history.began_at());
    let seats = history.players.0.iter().filter(|&&seated| seated == player);
    seats.count() == 1 && !later.any(|stop| stop.forgotten == Some(player))
}

fn agrees(stored: Score, (told, untold): (Score, u64)) -> bool {
    told.saturating_sub(stored).rounds() == 0 && stored.saturating_sub(told).rounds() <= untold
}

/// The rounds that were told, with the wins of `player` first, and how many more there may be.
pub(super) fn total<'a>(
    player: usize,
    matches: impl Iterator<Item = &'a History<'a>>,
    report: &Report,
) -> (Score, u64) {
    let (mut told, mut untold) = (Score::default(), 0);
    for history in matches {
        let score = history.last().map(|last| last.score()).unwrap_or_default();
        let seat = if history.players[Seat::One] == player { Seat::One } else { Seat::Two };
        let wins = BySeat([score.wins[seat], score.wins[seat.other()]]);
        told = told.saturating_add(Score { wins, ..score });
        untold += u64::from(may_have_an_untold_result(history, report));
    }
    (told, untold)
}

/// A result needs someone to be connected. So it goes untold only if the last connection ends
/// while it is being saved.
fn may_have_an_untold_result(history: &History, report: &Report) -> bool {
    let last_close = history.visits.iter().map(|visit| visit.connection.closed_at).max().unwrap();
    let commits = report.commits.iter().map(|&at| at..=at);
    let mut busy = commits.chain(report.slow_spells.iter().cloned());
    history.last().is_none_or(|last| last.ending().is_none())
        && busy.any(|busy| (*busy.start() - GATHER_TIME..=*busy.end()).contains(&last_close))
}
