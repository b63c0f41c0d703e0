//! Servers, as a player meets them.
//!
//! The `dialer` opens connections, and a `link` keeps one open. Over a link, `remote` carries a
//! match, and `lobby` the live list. `leaderboard` fetches the scores.
//! `hosting` is the player's own server, and `nearby` and `invitation` are how friends find each other.

mod dialer;
mod hosting;
mod invitation;
mod leaderboard;
mod link;
mod lobby;
mod nearby;
mod remote;

pub(crate) use dialer::Dialer;
pub(crate) use hosting::{HostNews, Hosting};
pub use invitation::{Invitation, JoinCommands};
pub(crate) use invitation::{Wording, read_pasted};
pub(crate) use leaderboard::{Leaderboard, fetch_scores};
pub(crate) use link::{Link, LinkEvent};
pub(crate) use lobby::{Listing, LobbyEvent, LobbyLink, Row, RowKey};
pub(crate) use nearby::Search;
pub(crate) use remote::{Handover, run_match};
