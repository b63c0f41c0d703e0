//! The bytes inside TLS: a [`preamble`], then [messages](ClientMessage) in
//! [frames](Codec), carried by a [`Connection`].

mod codec;
mod connection;
mod error;
mod message;
pub mod preamble;
mod token;
mod view;

use std::time::Duration;

pub use codec::{Codec, MAX_FRAME};
pub use connection::{Connection, ToClient, ToServer, Transport};
pub use error::WireError;
pub use message::{ClientMessage, Rejection, ServerMessage};
pub use token::Token;
pub use view::{MatchInfo, Standing, Terms, View};

/// The most rows of the leaderboard that a server sends, besides the asker's own.
pub const MAX_STANDINGS: u32 = 10_000;

/// How long a client has from connecting to its opening message.
pub const HANDSHAKE_TIME: Duration = Duration::from_secs(10);
/// How often a client pings.
pub const PING_INTERVAL: Duration = Duration::from_secs(4);
/// How long either end hears nothing before it takes the connection for dead.
pub const SILENCE_LIMIT: Duration = Duration::from_secs(9);
