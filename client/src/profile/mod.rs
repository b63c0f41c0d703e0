//! What the client remembers between runs, in text files that people may edit.

mod choices;
mod record;
mod servers;
mod settings;
mod text_file;

use std::env;

use tictactoe_protocol::{
    files::{DataDir, FileError},
    text::{Address, Name},
    tls::Fingerprint,
};
use tictactoe_ui::{Choices, Entry, Error, Memory, Settings};

pub(crate) struct Profile {
    dir: DataDir,
}

impl Profile {
    pub(crate) const fn new(dir: DataDir) -> Self {
        Self { dir }
    }
}

impl Memory for Profile {
    fn settings(&self) -> Result<Settings, FileError> {
        settings::read(&self.dir)
    }

    fn remember(&self, new: Settings) -> Result<(), FileError> {
        settings::update(&self.dir, &new)
    }

    fn login_name(&self) -> Name {
        let from_environment = ["USER", "USERNAME"].into_iter().flat_map(env::var);
        let mut candidates = from_environment.chain(account_name());
        candidates.find_map(|login| login.parse().ok()).unwrap_or_default()
    }

    fn choices(&self) -> Result<Choices, FileError> {
        choices::read(&self.dir)
    }

    fn choose(&self, new: Choices) -> Result<(), FileError> {
        choices::update(&self.dir, &new)
    }

    fn record(&self) -> Result<Vec<Entry>, FileError> {
        record::read(&self.dir)
    }

    fn update_record(&self, entry: Entry) -> Result<(), FileError> {
        record::update(&self.dir, &entry)
    }

    fn check_key(&self, address: &Address, key: Fingerprint) -> Result<(), Error> {
        servers::check(&self.dir, address, key)
    }

    fn trust(&self, address: &Address, key: Fingerprint) -> Result<(), FileError> {
        servers::add(&self.dir, address, key)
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
