use std::{fmt, str::FromStr};

use serde::{Deserialize, Serialize};
use unicode_normalization::UnicodeNormalization;
use unicode_segmentation::UnicodeSegmentation;
use unicode_width::UnicodeWidthStr;

use super::fold::appearance;

const BLANK_BRAILLE: char = '\u{2800}';

/// A player's name: 1 to 20 characters as people count them, trimmed and in normal form C.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(try_from = "String")]
pub struct Name(String);

/// Why a piece of text cannot be used.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{what} {problem}")]
pub struct TextError {
    what: &'static str,
    problem: Problem,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
enum Problem {
    #[error("needs at least one visible character")]
    Blank,
    #[error("can have at most {0} characters")]
    TooLong(usize),
    #[error("can take at most {0} bytes")]
    TooLarge(usize),
    #[error("cannot hold control or direction-changing characters")]
    Control,
}

impl Name {
    const MAX_CHARACTERS: usize = 20;
    /// One character can be any number of bytes. This holds twenty emoji of a family of four.
    const MAX_BYTES: usize = 512;

    /// The name as text.
    pub fn as_str(&self) -> &str {
        &self.0
    }

    /// The name to put on a screen. The wire has always allowed a few that show as nothing.
    pub fn shown(&self) -> &str {
        let is_blank =
            !self.0.is_ascii() && appearance(&self.0).split(' ').all(|word| word.width() == 0);
        if is_blank { "(blank)" } else { &self.0 }
    }

    /// Whether the two are [`shown`](Self::shown) the same, but for spacing and invisible characters.
    pub fn looks_like(&self, other: &Self) -> bool {
        appearance(self.shown()) == appearance(other.shown())
    }
}

/// Trims, normalises and checks one line of text.
pub(super) fn clean(
    what: &'static str,
    text: &str,
    characters: usize,
    bytes: usize,
) -> Result<String, TextError> {
    let cleaned: String = text.trim().nfc().collect();
    let problem = if text.chars().any(steers) {
        Problem::Control
    } else if cleaned
        .split(|c: char| c.is_whitespace() || c == BLANK_BRAILLE)
        .all(|word| word.width() == 0)
    {
        Problem::Blank
    } else if cleaned.graphemes(true).count() > characters {
        Problem::TooLong(characters)
    } else if cleaned.len() > bytes {
        Problem::TooLarge(bytes)
    } else {
        return Ok(cleaned);
    };
    Err(TextError { what, problem })
}

/// Whether `c` could steer a terminal or reorder the text around it: the control characters, the
/// line and paragraph separators, and the bidirectional controls.
pub fn steers(c: char) -> bool {
    c.is_control()
        || matches!(c, '\u{61C}' | '\u{200E}' | '\u{200F}' | '\u{2028}'..='\u{202E}')
        || matches!(c, '\u{2066}'..='\u{206F}')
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
