//! Forms of a text in which only the differences that a reader would notice are left.

use caseless::Caseless;
use unicode_normalization::UnicodeNormalization;

/// Without invisible characters, in normal form KC, with straight quotes and single spaces.
pub(super) fn appearance(text: &str) -> String {
    // Quotes come first, because NFKC takes an acute accent apart.
    let visible = text.chars().filter(|&c| !is_invisible(c));
    let plain: String = visible.map(straighten).nfkc().collect();
    Vec::from_iter(plain.split(is_blank).filter(|word| !word.is_empty())).join(" ")
}

/// The [`appearance`] with its case folded, as Unicode's NFKC_Casefold does.
pub(super) fn caseless(text: &str) -> String {
    appearance(text).nfd().default_case_fold().nfkc().collect()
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
    c.is_whitespace() || matches!(c, '\u{2800}' | '\u{1D159}')
}

/// Unicode's Default_Ignorable_Code_Point. It includes the ranges reserved for future ones. The
/// format characters for annotations and for hieroglyphs are added, since they take no column.
const fn is_invisible(c: char) -> bool {
    matches!(c as u32, 0xAD | 0x34F | 0x61C | 0x115F..=0x1160 | 0x17B4..=0x17B5 | 0x180B..=0x180F)
        || matches!(c as u32, 0x200B..=0x200F | 0x202A..=0x202E | 0x2060..=0x206F | 0x3164)
        || matches!(c as u32, 0xFE00..=0xFE0F | 0xFEFF | 0xFFA0 | 0xFFF0..=0xFFFB | 0x13430..=0x1343F)
        || matches!(c as u32, 0x1BCA0..=0x1BCA3 | 0x1D173..=0x1D17A | 0xE0000..=0xE0FFF)
}
