//! Reaching a server, and running one for a friend.

mod dial;
mod host;
mod invitation;
mod link;
mod route;
mod scores;

#[cfg(test)]
pub(crate) use dial::Dial;
pub(crate) use host::Host;
pub(crate) use invitation::Invitation;
pub(crate) use link::Link;
pub(crate) use route::{Route, Trust};
pub(crate) use scores::fetch_scores;
