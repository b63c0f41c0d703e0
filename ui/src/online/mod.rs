//! Servers, as a player meets them.
//!
//! The `dialer` opens connections and `heartbeat` keeps them alive. Over a connection, `link`
//! carries a match, `entry` a tournament, `lobby` the live list, and `leaderboard` the scores.
//! `nearby` and `invitation` are how friends find each other.

mod backoff;
mod dialer;
mod entry;
mod heartbeat;
mod invitation;
mod leaderboard;
mod link;
mod listing;
mod lobby;
mod nearby;

pub(crate) use dialer::Dialer;
pub(crate) use entry::{Entry, EntryNews, Table, is_called_off, time_left};
pub(crate) use invitation::read_pasted;
pub use invitation::{Commands, Invitation};
pub(crate) use leaderboard::{Leaderboard, fetch_scores};
pub(crate) use link::Link;
pub(crate) use listing::{Listing, Row, RowKey};
pub(crate) use lobby::{LobbyEvent, LobbyLink};
pub(crate) use nearby::Search;
