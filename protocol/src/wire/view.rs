//! What a server tells about a match.

use serde::{Deserialize, Serialize};

use crate::{
    rules::{BySeat, Match, Seat},
    text::Name,
};

/// A server's time limits.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Terms {
    /// How long a move, or the answer to a rematch, may take. 0 turns the clock off.
    pub turn_seconds: u32,
    /// How long a player may be without a connection, in all, during one round.
    pub grace_seconds: u32,
}

/// What stays the same throughout a match.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct MatchInfo {
    /// The match's number on its server.
    pub id: u64,
    /// The players.
    pub names: BySeat<Name>,
    /// This client's seat. A watcher has none.
    pub seat: Option<Seat>,
    /// The time limits.
    pub terms: Terms,
}

/// Everything about a match that changes. Each change sends all of it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct View {
    /// Round, board, score and phase.
    pub game: Match,
    /// The time left for the open question, if there is a clock.
    pub clock_ms: Option<u32>,
    /// The grace left to each player who is without a connection.
    pub away_ms: BySeat<Option<u32>>,
}

impl View {
    /// The clock stops while the match waits for someone who is away.
    pub fn clock_runs(&self) -> bool {
        let holds_up = |seat| self.game.awaits(seat) && self.away_ms[seat].is_some();
        self.clock_ms.is_some() && !Seat::ALL.into_iter().any(holds_up)
    }
}

/// A match with no clock and no one away.
impl From<Match> for View {
    fn from(game: Match) -> Self {
        Self { game, clock_ms: None, away_ms: BySeat::default() }
    }
}
