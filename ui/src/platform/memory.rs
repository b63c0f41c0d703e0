//! What the ui remembers between runs. Where that is kept is up to the program.

use tictactoe_protocol::{
    files::FileError,
    rules::{BySeat, FirstMove},
    text::{Address, Name, RelayAddress},
    tls::Fingerprint,
};

use crate::{
    error::Error,
    record::{Account, MatchReport, Opponent, RecordEntry},
    solver::Level,
};

/// A player's settings and record, and the server keys that the player trusts. A program that keeps
/// only a name can leave the other methods as they are.
pub trait Memory: Send + Sync {
    fn settings(&self) -> Result<Settings, FileError>;

    /// Stores what `new` has, and keeps the rest.
    fn remember(&self, new: Settings) -> Result<(), FileError>;

    /// The name to offer someone who has not chosen a name, if there is one.
    fn login_name(&self) -> Option<Name>;

    /// What was chosen last in the menu.
    fn choices(&self) -> Result<Choices, FileError> {
        Ok(Choices::default())
    }

    /// What [`choices`](Self::choices) has had to pass over, if anything.
    fn choices_warning(&self) -> Option<String> {
        None
    }

    /// Stores what `new` has, and keeps the rest.
    fn choose(&self, _new: Choices) -> Result<(), FileError> {
        Ok(())
    }

    /// The record, with the entry that changed last at the end.
    fn record(&self) -> Result<Vec<RecordEntry>, FileError> {
        Ok(Vec::new())
    }

    fn account(&self, _opponent: Opponent) -> Result<Account, FileError> {
        Ok(Account::default())
    }

    /// Has the opponent's account [count](Account::count) a report, and stores the account.
    fn count(&self, _report: MatchReport) -> Result<(), FileError> {
        Ok(())
    }

    /// Fails with [`Error::ChangedKey`] if keys are trusted at `address` and `key` is not among them.
    /// A program that knows its one server already has nothing to check.
    fn check_key(&self, _address: &Address, _key: Fingerprint) -> Result<(), Error> {
        Ok(())
    }

    /// Adds `key` to those that are trusted at `address`.
    fn trust(&self, _address: &Address, _key: Fingerprint) -> Result<(), FileError> {
        Ok(())
    }
}

/// The answers that the menu offers again.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Settings {
    pub name: Option<Name>,
    /// The server that was reached last.
    pub address: Option<Address>,
}

/// The menu's other answers. Losing them costs nothing, so they are kept apart from the settings.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Choices {
    /// The title of the entry that was opened last.
    pub entry: Option<String>,
    /// The names at one keyboard.
    pub players: BySeat<Option<Name>>,
    pub level: Option<Level>,
    pub first_move: Option<FirstMove>,
    /// The relay through which the player hosts, or `Some(None)` to forget it.
    pub relay: Option<Option<RelayAddress>>,
    /// Whether a terminal gets plain mode in words alone.
    pub screen_reader: Option<bool>,
}
