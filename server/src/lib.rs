//! The tictactoe server. A connection is a value that moves through three stages:
//!
//! - `door` accepts it and runs the handshake, under a time limit;
//! - `lobby` pairs players in order of arrival;
//! - `table` is one task per match, which owns the board and both connections.
//!
//! ```no_run
//! # async fn serve() -> Result<(), tictactoe_server::StartError> {
//! use tictactoe_server::{Config, Server};
//!
//! let server = Server::bind(Config::default()).await?;
//! server.run(std::future::pending()).await;
//! # Ok(()) }
//! ```

mod config;
mod door;
mod error;
mod lobby;
mod peer;
mod server;
mod table;

pub use config::Config;
pub use error::StartError;
pub use server::Server;
