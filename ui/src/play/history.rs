//! How the latest rounds of a match went.

use tictactoe_protocol::rules::{Score, Seat};

/// More than any window shows.
const KEPT: usize = 64;

#[derive(Debug, Default)]
pub(crate) struct History {
    score: Score,
    winners: Vec<Option<Seat>>,
}

impl History {
    /// If the score has jumped, the order of the rounds is unknown, and the history starts again.
    pub(super) fn see(&mut self, score: Score) {
        if score.rounds() == self.score.rounds() + 1 {
            self.winners.push(score.saturating_sub(self.score).leader());
            self.winners.drain(..self.winners.len().saturating_sub(KEPT));
        } else if score != self.score {
            self.winners.clear();
        }
        self.score = score;
    }

    /// The winners of the last `count` rounds, oldest first. A draw has none.
    pub(crate) fn last(&self, count: usize) -> &[Option<Seat>] {
        &self.winners[self.winners.len().saturating_sub(count)..]
    }
}
