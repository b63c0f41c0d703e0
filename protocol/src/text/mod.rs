//! Text that people type, checked once so that it is safe to print, log and store.
//! No error here repeats the text that caused it.

mod address;
mod name;
mod room;
mod unicode;

pub use address::{Address, AddressError};
pub use name::Name;
pub use room::RoomCode;
pub use unicode::{TextError, steers};
