//! What a program hands the ui: a terminal, a network and a memory. `input` and `output` sit between
//! the terminal's bytes and the front ends.

mod host;
mod input;
mod look;
mod memory;
mod network;
mod output;
mod terminal;

use std::sync::Arc;

pub use host::{Host, Reach, RelayState};
pub use input::{Event, Parser};
pub(crate) use input::{Events, LineReader, REACTION_TIME, encoding_warning, half_width};
pub use look::{Look, LookFlags, System, Theme};
pub use memory::{Choices, Memory, Settings};
pub use network::{KeyCheck, NearbyGame, Network, Secured, Venue};
pub(crate) use output::Output;
pub use terminal::{FrontEnd, Signal, Terminal, Window};

/// What a program hands the ui, besides a terminal.
#[derive(Clone)]
pub struct Services {
    pub network: Arc<dyn Network>,
    pub memory: Arc<dyn Memory>,
}
