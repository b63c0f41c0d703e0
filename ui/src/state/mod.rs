//! What a player knows of a match. It is the same for every opponent and both front ends, and it
//! does no I/O: it is told what happened and when, and answers with what to say and send.

mod changes;
mod clocks;
mod history;
mod leaderboard;
mod listing;
mod notice;
mod players;
mod question;
mod session;
#[cfg(test)]
mod tests;

pub(crate) use clocks::{Clocks, Countdown};
pub(crate) use leaderboard::Leaderboard;
pub(crate) use listing::{Listing, Row};
pub(crate) use notice::{Notice, final_lines};
pub(crate) use players::{Mode, Players, SECOND, distinct};
pub(crate) use question::{Answer, Question};
pub(crate) use session::{Event, Session};
