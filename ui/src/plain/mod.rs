//! The plain front end: whole lines, written as things happen, for screen readers, pipes and bots.

pub(crate) mod console;
pub(crate) mod figures;
pub(crate) mod inviter;
pub(crate) mod lobby;
pub(crate) mod menu;
mod numbered;
pub(crate) mod play;
pub(crate) mod reply;
pub(crate) mod scores;
pub(crate) mod setup;

pub(crate) use console::Console;
