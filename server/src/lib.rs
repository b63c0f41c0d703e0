//! The tictactoe server. A connection is a value that moves through three stages:
//!
//! - `door` accepts it and runs the handshake, within the `limits`;
//! - `lobby` pairs players in order of arrival, and finds seats and matches to watch;
//! - `table` is one task per match, which owns the board and the connections.
//!
//! Beside them, the `store` keeps scores and live matches on disk.
//!
//! ```no_run
//! # async fn serve() -> Result<(), tictactoe_server::Error> {
//! use tictactoe_server::{Config, Server};
//!
//! let server = Server::bind(Config::default()).await?;
//! server.run(std::future::pending()).await?;
//! # Ok(()) }
//! ```

mod accept;
mod arrival;
mod config;
mod error;
mod limits;
mod lobby;
mod match_task;
mod peer;
mod server;
mod shared;
#[cfg(feature = "simulation")]
#[doc(hidden)]
pub mod simulation;
mod store;

pub use config::{Config, Scope};
pub use error::Error;
pub use server::Server;
pub use store::{PlayerId, PlayerIdError, forget};
