//! A tournament, as its entrants and its organiser have it.
//!
//! The `entry` and the `organiser` decide what is asked and told. `plain` and `screen` show that, with
//! the parts of the two front ends.

mod entry;
mod organiser;
pub(crate) mod plain {
    pub(crate) mod entrant;
    pub(crate) mod organiser;
}
pub(crate) mod screen {
    pub(crate) mod entrant;
    mod podium;
    pub(crate) mod projector;
    mod standings;
}

use tictactoe_protocol::tournament::{Placing, Stage};
use tokio::time::Instant;

use crate::text::{minutes, whole_seconds};
pub(crate) use entry::{Entry, EntryNews, EntryNotice, EntryQuestion, EntryState, Situation};
pub(crate) use organiser::{Organiser, OrganiserNews};

pub(crate) const STARTED: &str = "Tournament started.";

/// The fixed lines that close a tournament.
pub(crate) fn closing_lines(standings: &[Placing]) -> Vec<String> {
    let rows = standings.iter().map(Placing::to_string);
    ["Tournament over.".into()].into_iter().chain(rows).collect()
}

/// `6:42 left`, or else how far the tournament has come.
pub(crate) fn time_left(stage: Stage<Instant>, now: Instant) -> String {
    match stage {
        Stage::Gathering => "not started".into(),
        Stage::Running(end) => format!("{} left", minutes(whole_seconds(end - now))),
        Stage::Finishing => "last matches".into(),
        Stage::Over => "over".into(),
    }
}
