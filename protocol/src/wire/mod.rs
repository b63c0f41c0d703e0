//! The bytes inside TLS: a [`preamble`], then an [`Opening`] and further messages in
//! [frames](Codec), carried by a [`Connection`].

mod announcement;
mod client;
mod codec;
mod connection;
mod error;
mod lobby;
pub mod preamble;
mod server;
mod view;

pub use announcement::Announcement;
pub use client::{ClientMessage, FromClient, Opening, Token, Wish};
pub use codec::{Codec, MAX_FRAME};
pub use connection::{
    Connection, HANDSHAKE_TIME, PING_INTERVAL, PROBE_TIME, SILENCE_LIMIT, ToClient, ToServer,
    Transport,
};
pub use error::WireError;
pub use lobby::{LiveMatch, MAX_LISTED, OpenSeat, OwnSeat, Status};
pub use server::{Rejection, ServerMessage};
pub use view::{MAX_STANDINGS, MatchInfo, Phrase, Standing, Terms, Unheard, View};
