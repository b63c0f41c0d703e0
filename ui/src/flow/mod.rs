//! Commands, questions, and what follows what.

pub mod command;
mod field;
mod flags;
mod launcher;
mod plan;
mod setup;

pub(crate) use field::Field;
pub(crate) use launcher::Launcher;
pub(crate) use plan::Kind;
pub use plan::{HostOptions, Plan};
pub(crate) use setup::{Setup, remember_screen_reader};
