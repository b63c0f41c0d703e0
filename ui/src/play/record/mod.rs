//! A player's all-time score against each opponent, wherever they have met.

mod recorder;

use std::fmt::Display;

use serde::Serialize;
use tictactoe_protocol::{
    rules::{Score, Seat},
    text::Name,
    tls::Fingerprint,
};
use unicode_width::UnicodeWidthStr;

use super::Level;
use crate::text::fitted;
pub(crate) use recorder::Recorder;

/// One line of the stored record.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Entry {
    /// Whom it is against.
    pub opponent: Opponent,
    /// Seat one is the record's owner.
    pub score: Score,
}

/// Whom a score is against.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Opponent {
    /// The score is the total that one server has for the two, so seeing it twice counts it once.
    Player {
        /// Who they are.
        key: Fingerprint,
        /// Where they were met.
        server: Fingerprint,
        /// What they were called there.
        name: Name,
    },
    /// Everyone who came by SSH without a key.
    Guests,
    /// The computer, at one level.
    Computer(Level),
}

/// The entries summed by opponent, the latest first.
#[derive(Clone, Debug)]
pub(crate) struct Record(Vec<Row>);

#[derive(Clone, Debug, Serialize)]
struct Row {
    opponent: String,
    wins: u32,
    draws: u32,
    losses: u32,
}

impl Opponent {
    fn is_same(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Player { key, .. }, Self::Player { key: other, .. }) => key == other,
            _ => self == other,
        }
    }

    fn name(&self) -> String {
        match self {
            Self::Player { name, .. } => name.shown().into(),
            Self::Guests => "Guests".into(),
            Self::Computer(level) => format!("Computer ({})", level.name()),
        }
    }
}

impl Record {
    pub(crate) const EMPTY: &str =
        "Nothing yet. Rounds against other people and the computer will be counted here.";

    /// The `entries` have the latest last.
    pub(crate) fn new(entries: Vec<Entry>) -> Self {
        let mut sums: Vec<Entry> = Vec::new();
        for entry in entries.into_iter().rev() {
            match sums.iter_mut().find(|sum| sum.opponent.is_same(&entry.opponent)) {
                Some(sum) => sum.score = sum.score.saturating_add(entry.score),
                None => sums.push(entry),
            }
        }
        let row = |Entry { opponent, score }| Row {
            opponent: Opponent::name(&opponent),
            wins: score.wins[Seat::One],
            draws: score.draws,
            losses: score.wins[Seat::Two],
        };
        Self(sums.into_iter().map(row).collect())
    }

    pub(crate) const fn len(&self) -> usize {
        self.0.len()
    }

    /// The heading, then a line for each opponent. Names are cut if the lines would exceed `width`.
    pub(crate) fn table(&self, width: usize) -> Vec<String> {
        const FIGURES: &str = "  Wins Draws Losses";

        let widest =
            self.0.iter().map(|row| row.opponent.width()).fold("Opponent".len(), usize::max);
        let column = widest.min(width.saturating_sub(FIGURES.len()));
        let line = |Row { opponent, wins, draws, losses }: &Row| {
            format!("{} {wins:>5} {draws:>5} {losses:>6}", fitted(opponent, column))
        };
        [fitted("Opponent", column) + FIGURES].into_iter().chain(self.0.iter().map(line)).collect()
    }

    pub(crate) fn sentences(&self) -> Vec<String> {
        let line = |Row { opponent, wins, draws, losses }: &Row| {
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
