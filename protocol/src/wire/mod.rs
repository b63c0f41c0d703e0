//! The bytes inside TLS: a [`preamble`], then an [`Opening`] and further messages in
//! [frames](Codec), carried by a [`Connection`].

mod announcement;
mod client;
mod codec;
mod connection;
mod error;
mod limits;
mod lobby;
mod phrase;
pub mod preamble;
mod server;
mod token;
mod view;

pub use announcement::Announcement;
pub use client::{ClientMessage, FromClient, Opening};
pub use codec::Codec;
pub use connection::{Connection, ToClient, ToServer, Transport};
pub use error::WireError;
pub use limits::{
    HANDSHAKE_TIME, MAX_FRAME, MAX_STANDINGS, PING_INTERVAL, PROBE_TIME, SILENCE_LIMIT,
};
pub use lobby::{LiveMatch, MAX_LISTED, OpenSeat, OwnSeat, Status, Wish};
pub use phrase::{Phrase, Unheard};
pub use server::{Rejection, ServerMessage};
pub use token::Token;
pub use view::{MatchInfo, Standing, Terms, View};
