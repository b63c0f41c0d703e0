//! A player's all-time score against each opponent, wherever they have met.

mod account;
#[cfg(test)]
mod tests;

use std::{collections::HashMap, fmt::Display, ops::Range};

use serde_json::{Value, json};
use tictactoe_protocol::rules::{BySeat, Score};

use crate::text::{Column, listed_name, table};

pub(crate) use account::includes;
pub use account::{Account, CountedMatch, MatchReport, Opponent, RecordEntry, Tally};

/// The entries summed by opponent, the latest first.
#[derive(Clone, Debug)]
pub(crate) struct Record(Vec<RecordEntry>);

impl Record {
    pub(crate) const EMPTY: &str =
        "Nothing yet. Rounds against other people and the computer will be counted here.";

    /// Sums `entries`, which have the latest last.
    pub(crate) fn new(entries: Vec<RecordEntry>) -> Self {
        let mut sums: Vec<RecordEntry> = Vec::new();
        let mut places = HashMap::new();
        for entry in entries.into_iter().rev() {
            let place = *places.entry(entry.opponent).or_insert(sums.len());
            match sums.get_mut(place) {
                Some(sum) => sum.score = sum.score.saturating_add(entry.score),
                None => sums.push(entry),
            }
        }
        Self(sums)
    }

    pub(crate) const fn len(&self) -> usize {
        self.0.len()
    }

    pub(crate) fn page(&self, rows: Range<usize>) -> Self {
        Self(self.0[rows].to_vec())
    }

    /// The heading, then a line for each opponent. Names are cut if the lines would exceed `width`.
    pub(crate) fn table(&self, width: usize) -> Vec<String> {
        let columns = [
            ("Opponent", Column::Name),
            (" Wins", Column::Number),
            ("Draws", Column::Number),
            ("Losses", Column::Number),
        ];
        let cells = self.rows().map(|(opponent, counts)| {
            let [wins, draws, losses] = counts.map(|count| count.to_string());
            [opponent, wins, draws, losses]
        });
        table(columns, cells, " ", width)
    }

    pub(crate) fn sentences(&self) -> Vec<String> {
        self.rows().map(|(name, counts)| format!("Against {name}: {}.", in_words(counts))).collect()
    }

    pub(crate) fn json(&self) -> Value {
        let mut rows = Vec::new();
        for (opponent, [wins, draws, losses]) in self.rows() {
            rows.push(
                json!({ "opponent": opponent, "wins": wins, "draws": draws, "losses": losses }),
            );
        }
        rows.into()
    }

    /// Each opponent as they are listed, with the wins, draws and losses against them.
    fn rows(&self) -> impl Iterator<Item = (String, [u32; 3])> {
        self.0.iter().cloned().map(|RecordEntry { opponent, name, score }| {
            let opponent = match opponent {
                Opponent::Player(id) => listed_name(&name.unwrap_or_default(), id),
                Opponent::Guests => "Guests".into(),
                Opponent::Computer(level) => format!("Computer ({})", level.name()),
            };
            let Score { wins: BySeat([wins, losses]), draws } = score;
            (opponent, [wins, draws, losses])
        })
    }
}

/// `won 3, drawn 1, lost 2`
pub(crate) fn in_words([wins, draws, losses]: [impl Display; 3]) -> String {
    format!("won {wins}, drawn {draws}, lost {losses}")
}
