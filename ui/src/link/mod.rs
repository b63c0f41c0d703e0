//! The link to a server. The `dialer` opens connections, `heartbeat` keeps them alive, and `game`,
//! `lobby` and `scores` each carry one thing over them.

mod backoff;
mod dialer;
mod game;
mod heartbeat;
mod lobby;
mod scores;

pub(crate) use dialer::Dialer;
pub(crate) use game::Link;
pub(crate) use lobby::{LobbyEvent, LobbyLink};
pub(crate) use scores::fetch_scores;
