//! What the tests are written in.

mod person;
mod program;
mod proxy;
mod raw;
mod relay;
mod server;
pub(crate) mod ssh;
mod tls;

pub(crate) use person::{Person, X_WINS, play};
pub(crate) use program::Program;
pub(crate) use proxy::Proxy;
pub(crate) use raw::{ClosedPort, Mock, Raw};
pub(crate) use relay::{Conduct, Relay};
pub(crate) use server::Server;
pub(crate) use tls::Key;
