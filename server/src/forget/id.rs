//! A player's id as an operator types it.

use std::{fmt, ops::RangeInclusive, str::FromStr};

use tictactoe_protocol::tls::Fingerprint;

/// The fewest digits that the leaderboard or the log shows.
const MIN_DIGITS: usize = 8;

/// A player's id, or the start of it, from the leaderboard or the log.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct IdPrefix {
    digits: String,
    range: RangeInclusive<Fingerprint>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error("an id is 8 to 64 hexadecimal digits, as `tictactoe scores` shows it")]
pub struct IdPrefixError;

impl IdPrefix {
    /// The whole ids that start with these digits.
    pub(crate) fn range(&self) -> RangeInclusive<Fingerprint> {
        self.range.clone()
    }
}

impl FromStr for IdPrefix {
    type Err = IdPrefixError;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        if text.len() < MIN_DIGITS {
            return Err(IdPrefixError);
        }
        let first = format!("{text:0<64}").parse().map_err(|_| IdPrefixError)?;
        let last = format!("{text:f<64}").parse().map_err(|_| IdPrefixError)?;
        Ok(Self { digits: text.to_ascii_lowercase(), range: first..=last })
    }
}

impl fmt::Display for IdPrefix {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.digits)
    }
}
