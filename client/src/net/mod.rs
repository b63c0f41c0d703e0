//! Reaching a server, and running one for a friend.

mod dial;
mod greeting;
mod host;
mod invitation;
mod link;

pub(crate) use host::Host;
pub(crate) use invitation::Invitation;
pub(crate) use link::link;
