//! What clients are told of a match, what its players can say, and the rows of a leaderboard.

use std::{fmt, time::Duration};

use serde::{Deserialize, Serialize};

use crate::{
    fingerprint::Fingerprint,
    rules::{BySeat, Match, Score, Seat},
    text::Name,
};

/// The most rows of the leaderboard that a server sends, besides the asker's own.
pub const MAX_STANDINGS: u32 = 10_000;

/// A server's time limits.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Terms {
    /// How long a move, or the answer to a rematch, may take. 0 turns the clock off.
    pub turn_seconds: u32,
    /// How long a player may be without a connection, in all, during one round.
    pub grace_seconds: u32,
}

impl Terms {
    /// The time for a turn. It is zero if there is no clock.
    pub fn turn(self) -> Duration {
        Duration::from_secs(self.turn_seconds.into())
    }

    pub fn grace(self) -> Duration {
        Duration::from_secs(self.grace_seconds.into())
    }
}

/// What stays the same throughout a match.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct MatchInfo {
    /// The match's number on its server.
    pub id: u64,
    pub names: BySeat<Name>,
    /// This client's seat. A watcher has none.
    pub seat: Option<Seat>,
    pub terms: Terms,
    /// The rounds that these two players had before this match, if they had any.
    pub rivalry: Option<Score>,
}

/// Everything about a match that changes. Each change sends all of it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct View {
    pub game: Match,
    /// The time left for the open question, if there is a clock.
    pub clock_ms: Option<u32>,
    /// The grace that each player has left in this round.
    pub grace_ms: BySeat<u32>,
    /// Who is without a connection, and so is using up their grace.
    pub away: BySeat<bool>,
    /// Whether the latest result may not have been saved.
    pub unsaved: bool,
    /// Whether a move that ends the round is waiting for a player who has not been back since
    /// the server restarted or stalled.
    pub held: bool,
}

impl View {
    /// The clock stops while the match waits for someone who is away.
    pub fn clock_runs(&self) -> bool {
        let holds_up = |seat| self.game.awaits(seat) && self.away[seat];
        self.clock_ms.is_some() && !self.held && !Seat::ALL.into_iter().any(holds_up)
    }
}

/// A match with no clock and no one away.
impl From<Match> for View {
    fn from(game: Match) -> Self {
        Self {
            game,
            clock_ms: None,
            grace_ms: BySeat::default(),
            away: BySeat::default(),
            unsaved: false,
            held: false,
        }
    }
}

/// One row of the leaderboard.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Standing {
    /// The place, from 1: by wins, then by fewest losses, then by name.
    pub rank: u64,
    /// An id that the server has made for the player. In the asker's own row, it is their key.
    pub id: Fingerprint,
    /// The name of their latest match.
    pub name: Name,
    pub wins: u64,
    pub draws: u64,
    pub losses: u64,
}

/// One of the only things that players can say to each other. It displays as its sentence.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Phrase {
    Hello,
    NiceMove,
    Oops,
    Thanks,
    GoodGame,
}

/// Why a phrase did not reach the opponent.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Unheard {
    /// The player has said too much, and this went to no one.
    TooOften,
    /// The opponent has no connection.
    Away,
}

impl Phrase {
    pub const ALL: [Self; 5] =
        [Self::Hello, Self::NiceMove, Self::Oops, Self::Thanks, Self::GoodGame];
}

impl fmt::Display for Phrase {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Hello => "Hello.",
            Self::NiceMove => "Nice move.",
            Self::Oops => "Oops.",
            Self::Thanks => "Thanks.",
            Self::GoodGame => "Good game.",
        })
    }
}
