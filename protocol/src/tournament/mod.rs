//! What a tournament tells its entrants over the wire, and its organiser inside one process.

mod standings;

use std::{fmt, path::PathBuf, time::Duration};

use serde::{Deserialize, Serialize};
use tokio::{
    sync::{mpsc, watch},
    time::Instant,
};

use crate::{
    rules::{BySeat, Match},
    text::Name,
};
pub use standings::parse_standings;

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
    pub pairing: Pairing,
    pub points: u32,
    /// Their place, from 1. Equal points share a place.
    pub rank: u32,
    pub entrants: u32,
}

/// Whether an entrant has a match.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum Pairing {
    #[default]
    Free,
    /// They get none until they say [`Ready`](crate::wire::ClientMessage::Ready).
    Paused,
    /// They are in the match with this id.
    Paired(u64),
}

/// One row of a tournament's standings. As text it is the fixed line `1. Flor: 7 points`.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Placing {
    /// The place, from 1. Equal points share a place.
    pub rank: u32,
    pub name: Name,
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

/// The organiser's hold on a tournament. It is a pair of channels inside one process, so nothing on
/// the network can give an order.
#[derive(Clone)]
pub struct Controls {
    pub orders: mpsc::Sender<Order>,
    /// From the tournament. The last overview stays once the server has stopped.
    pub overview: watch::Receiver<Overview>,
}

/// Tells an entrant from the others. Ids count up in order of entry.
pub type EntrantId = u32;

/// What only the organiser can do.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Order {
    /// Starts the clock, if two entrants are here.
    Start,
    /// Starts no more matches.
    End,
    /// Ends the tournament now. Open rounds do not count.
    CallOff,
    /// Takes an entrant off the list, and closes entry.
    Remove(EntrantId),
    /// Undoes a removal. If the entrant is away, the next comer of that name may take their place.
    Restore(EntrantId),
    /// Opens or closes entry to newcomers.
    Admit(bool),
    /// After the end, gathers the next tournament from those who are still here.
    Again,
}

/// All of a tournament at one moment.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Overview {
    pub stage: Stage<Instant>,
    /// Whether newcomers are turned away.
    pub is_closed: bool,
    /// Everyone, by points and then in order of entry.
    pub entrants: Vec<Listed>,
    /// Those who have been removed, and can be restored.
    pub removed: Vec<Listed>,
    /// The matches in progress, the leaders' first.
    pub boards: Vec<(BySeat<Name>, Match)>,
    pub file: Option<PathBuf>,
    /// Why the standings are not in that file, if they are not.
    pub unsaved: Option<String>,
}

/// An entrant in an [`Overview`].
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Listed {
    pub id: EntrantId,
    pub placing: Placing,
    pub pairing: Pairing,
    pub is_away: bool,
    /// Whether the next comer of that name may take their place.
    pub is_unclaimed: bool,
    /// How often they have come back after a drop.
    pub returns: u32,
}

impl Overview {
    pub fn placings(&self) -> Vec<Placing> {
        self.entrants.iter().map(|entrant| entrant.placing.clone()).collect()
    }
}
