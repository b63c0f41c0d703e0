//! The tictactoe server. A connection is a value that moves through four stages:
//!
//! - `listen` takes it and runs the handshake, within the `limits`;
//! - `connection` reads what the client wants, and decides whether it is let in;
//! - `lobby` pairs players in order of arrival, and finds seats and matches to watch;
//! - `match_task` is one task per match, which owns the board and the connections.
//!
//! A `tournament` can take the lobby's place. Beside these stages, the `store` keeps scores and
//! live matches on disk, and `ssh` runs the ui for players who have only that.
//!
//! ```no_run
//! # async fn serve() -> Result<(), tictactoe_server::Error> {
//! use tictactoe_server::{Config, Server};
//!
//! let server = Server::bind(Config::default()).await?;
//! server.run(std::future::pending()).await?;
//! # Ok(()) }
//! ```

mod connection;
mod context;
mod error;
mod forget;
mod key;
mod limits;
mod listen;
mod lobby;
mod match_task;
mod metrics;
mod player;
mod results;
mod server;
#[cfg(feature = "simulation")]
#[doc(hidden)]
pub mod simulation;
mod ssh;
mod store;
mod tournament;
mod turns;

pub use connection::is_on_link;
pub use error::Error;
pub use forget::{ForgetError, IdPrefix, IdPrefixError, forget};
pub use key::{identity, key_warning};
pub use listen::addresses::own_addresses;
pub use listen::nearby::{NEARBY_THREAD, nearby_is_on};
pub use metrics::describe_metrics;
pub use server::Server;
pub use ssh::SSH_THREAD;
pub use store::{BackupError, backup, stored_leaderboard, upgrade_store};
pub use tictactoe_protocol::config::Config;
