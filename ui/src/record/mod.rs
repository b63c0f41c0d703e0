//! A player's all-time score against each opponent, wherever they have met.

mod account;
#[cfg(test)]
mod tests;

use std::{collections::HashMap, fmt::Display};

use serde::Serialize;
use tictactoe_protocol::rules::Seat;

use crate::text::{Column, listed_name, table};

pub(crate) use account::includes;
pub use account::{Account, CountedMatch, MatchReport, Opponent, RecordEntry, Tally};

/// The entries summed by opponent, the latest first.
#[derive(Clone, Debug)]
pub(crate) struct Record(Vec<RecordRow>);

#[derive(Clone, Debug, Serialize)]
struct RecordRow {
    opponent: String,
    wins: u32,
    draws: u32,
    losses: u32,
}

impl From<RecordEntry> for RecordRow {
    fn from(RecordEntry { opponent, name, score }: RecordEntry) -> Self {
        let opponent = match opponent {
            Opponent::Player(id) => listed_name(&name.unwrap_or_default(), id),
            Opponent::Guests => "Guests".into(),
            Opponent::Computer(level) => format!("Computer ({})", level.name()),
        };
        Self {
            opponent,
            wins: score.wins[Seat::One],
            draws: score.draws,
            losses: score.wins[Seat::Two],
        }
    }
}

impl Record {
    pub(crate) const EMPTY: &str =
        "Nothing yet. Rounds against other people and the computer will be counted here.";

    /// The `entries` have the latest last.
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
        Self(sums.into_iter().map(RecordRow::from).collect())
    }

    pub(crate) const fn len(&self) -> usize {
        self.0.len()
    }

    /// The heading, then a line for each opponent. Names are cut if the lines would exceed `width`.
    pub(crate) fn table(&self, width: usize) -> Vec<String> {
        let columns = [
            ("Opponent", Column::Name),
            (" Wins", Column::Number),
            ("Draws", Column::Number),
            ("Losses", Column::Number),
        ];
        let cells = |RecordRow { opponent, wins, draws, losses }: &RecordRow| {
            [opponent.clone(), wins.to_string(), draws.to_string(), losses.to_string()]
        };
        table(columns, self.0.iter().map(cells), " ", width)
    }

    pub(crate) fn sentences(&self) -> Vec<String> {
        let line = |RecordRow { opponent, wins, draws, losses }: &RecordRow| {
            format!("Against {opponent}: {}.", in_words([*wins, *draws, *losses]))
        };
        self.0.iter().map(line).collect()
    }

    pub(crate) fn json(&self) -> serde_json::Result<String> {
        serde_json::to_string(&self.0)
    }
}

/// `won 3, drawn 1, lost 2`
pub(crate) fn in_words([wins, draws, losses]: [impl Display; 3]) -> String {
    format!("won {wins}, drawn {draws}, lost {losses}")
}
