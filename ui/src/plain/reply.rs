//! What a typed line means.

use tictactoe_protocol::{rules::Square, wire::Phrase};

use crate::platform::half_width;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Reply {
    Square(Square),
    OutOfRange,
    Yes,
    No,
    Quit,
    Help,
    Hint,
    Undo,
    Score,
    Board,
    Say(Phrase),
    Mute(bool),
    Empty,
    Other,
}

impl From<&str> for Reply {
    fn from(line: &str) -> Self {
        match normalised(line).as_str() {
            "" => Self::Empty,
            "y" | "yes" => Self::Yes,
            "n" | "no" => Self::No,
            "q" | "quit" => Self::Quit,
            "help" | "?" => Self::Help,
            "hint" => Self::Hint,
            "undo" => Self::Undo,
            "score" => Self::Score,
            "board" => Self::Board,
            "hi" => Self::Say(Phrase::Hello),
            "nice" => Self::Say(Phrase::NiceMove),
            "oops" => Self::Say(Phrase::Oops),
            "thanks" => Self::Say(Phrase::Thanks),
            "gg" => Self::Say(Phrase::GoodGame),
            "mute" => Self::Mute(true),
            "unmute" => Self::Mute(false),
            digits if digits.bytes().all(|byte| byte.is_ascii_digit()) => {
                let square = digits.parse::<u8>().ok().and_then(|number| number.try_into().ok());
                square.map_or(Self::OutOfRange, Self::Square)
            }
            _ => Self::Other,
        }
    }
}

/// A typed line in the form in which numbers and letters are compared.
pub(crate) fn normalised(line: &str) -> String {
    line.chars().map(|c| half_width(c).to_ascii_lowercase()).collect()
}
