//! Text that people type, checked once so that it is safe to print, log and store.
//! No error here repeats the text that caused it.

mod address;
mod fold;
mod name;
mod room;

pub use address::{Address, AddressError};
pub use name::{Name, TextError, steers};
pub use room::{RoomCode, RoomKey};
