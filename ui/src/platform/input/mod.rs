//! From the terminal's bytes to what the player did: `events` for the full screen, and `lines`
//! for plain mode. Both take the bytes in any pieces, and hold a bounded amount.

mod events;
mod lines;
mod parser;

use std::time::Duration;

pub(crate) use events::Events;
pub(crate) use lines::{Lines, encoding_warning};
pub use parser::{Event, Parser};

/// For this long after a change that the player did not ask for, their input may still be meant for
/// what was there before.
pub(crate) const REACTION_TIME: Duration = Duration::from_secs(1);

/// For a player whose letters come in another script. Guessing from a key's place would be wrong as
/// often as not: the key marked Y types the first letter of the Russian for no.
pub(crate) const LATIN_LAYOUT: &str = "Switch to a Latin keyboard layout.";

/// The ASCII form of a full-width character such as `５`, which East Asian input methods send.
pub(crate) fn half_width(c: char) -> char {
    match c {
        '！'..='～' => {
            char::from_u32(u32::from(c) - u32::from('！') + u32::from('!')).unwrap_or(c)
        }
        '\u{3000}' => ' ',
        _ => c,
    }
}
