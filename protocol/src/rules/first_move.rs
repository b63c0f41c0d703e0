use std::{fmt, str::FromStr};

use serde::{Deserialize, Serialize};

/// Who is X, and so opens, after round 1.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum FirstMove {
    /// The marks swap every round.
    Alternate,
    /// Player 1 opens every round.
    Fixed,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error("the first move is alternate or fixed")]
pub struct NoSuchRule;

impl FirstMove {
    /// The rules as text, in order.
    pub const NAMES: [&str; 2] = ["alternate", "fixed"];
}

impl fmt::Display for FirstMove {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(Self::NAMES[*self as usize])
    }
}

impl FromStr for FirstMove {
    type Err = NoSuchRule;

    fn from_str(text: &str) -> Result<Self, NoSuchRule> {
        [Self::Alternate, Self::Fixed]
            .into_iter()
            .find(|rule| rule.to_string() == text)
            .ok_or(NoSuchRule)
    }
}
