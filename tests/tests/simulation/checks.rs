//! What must hold at the end of every run.

use std::collections::BTreeMap;

use super::{network::Faults, operator::Report, player::Record};
use crate::{error::Error, state::Notice};
use tictactoe_protocol::{
    rules::{Board, Ending, Match, RoundResult, Score},
    wire::{Rejection, Standing},
};

pub(super) fn check(records: &[Record; 2], faults: [usize; 2], report: &Report, severity: Faults) {
    // A crash can fall between saving a result and telling it.
    if report.crashes == 0 {
        report.history.values().for_each(|states| every_round_counts_once(states));
    }
    the_store_has_what_was_told(report);
    for (record, faults) in records.iter().zip(faults) {
        let Some(last) = record.states.last() else { continue };
        let states =
            report.history.values().find(|states| record.states.iter().all(|s| states.contains(s)));
        let states = states.expect("a player held a state that the server never had");
        if report.crashes == 0 {
            assert!(last.ending().is_none() || states.last() == Some(last), "the endings differ");
        }
        the_story_adds_up(record, last);
        assert!(record.left || record.error.is_some() || last.ending().is_some());
        if severity == Faults::Mild {
            no_fault_cost_anything(record, states, faults, report.restarts);
        }
    }
}

fn the_store_has_what_was_told(report: &Report) {
    let told = report.history.values().filter_map(|states| states.last().map(Match::score));
    let told = told.fold(Score::default(), Score::saturating_add);
    let sum = |count: fn(&Standing) -> u64| report.leaderboard.iter().map(count).sum::<u64>();
    let (wins, draws) = (sum(|row| row.wins), sum(|row| row.draws) / 2);
    assert_eq!(wins, sum(|row| row.losses));
    let untold =
        (wins + draws).checked_sub(told.rounds()).expect("a result is missing from the store");
    assert!(untold <= report.crashes as u64 && draws >= told.draws.into(), "the store disagrees");
}

fn every_round_counts_once(states: &[Match]) {
    let mut results = BTreeMap::new();
    for state in states {
        if let Some(result) = state.result() {
            let first = *results.entry(state.round()).or_insert((result, state.board()));
            assert_eq!(first, (result, state.board()), "a round has two results");
        }
        assert_eq!(state.score(), tally(results.values().map(|&(result, _)| result)));
    }
}

/// Each move and each result was told once, in order, and together they give what is shown.
fn the_story_adds_up(record: &Record, last: &Match) {
    let (mut board, mut results) = (Board::EMPTY, vec![]);
    for notice in &record.notices {
        match *notice {
            Notice::RoundStarted(..) => board = Board::EMPTY,
            Notice::Played(_, square, _) => board = board.play(square).expect("a move told twice"),
            Notice::RoundEnded(result, _) => results.push(result),
            _ => {}
        }
    }
    assert_eq!((board, tally(results)), (last.board(), last.score()));
}

fn no_fault_cost_anything(record: &Record, states: &[Match], faults: usize, restarts: usize) {
    let reconnections = record.notices.iter().filter(|&&notice| notice == Notice::Reconnecting);
    assert!(reconnections.count() <= faults + restarts, "a sound connection was dropped");
    // A match that is over is not stored, so a restart can keep its end from a player who is away.
    let missed_the_end =
        restarts > 0 && matches!(record.error, Some(Error::Rejected(Rejection::SeatGone)));
    assert!(record.error.is_none() || missed_the_end, "a mild fault ended in {:?}", record.error);
    let ending = states.last().and_then(Match::ending);
    assert!(ending.is_some() || !missed_the_end, "a restart lost a live match");
    assert!(record.left || ending != record.seat.map(Ending::Left), "a player lost their seat");
}

fn tally(results: impl IntoIterator<Item = RoundResult>) -> Score {
    let mut score = Score::default();
    for result in results {
        match result.winner() {
            Some(seat) => score.wins[seat] += 1,
            None => score.draws += 1,
        }
    }
    score
}

/// How often each kind of thing happened, to show that the runs reach the hard cases.
#[derive(Debug, Default)]
pub(super) struct Coverage(BTreeMap<&'static str, u64>);

impl Coverage {
    const KINDS: usize = 9;

    pub(super) fn add(&mut self, record: &Record) {
        let kinds = record.notices.iter().filter_map(|notice| match notice {
            Notice::RoundEnded(RoundResult::WonByForfeit(_), Some(Ending::Left(_))) => {
                Some("forfeits by leaving")
            }
            Notice::RoundEnded(RoundResult::WonByForfeit(_), _) => Some("forfeits on time"),
            Notice::RoundEnded(..) => Some("rounds on the board"),
            Notice::Reconnected => Some("reconnections"),
            Notice::AnswerLost => Some("lost answers"),
            Notice::RoundVoided => Some("rounds lost to a crash"),
            Notice::Back(_) => Some("opponents back"),
            Notice::NoAnswer => Some("silences at a rematch"),
            _ => None,
        });
        for kind in kinds.chain(record.error.as_ref().map(|_| "failures")) {
            *self.0.entry(kind).or_default() += 1;
        }
    }

    pub(super) fn assert_complete(&self) {
        assert_eq!(self.0.len(), Self::KINDS, "{self:?}");
    }
}
