//! The menu's entries, and their words.

use tictactoe_protocol::{config::Config, files::FileError};

use super::activity::{Activity, Join, Matchup, Pick};
use crate::platform::{Choices, Memory};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum MenuEntry {
    Host,
    /// Leads to all that a server has, by way of its lobby.
    Join,
    Computer,
    Local,
    Tournament,
    Record,
    /// Turns screen reader mode on or off.
    ScreenReader,
}

impl MenuEntry {
    pub(crate) const ALL: [Self; 7] = [
        Self::Host,
        Self::Join,
        Self::Computer,
        Self::Local,
        Self::Tournament,
        Self::Record,
        Self::ScreenReader,
    ];

    pub(super) fn activity(self) -> Option<Activity> {
        Some(match self {
            Self::Host => {
                Activity::Play(Matchup::Host { name: None, config: Config::for_host(None).into() })
            }
            Self::Join => Join { pick: Pick::InLobby, ..Join::default() }.into(),
            Self::Computer => Activity::Play(Matchup::computer(None)),
            Self::Local => Activity::Play(Matchup::local()),
            Self::Tournament => {
                Activity::Organise { name: None, config: Config::for_tournament().into() }
            }
            Self::Record => Activity::Record { json: false },
            Self::ScreenReader => return None,
        })
    }

    pub(crate) const fn title(self) -> &'static str {
        self.words().0
    }

    /// The title, and a summary.
    pub(crate) const fn words(self) -> (&'static str, &'static str) {
        match self {
            Self::Host => ("Host a match", "invite a friend, near or far"),
            Self::Join => ("Join a match", "on a friend's machine or a server"),
            Self::Computer => ("Play the computer", "at four levels, up to perfect"),
            Self::Local => ("One keyboard", "two people take turns here"),
            Self::Tournament => ("Run a tournament", "for a class, an office or a family"),
            Self::Record => ("Your record", "your score against each opponent"),
            Self::ScreenReader => ("Screen reader", "turn words-only mode on or off"),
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

/// The question before screen reader mode is switched, which lasts and changes every screen.
pub(crate) fn screen_reader_question(is_on: bool) -> String {
    let state = if is_on { "off" } else { "on" };
    format!(
        "Screen reader mode uses words alone, with no drawn board. Turn it {state} from now on? (y/n)"
    )
}

pub(crate) fn remember_screen_reader(memory: &dyn Memory, is_on: bool) -> Result<(), FileError> {
    memory.choose(Choices { screen_reader: Some(is_on), ..Choices::default() })
}
