use std::fmt;

use serde::{Deserialize, Serialize};

/// One of the nine squares, numbered 1 to 9 from left to right, top row first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(try_from = "u8")]
pub struct Square(u8);

#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error("squares are numbered 1 to 9")]
pub struct NoSuchSquare;

impl Square {
    pub const ALL: [Self; 9] =
        [Self(1), Self(2), Self(3), Self(4), Self(5), Self(6), Self(7), Self(8), Self(9)];

    /// The rows, the columns and the two diagonals.
    pub const LINES: [[Self; 3]; 8] = [
        [Self(1), Self(2), Self(3)],
        [Self(4), Self(5), Self(6)],
        [Self(7), Self(8), Self(9)],
        [Self(1), Self(4), Self(7)],
        [Self(2), Self(5), Self(8)],
        [Self(3), Self(6), Self(9)],
        [Self(1), Self(5), Self(9)],
        [Self(3), Self(5), Self(7)],
    ];

    /// The number that players see.
    pub const fn number(self) -> u8 {
        self.0
    }

    /// The place in [`Square::ALL`], 0 to 8.
    pub const fn index(self) -> usize {
        self.0 as usize - 1
    }
}

impl TryFrom<u8> for Square {
    type Error = NoSuchSquare;

    fn try_from(number: u8) -> Result<Self, NoSuchSquare> {
        if (1..=9).contains(&number) { Ok(Self(number)) } else { Err(NoSuchSquare) }
    }
}

impl fmt::Display for Square {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}
