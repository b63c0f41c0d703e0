//! The link to a server: the `dialer` opens connections, and the rest carry one thing each.

mod dialer;
mod game;
mod scores;

pub(crate) use dialer::Dialer;
pub(crate) use game::Link;
pub(crate) use scores::fetch_scores;
