use std::{fmt, str::FromStr};

use serde::{Deserialize, Serialize};

use super::unicode::{TextError, caseless, clean};

/// What two players agree on to meet each other and no one else. It ignores letter case and
/// surrounding space. It is a secret, so `Debug` hides it and there is no `Display`.
#[derive(Clone, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(try_from = "String")]
pub struct RoomCode(String);

/// What a server compares, so that codes which a person would call the same meet. It is never sent
/// or stored.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct RoomKey(String);

impl RoomCode {
    const MAX_CHARACTERS: usize = 64;
    const MAX_BYTES: usize = 256;

    /// The code, in lower case.
    pub fn as_str(&self) -> &str {
        &self.0
    }

    /// The code without regard to invisible characters, variant forms of a letter, the style of
    /// quotes, or the number of spaces between words.
    pub fn key(&self) -> RoomKey {
        RoomKey(caseless(&self.0))
    }
}

impl FromStr for RoomCode {
    type Err = TextError;

    fn from_str(text: &str) -> Result<Self, TextError> {
        // By way of upper case, so that `ß` meets `SS` and `ς` meets `σ`.
        let folded = text.trim().to_lowercase().to_uppercase().to_lowercase();
        clean("a room code", &folded, Self::MAX_CHARACTERS, Self::MAX_BYTES).map(Self)
    }
}

impl TryFrom<String> for RoomCode {
    type Error = TextError;

    fn try_from(text: String) -> Result<Self, TextError> {
        text.parse()
    }
}

impl fmt::Debug for RoomCode {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("RoomCode(..)")
    }
}

impl fmt::Debug for RoomKey {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("RoomKey(..)")
    }
}
