//! The computer's levels, which flags, the menu and the record all name.

use clap::ValueEnum;

/// How well the computer plays.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, ValueEnum)]
pub enum Level {
    /// Plays at random
    Easy,
    /// Takes a win, or else blocks yours
    #[default]
    Medium,
    /// Also sees most forks coming, but can be beaten
    Hard,
    /// Never loses
    Perfect,
}

impl Level {
    /// As `--level` takes it.
    pub const fn name(self) -> &'static str {
        match self {
            Self::Easy => "easy",
            Self::Medium => "medium",
            Self::Hard => "hard",
            Self::Perfect => "perfect",
        }
    }
}
