//! A player's id as an operator types it.

use std::{fmt, ops::RangeInclusive, str::FromStr};

use tictactoe_protocol::tls::Fingerprint;

/// A player's id, or at least as much of its start as the leaderboard shows.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct PlayerId(String);

/// Text that is no [`PlayerId`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error("an id is 8 to 64 hexadecimal digits, as `tictactoe scores` shows it")]
pub struct PlayerIdError;

impl PlayerId {
    /// The keys that start with it.
    pub(crate) fn keys(&self) -> RangeInclusive<Fingerprint> {
        let padded = |text: String| text.parse().unwrap_or(Fingerprint([0; 32]));
        padded(format!("{:0<64}", self.0))..=padded(format!("{:f<64}", self.0))
    }
}

impl FromStr for PlayerId {
    type Err = PlayerIdError;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let is_valid =
            (8..=64).contains(&text.len()) && text.bytes().all(|b| b.is_ascii_hexdigit());
        if is_valid { Ok(Self(text.to_ascii_lowercase())) } else { Err(PlayerIdError) }
    }
}

impl fmt::Display for PlayerId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}
