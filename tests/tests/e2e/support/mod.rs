//! What the tests are written in.

mod person;
mod program;
mod raw;
mod server;

pub(crate) use person::{Person, X_WINS, play};
pub(crate) use program::Program;
pub(crate) use raw::{Mock, Raw};
pub(crate) use server::Server;
