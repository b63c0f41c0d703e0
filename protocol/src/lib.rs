//! What both ends of a tictactoe connection agree on. Nothing here opens a socket or reads a clock.
//!
//! - [`rules`]: a round's [`Board`](rules::Board), and the [`Match`](rules::Match) that keeps score.
//! - [`text`]: what people type, checked once: names, codes and addresses.
//! - [`tls`]: keys, and the handshake that proves them.
//! - [`wire`]: the preamble, the messages and their frames.
//! - [`config`]: how a server runs.
//! - [`tournament`]: what a tournament tells its entrants and its organiser.
//! - [`files`]: the data folder that both programs share.
//!
//! ```
//! use tictactoe_protocol::rules::{FirstMove, Match, Seat, Square};
//!
//! let mut game = Match::new(FirstMove::Alternate);
//! for number in [1, 4, 2, 5, 3] {
//!     let seat = game.to_move().ok_or("the round is over")?;
//!     game.play(seat, Square::try_from(number)?)?;
//! }
//! assert_eq!(game.score().leader(), Some(Seat::One));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

pub mod config;
pub mod files;
mod fingerprint;
mod player_id;
pub mod rules;
pub mod text;
pub mod tls;
pub mod tournament;
pub mod wire;

pub use player_id::PlayerId;
