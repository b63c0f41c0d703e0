//! The bytes between client and server: a [`preamble`], then [messages](ClientMessage) in
//! [frames](Codec), carried by a [`Connection`].

mod codec;
mod connection;
mod error;
mod message;
pub mod preamble;

pub use codec::{Codec, MAX_FRAME};
pub use connection::{Connection, ToClient, ToServer, Transport};
pub use error::WireError;
pub use message::{ClientMessage, MatchInfo, Rejection, ServerMessage, View};
