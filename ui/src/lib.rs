//! All that a tictactoe player sees and types. It touches nothing of its process, so any number
//! can [`run()`] at once: a shell hands each one a [`Terminal`], a [`Network`] and a [`Memory`].
//!
//! This API is internal to tictactoe, and may change in any release.
//!
//! Each folder uses only those above it in this list:
//!
//! - `platform` is what a program hands in, and the way from bytes to keys and back.
//! - `play` is a match as a player knows it, the same against every opponent.
//! - `online` reaches servers: their matches, lobbies and scores.
//! - `flow` holds the commands and questions, and decides what follows what.
//! - `plain` and `screen` are the two front ends, which show the flow's steps.

mod error;
mod flow;
mod online;
mod plain;
mod platform;
mod play;
mod run;
mod screen;
#[cfg(test)]
mod testing;
mod text;

pub use error::{ChangedKey, ConnectError, Error};
pub use flow::{HostOptions, Plan, command};
pub use online::{Commands, Invitation, NearbyGame};
pub use platform::{
    Choices, Event, FrontEnd, Host, KeyCheck, Memory, Network, Parser, Secured, Services, Settings,
    Signal, Terminal, Window, is_utf8_locale,
};
pub use play::{Account, CountedMatch, Entry, Level, Opponent, Sighting, Tally};
pub use run::run;
pub use screen::LEAVE;
