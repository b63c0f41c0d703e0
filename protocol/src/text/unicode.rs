//! What names and room codes share: which text is allowed, and which texts a reader takes for the same.

use unicode_normalization::UnicodeNormalization;
use unicode_segmentation::UnicodeSegmentation;
use unicode_width::UnicodeWidthStr;

const BLANK_BRAILLE: char = '\u{2800}';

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

/// Without invisible characters, in normal form KC, with straight quotes and single spaces.
pub(super) fn appearance(text: &str) -> String {
    // Quotes come first, because NFKC takes an acute accent apart.
    let visible = text.chars().filter(|&c| !is_invisible(c));
    let plain: String = visible.map(straighten).nfkc().collect();
    Vec::from_iter(plain.split(is_blank).filter(|word| !word.is_empty())).join(" ")
}

/// The [`appearance`] without letter case. Texts that fold alike are the same to a person.
pub(super) fn fold(text: &str) -> String {
    // `𝐎` has a lower case only once it is a plain letter, and a change of case can undo a normal form.
    appearance(&lower_case(&appearance(text)))
}

/// Goes by way of upper case, so that `ß` meets `SS`, `ς` meets `σ`, and `ı` meets `I`.
pub(super) fn lower_case(text: &str) -> String {
    text.to_lowercase().to_uppercase().to_lowercase()
}

/// Phones and word processors put these in place of the quotes that were typed.
const fn straighten(c: char) -> char {
    match c {
        '‘' | '’' | '‚' | '‛' | 'ʼ' | '´' => '\'',
        '“' | '”' | '„' | '‟' => '"',
        _ => c,
    }
}

/// White space, the blank Braille pattern, and the null notehead.
fn is_blank(c: char) -> bool {
    c.is_whitespace() || matches!(c, BLANK_BRAILLE | '\u{1D159}')
}

/// Unicode's Default_Ignorable_Code_Point, with the ranges that are reserved for it. The format
/// characters for annotations and for hieroglyphs are added, since they take no column either.
const fn is_invisible(c: char) -> bool {
    matches!(c as u32, 0xAD | 0x34F | 0x61C | 0x115F..=0x1160 | 0x17B4..=0x17B5 | 0x180B..=0x180F)
        || matches!(c as u32, 0x200B..=0x200F | 0x202A..=0x202E | 0x2060..=0x206F | 0x3164)
        || matches!(c as u32, 0xFE00..=0xFE0F | 0xFEFF | 0xFFA0 | 0xFFF0..=0xFFFB | 0x13430..=0x1343F)
        || matches!(c as u32, 0x1BCA0..=0x1BCA3 | 0x1D173..=0x1D17A | 0xE0000..=0xE0FFF)
}
