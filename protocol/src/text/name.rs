//! A player's name.

use std::{fmt, str::FromStr};

use serde::{Deserialize, Serialize};
use unicode_security::skeleton;
use unicode_width::UnicodeWidthStr;

use super::unicode::{TextError, appearance, clean, fold};

/// A player's name: 1 to 20 characters as people count them, trimmed and in normal form C.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(try_from = "String")]
pub struct Name(String);

impl Name {
    const MAX_CHARACTERS: usize = 20;
    /// One character can be any number of bytes. This holds twenty emoji of a family of four.
    const MAX_BYTES: usize = 512;

    pub fn as_str(&self) -> &str {
        &self.0
    }

    /// The name to put on a screen. A few valid names show as nothing, and get a stand-in.
    pub fn shown(&self) -> &str {
        let is_blank =
            !self.0.is_ascii() && appearance(&self.0).split(' ').all(|word| word.width() == 0);
        if is_blank { "(blank)" } else { &self.0 }
    }

    /// The name without the differences that room codes ignore, such as letter case.
    pub fn folded(&self) -> String {
        fold(&self.0)
    }

    /// Whether people would take the two for one name, as they would `Ana` with a Cyrillic `А`.
    pub fn is_confusable(&self, other: &Self) -> bool {
        // Some letters look alike only as capitals, and some only in lower case.
        let skeletons = |name: &Self| {
            let as_shown = String::from_iter(skeleton(&appearance(name.shown())));
            [as_shown.to_lowercase(), skeleton(&name.folded()).collect()]
        };
        skeletons(self).iter().zip(&skeletons(other)).any(|(own, other)| own == other)
    }

    /// Whether the two are [`shown`](Self::shown) the same, but for spacing and invisible characters.
    pub fn looks_like(&self, other: &Self) -> bool {
        appearance(self.shown()) == appearance(other.shown())
    }
}

impl FromStr for Name {
    type Err = TextError;

    fn from_str(text: &str) -> Result<Self, TextError> {
        clean("a name", text, Self::MAX_CHARACTERS, Self::MAX_BYTES).map(Self)
    }
}

impl TryFrom<String> for Name {
    type Error = TextError;

    fn try_from(text: String) -> Result<Self, TextError> {
        text.parse()
    }
}

impl Default for Name {
    fn default() -> Self {
        Self("Player".into())
    }
}

impl fmt::Display for Name {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}
