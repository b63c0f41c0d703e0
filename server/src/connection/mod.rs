//! A client's connection, from the end of its handshake until it closes.

pub(crate) mod arrival;
pub(crate) mod capacity;
pub(crate) mod greeting;
pub(crate) mod peer;
pub(crate) mod refusals;
