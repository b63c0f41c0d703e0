//! The only things that players can say to each other.

use std::fmt;

use serde::{Deserialize, Serialize};

/// A fixed phrase. It displays as its sentence.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[allow(missing_docs, reason = "each is named for its words")]
pub enum Phrase {
    Hello,
    NiceMove,
    Oops,
    Thanks,
    GoodGame,
}

/// Why a phrase did not reach the opponent.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Unheard {
    /// The player has said too much, and this went to no one.
    TooOften,
    /// The opponent has no connection.
    Away,
}

impl Phrase {
    /// Every phrase, in order.
    pub const ALL: [Self; 5] =
        [Self::Hello, Self::NiceMove, Self::Oops, Self::Thanks, Self::GoodGame];
}

impl fmt::Display for Phrase {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Hello => "Hello.",
            Self::NiceMove => "Nice move.",
            Self::Oops => "Oops.",
            Self::Thanks => "Thanks.",
            Self::GoodGame => "Good game.",
        })
    }
}
