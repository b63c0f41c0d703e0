//! The code of a private match.

use std::{
    fmt,
    hash::{Hash, Hasher},
    str::FromStr,
};

use serde::{Deserialize, Serialize};

use super::unicode::{TextError, clean, fold, lower_case};

/// What two players agree on to meet each other and no one else.
///
/// Two codes are equal if a person would call them the same: letter case, invisible characters,
/// variant forms of a letter, the style of quotes and the number of spaces make no difference.
/// A code is a secret, so `Debug` hides it and there is no `Display`.
#[derive(Clone, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub struct RoomCode {
    /// What is shown, sent and stored.
    typed: Box<str>,
    /// What is compared.
    folded: Box<str>,
}

impl RoomCode {
    const MAX_CHARACTERS: usize = 64;
    const MAX_BYTES: usize = 256;

    /// The code as it was typed, but trimmed and in normal form C.
    pub fn as_str(&self) -> &str {
        &self.typed
    }
}

impl FromStr for RoomCode {
    type Err = TextError;

    fn from_str(text: &str) -> Result<Self, TextError> {
        let check = |text: &str| clean("a room code", text, Self::MAX_CHARACTERS, Self::MAX_BYTES);
        let typed = check(text.trim())?;
        // `ß` is the same code as `ss`, so it counts as much against the limits.
        check(&lower_case(&typed))?;
        Ok(Self { folded: fold(&typed).into(), typed: typed.into() })
    }
}

impl TryFrom<String> for RoomCode {
    type Error = TextError;

    fn try_from(text: String) -> Result<Self, TextError> {
        text.parse()
    }
}

impl From<RoomCode> for String {
    fn from(code: RoomCode) -> Self {
        code.typed.into()
    }
}

impl PartialEq for RoomCode {
    fn eq(&self, other: &Self) -> bool {
        self.folded == other.folded
    }
}

impl Eq for RoomCode {}

impl Hash for RoomCode {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.folded.hash(state);
    }
}

impl fmt::Debug for RoomCode {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("RoomCode(..)")
    }
}
