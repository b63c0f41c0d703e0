//! Text that people type, checked once so that it is safe to print, log and store.
//! No error here repeats the text that caused it.

mod address;
mod invite;
mod name;
mod relay;
mod room;
mod unicode;

pub use address::{Address, AddressError, OwnAddress, is_private};
pub use invite::{Destination, DestinationError, InviteCode, InviteCodeError};
pub use name::Name;
pub use relay::{RelayAddress, RelayAddressError};
pub use room::RoomCode;
pub use unicode::{TextError, steers};
