//! What the ui remembers between runs. Where that is kept is up to the shell.

use tictactoe_protocol::{
    files::FileError,
    text::{Address, Name},
    tls::Fingerprint,
};

use crate::error::Error;

/// A player's settings, and the server keys that they trust.
pub trait Memory: Send + Sync {
    /// What was remembered last.
    fn settings(&self) -> Result<Settings, FileError>;

    /// Stores what `new` has, and keeps the rest.
    fn remember(&self, new: Settings) -> Result<(), FileError>;

    /// The name to offer someone who has not chosen one.
    fn login_name(&self) -> Name;

    /// Fails with [`Error::ChangedKey`] if keys are trusted at `address` and `key` is not among them.
    /// A shell that knows its one server already has nothing to check.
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
    /// The player's own name.
    pub name: Option<Name>,
    /// The server that was reached last.
    pub address: Option<Address>,
}
