//! A client's connection, from the end of its handshake until it closes.
//!
//! The `greeter` reads what the client wants, and passes it to the lobby as a `peer` if `admission`
//! lets it in. `capacity` and `eviction` bound how many connections there are, and `refusals`
//! counts those that are turned away.

mod admission;
mod capacity;
mod eviction;
mod greeter;
mod origin;
mod peer;
mod refusals;

pub(crate) use admission::Admission;
pub(crate) use capacity::{Capacity, Role, Size, Slot, SocketPermit};
pub(crate) use eviction::Evictee;
pub(crate) use greeter::{Arrival, Greeter, GreetingError, NOTICE_TO_STRANGERS, turn_away};
pub(crate) use origin::Origin;
pub use origin::is_on_link;
pub(crate) use peer::{Caller, Departure, Guest, Heard, Peer};
pub(crate) use refusals::Refusals;
