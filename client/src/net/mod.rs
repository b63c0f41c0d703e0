//! Reaching a server, and running one for a friend.

mod dialer;
mod host;
mod invitation;
mod link;
mod scores;
mod tcp;

pub(crate) use dialer::{Dialer, Trust};
pub(crate) use host::Host;
pub(crate) use invitation::Invitation;
pub(crate) use link::Link;
pub(crate) use scores::fetch_scores;
#[cfg(test)]
pub(crate) use tcp::Dial;
