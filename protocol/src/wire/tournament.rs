//! What a tournament tells its entrants.

use std::{fmt, time::Duration};

use serde::{Deserialize, Serialize};

use crate::text::Name;

/// The most entrants that a tournament takes.
pub const MAX_ENTRANTS: usize = 200;
/// How long an entrant's client tries to get back to the tournament. The points wait for longer.
pub const RETURN_TIME: Duration = Duration::from_secs(60);

/// How far a tournament has come. `T` says when its clock runs out.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum Stage<T> {
    /// The organiser has not started the clock.
    #[default]
    Gathering,
    /// Entrants are being paired.
    Running(T),
    /// No match starts, and those in progress still count.
    Finishing,
    /// The standings are final.
    Over,
}

impl<T> Stage<T> {
    /// The same stage, with its time in another form.
    pub fn map<U>(self, convert: impl FnOnce(T) -> U) -> Stage<U> {
        match self {
            Self::Gathering => Stage::Gathering,
            Self::Running(time) => Stage::Running(convert(time)),
            Self::Finishing => Stage::Finishing,
            Self::Over => Stage::Over,
        }
    }
}

/// An entrant's part in a tournament.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Part {
    /// What they are doing.
    pub pairing: Pairing,
    /// Their points so far.
    pub points: u32,
    /// Their place, from 1. Equal points share a place.
    pub rank: u32,
    /// How many entrants there are.
    pub entrants: u32,
}

/// Whether an entrant has a match.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum Pairing {
    /// They wait for one.
    #[default]
    Free,
    /// They get none until they say [`Ready`](super::ClientMessage::Ready).
    Paused,
    /// They are to [`Sit`](super::Opening::Sit) at the match with this id.
    Paired(u64),
}

/// One row of a tournament's standings. As text it is the fixed line `1. Flor: 7 points`.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Placing {
    /// The place, from 1. Equal points share a place.
    pub rank: u32,
    /// The entrant.
    pub name: Name,
    /// Their points.
    pub points: u32,
}

impl fmt::Display for Placing {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}. {}: {}", self.rank, self.name.shown(), in_points(self.points))
    }
}

/// `7 points`, or `1 point`.
pub fn in_points(count: u32) -> String {
    format!("{count} {}", if count == 1 { "point" } else { "points" })
}
