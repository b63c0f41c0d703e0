//! A match as a player knows it.
//!
//! The `session` is the same for every opponent and both front ends, and does no I/O: it is told what
//! happened and when, and answers with the notices to show and the messages to send. A `game` joins a
//! session to the task that runs its match, which is a server's link or the `offline` referee.

mod changes;
mod clocks;
mod game;
mod notice;
mod offline;
mod players;
mod recorder;
mod session;
#[cfg(test)]
mod tests;

pub(crate) use clocks::{Clocks, Countdown};
pub(crate) use game::{Channels, Game};
pub(crate) use notice::{Notice, final_lines};
pub(crate) use players::{Mode, Players, distinct};
pub(crate) use recorder::Recorder;
pub(crate) use session::{Answer, MatchEvent, MatchLength, Question, Session};
