//! The menu's entries, and their words.

use tictactoe_protocol::files::FileError;

use super::draft::Activity;
use crate::platform::{Choices, Memory};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum MenuEntry {
    Open(Activity),
    /// Turns screen reader mode on or off.
    ScreenReader,
}

impl MenuEntry {
    /// In the order of the menu. `Join` leads to all that a server has, by way of its lobby.
    pub(crate) const ALL: [Self; 7] = [
        Self::Open(Activity::Host),
        Self::Open(Activity::Join),
        Self::Open(Activity::Computer),
        Self::Open(Activity::Local),
        Self::Open(Activity::Tournament),
        Self::Open(Activity::Record),
        Self::ScreenReader,
    ];

    pub(crate) const fn title(self) -> &'static str {
        self.words().0
    }

    pub(crate) const fn summary(self) -> &'static str {
        self.words().1
    }

    const fn words(self) -> (&'static str, &'static str) {
        let Self::Open(activity) = self else {
            return ("Screen reader", "turn words-only mode on or off");
        };
        match activity {
            Activity::Host => ("Host a match", "invite a friend, near or far"),
            Activity::Tournament => ("Run a tournament", "for a class, an office or a family"),
            Activity::Join => ("Join a match", "on a friend's machine or a server"),
            Activity::Local => ("One keyboard", "two people take turns here"),
            Activity::Computer => ("Play the computer", "at four levels, up to perfect"),
            Activity::Watch => ("Watch a match", "follow two others as they play"),
            Activity::Scores => ("Leaderboard", "a server's all-time scores"),
            Activity::Lobby => ("Lobby", "who waits and plays on a server"),
            Activity::Record => ("Your record", "your score against each opponent"),
        }
    }

    /// The entry that was chosen last, in any run.
    pub(crate) fn recall(memory: &dyn Memory) -> Option<Self> {
        let title = memory.choices().ok()?.entry?;
        Self::ALL.into_iter().find(|entry| title.eq_ignore_ascii_case(entry.title()))
    }

    pub(crate) fn remember(self, memory: &dyn Memory) {
        // Where the cursor starts next time is not worth a warning.
        let _ = memory.choose(Choices { entry: Some(self.title().into()), ..Choices::default() });
    }
}

/// The mode lasts, and changes every screen, so a stray key must not switch it.
pub(crate) fn screen_reader_question(is_on: bool) -> String {
    let state = if is_on { "off" } else { "on" };
    format!(
        "Screen reader mode uses words alone, with no drawn board. Turn it {state} from now on? (y/n)"
    )
}

pub(crate) fn remember_screen_reader(memory: &dyn Memory, is_on: bool) -> Result<(), FileError> {
    memory.choose(Choices { screen_reader: Some(is_on), ..Choices::default() })
}
