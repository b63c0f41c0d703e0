use std::cmp::Ordering;

use serde::{Deserialize, Serialize};

use super::{BySeat, Seat};

/// The counted rounds between two players.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Score {
    pub wins: BySeat<u32>,
    pub draws: u32,
}

impl Score {
    pub fn rounds(self) -> u64 {
        u64::from(self.wins[Seat::One]) + u64::from(self.wins[Seat::Two]) + u64::from(self.draws)
    }

    /// The seat with more wins, if there is one.
    pub fn leader(self) -> Option<Seat> {
        match self.wins[Seat::One].cmp(&self.wins[Seat::Two]) {
            Ordering::Greater => Some(Seat::One),
            Ordering::Less => Some(Seat::Two),
            Ordering::Equal => None,
        }
    }

    #[must_use]
    pub fn saturating_add(self, other: Self) -> Self {
        self.combine(other, u32::saturating_add)
    }

    /// The rounds that `other` does not have.
    #[must_use]
    pub fn saturating_sub(self, other: Self) -> Self {
        self.combine(other, u32::saturating_sub)
    }

    fn combine(self, other: Self, counts: fn(u32, u32) -> u32) -> Self {
        let wins = BySeat::from_fn(|seat| counts(self.wins[seat], other.wins[seat]));
        Self { wins, draws: counts(self.draws, other.draws) }
    }

    /// The count that a round with this winner belongs to.
    pub(super) fn tally(&mut self, winner: Option<Seat>) -> &mut u32 {
        match winner {
            Some(seat) => &mut self.wins[seat],
            None => &mut self.draws,
        }
    }
}
