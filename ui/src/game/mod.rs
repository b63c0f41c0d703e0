//! A running match as a front end holds it, and the ways to start one.

mod handle;
mod launcher;
mod offline;
mod recorder;

pub(crate) use handle::Game;
pub(crate) use launcher::Launcher;
