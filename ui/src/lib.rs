//! All that a tictactoe player sees and types. It touches nothing of its process, so any number
//! can [`run()`] at once: a shell hands each one a [`Terminal`], a [`Network`] and a [`Memory`].
//!
//! This API is internal to tictactoe, and may change in any release.
//!
//! - `setup` turns flags or answers into a [`Plan`].
//! - `state` is what the player knows of a match: a plain value, the same in every mode.
//! - `game` joins that state to an opponent: through `link`, at this keyboard, or the `solver`.
//! - `plain` and `screen` are the front ends, between `input` and `output`.

mod channels;
mod columns;
pub mod command;
mod error;
mod game;
mod input;
mod invitation;
mod link;
mod memory;
mod nearby;
mod network;
mod output;
mod plain;
mod record;
mod run;
mod screen;
mod search;
mod services;
mod setup;
mod solver;
mod state;
mod terminal;
#[cfg(test)]
mod testing;

pub use error::{ChangedKey, ConnectError, Error};
pub use input::{Event, Parser};
pub use invitation::{Commands, Invitation};
pub use memory::{Choices, Memory, Settings};
pub use nearby::NearbyGame;
pub use network::{Host, Network, Secured};
pub use record::{Entry, Opponent};
pub use run::run;
pub use screen::LEAVE;
pub use services::Services;
pub use setup::{HostOptions, Plan};
pub use solver::Level;
pub use terminal::{FrontEnd, Signal, Terminal, Window, is_utf8_locale};
