//! What the client remembers between runs, in text files that people may edit.

mod choices;
mod record;
mod servers;
mod settings;
mod shared_file;
mod text_file;

use std::{env, time::Instant};

use tictactoe_protocol::{
    files::{DataDir, FileError},
    text::{Address, Name},
    tls::Fingerprint,
};
use tictactoe_ui::{
    Account, ChangedKey, Choices, Error, Memory, Opponent, RecordEntry, Settings, Sighting,
};

use servers::TrustedKey;
use shared_file::{Change, SharedFile};

pub(crate) struct Profile {
    dir: DataDir,
    settings: SharedFile<Settings>,
    choices: SharedFile<Choices>,
    record: SharedFile<Sighting>,
    servers: SharedFile<TrustedKey>,
}

impl Profile {
    pub(crate) fn new(dir: DataDir) -> Self {
        Self {
            settings: SharedFile::new(dir.clone()),
            choices: SharedFile::new(dir.clone()),
            record: SharedFile::new(dir.clone()),
            servers: SharedFile::new(dir.clone()),
            dir,
        }
    }

    /// Waits briefly for the changes that are not on disk yet. Returns the failures that nobody
    /// has been told of.
    pub(crate) fn finish(&self) -> Vec<FileError> {
        let now = Instant::now();
        let outcomes = [
            self.record.finish(now),
            self.servers.finish(now),
            self.settings.finish(now),
            self.choices.finish(now),
        ];
        outcomes.into_iter().filter_map(Result::err).collect()
    }
}

impl Memory for Profile {
    fn settings(&self) -> Result<Settings, FileError> {
        settings::parse(&self.settings.read()?)
    }

    fn remember(&self, new: Settings) -> Result<(), FileError> {
        if new == Settings::default() {
            return Ok(());
        }
        self.settings.change_if_needed(new)
    }

    fn login_name(&self) -> Option<Name> {
        let from_environment = ["USER", "USERNAME"].into_iter().flat_map(env::var);
        let mut candidates = from_environment.chain(account_name());
        candidates.find_map(|login| login.parse().ok())
    }

    fn choices(&self) -> Result<Choices, FileError> {
        let mut choices = Choices::default();
        let _ = choices::parse(&self.choices.read()?, &mut choices);
        Ok(choices)
    }

    fn choices_warning(&self) -> Option<String> {
        let warning = self.choices.read().and_then(|file| choices::warning(&file));
        warning.unwrap_or_else(|error| Some(error.to_string()))
    }

    fn choose(&self, new: Choices) -> Result<(), FileError> {
        if new == Choices::default() {
            return Ok(());
        }
        self.choices.change_if_needed(new)
    }

    fn record(&self) -> Result<Vec<RecordEntry>, FileError> {
        record::entries(&self.record.read()?)
    }

    fn account(&self, opponent: Opponent) -> Result<Account, FileError> {
        let (file, waiting) = self.record.read_apart()?;
        record::account(&file, opponent, &waiting)
    }

    fn count(&self, sighting: Sighting) -> Result<(), FileError> {
        self.record.change(sighting)
    }

    /// The first key at an address is taken on trust.
    fn check_key(&self, address: &Address, key: Fingerprint) -> Result<(), Error> {
        let known = servers::keys_at(&self.servers.read()?, address)?;
        if known.is_empty() || known.contains(&key) {
            return Ok(());
        }
        let file = self.dir.path(TrustedKey::FILE.name)?;
        Err(Error::ChangedKey(Box::new(ChangedKey { address: address.clone(), key, file })))
    }

    fn trust(&self, address: &Address, key: Fingerprint) -> Result<(), FileError> {
        self.servers.change_if_needed(TrustedKey { address: address.clone(), key })
    }
}

/// `whoami` would do here too, but on macOS it links only with Apple's own frameworks.
#[cfg(unix)]
fn account_name() -> Option<String> {
    use nix::unistd::{Uid, User};

    Some(User::from_uid(Uid::effective()).ok()??.name)
}

#[cfg(windows)]
fn account_name() -> Option<String> {
    whoami::username().ok()
}
