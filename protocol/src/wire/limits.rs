//! The limits that both ends know.

use std::time::Duration;

/// The most bytes in one frame, not counting its two-byte length.
pub const MAX_FRAME: usize = 2048;
/// The most rows of the leaderboard that a server sends, besides the asker's own.
pub const MAX_STANDINGS: u32 = 10_000;

/// How long a client has from connecting to its opening message.
pub const HANDSHAKE_TIME: Duration = Duration::from_secs(10);
/// How long a client sends nothing, or hears nothing, before it pings.
pub const PING_INTERVAL: Duration = Duration::from_secs(4);
/// How long either end hears nothing before it takes the connection for dead.
pub const SILENCE_LIMIT: Duration = Duration::from_secs(9);
/// How long a client has to answer a [probe](super::ServerMessage::Probe).
pub const PROBE_TIME: Duration = Duration::from_secs(2);
