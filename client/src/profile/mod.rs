//! What the client remembers between runs, in text files that people may edit.

mod files;
mod record;
mod settings;
mod text_file;

use std::{env, io, sync::Arc};

use tictactoe_protocol::{
    files::{DataDir, FileError},
    text::{Address, Name},
    tls::Fingerprint,
};
use tictactoe_ui::{
    Account, ChangedKey, Choices, Error, MatchReport, Memory, Opponent, RecordEntry, Settings,
};

use files::ProfileFiles;
use record::RECORD;
use settings::{CHOICES, SETTINGS};
use text_file::{FileKind, TextFile};

/// The keys of the servers met so far. An address can have several, since friends take turns
/// hosting at one.
const SERVERS: FileKind = FileKind {
    name: "servers.txt",
    format: 1,
    check: |file| keys_at(file, &Address::default()).map(drop),
};

pub(crate) struct Profile {
    dir: DataDir,
    files: ProfileFiles,
}

impl Profile {
    pub(crate) fn new(dir: DataDir) -> io::Result<Self> {
        Ok(Self { files: ProfileFiles::start(dir.clone())?, dir })
    }

    /// Waits briefly for the changes that are not on disk yet, and returns why any are not saved.
    pub(crate) fn finish(&self) -> Vec<FileError> {
        self.files.finish()
    }
}

impl Memory for Profile {
    fn settings(&self) -> Result<Settings, FileError> {
        settings::settings(&self.files.read(SETTINGS)?)
    }

    fn remember(&self, new: Settings) -> Result<(), FileError> {
        if new == Settings::default() {
            return Ok(());
        }
        self.files
            .change_if_needed(SETTINGS, Arc::new(move |file| settings::store_settings(file, &new)))
    }

    fn login_name(&self) -> Option<Name> {
        let from_environment = ["USER", "USERNAME"].into_iter().flat_map(env::var);
        let mut candidates = from_environment.chain(account_name());
        candidates.find_map(|login| login.parse().ok())
    }

    fn choices(&self) -> Result<Choices, FileError> {
        Ok(settings::choices(&self.files.read(CHOICES)?).unwrap_or_default().0)
    }

    fn choices_warning(&self) -> Option<String> {
        let warning = self.files.read(CHOICES).and_then(|file| {
            let (path, mistakes) = (file.path.display(), settings::choices(&file)?.1.join("; "));
            Ok((!mistakes.is_empty())
                .then(|| format!("{path}, {mistakes}. The other lines still count")))
        });
        warning.unwrap_or_else(|error| Some(error.to_string()))
    }

    fn choose(&self, new: Choices) -> Result<(), FileError> {
        if new == Choices::default() {
            return Ok(());
        }
        self.files
            .change_if_needed(CHOICES, Arc::new(move |file| settings::store_choices(file, &new)))
    }

    fn record(&self) -> Result<Vec<RecordEntry>, FileError> {
        record::entries(&self.files.read(RECORD)?)
    }

    fn account(&self, opponent: Opponent) -> Result<Account, FileError> {
        record::account(&self.files.read(RECORD)?, opponent)
    }

    fn count(&self, report: MatchReport) -> Result<(), FileError> {
        self.files.change(RECORD, Arc::new(move |file| record::count(file, &report)))
    }

    /// The first key at an address is taken on trust.
    fn check_key(&self, address: &Address, key: Fingerprint) -> Result<(), Error> {
        let known = keys_at(&self.files.read(SERVERS)?, address)?;
        if known.is_empty() || known.contains(&key) {
            return Ok(());
        }
        let file = self.dir.path(SERVERS.name)?;
        Err(Error::ChangedKey(Box::new(ChangedKey { address: address.clone(), key, file })))
    }

    fn trust(&self, address: &Address, key: Fingerprint) -> Result<(), FileError> {
        let address = address.clone();
        let add = move |file: &mut TextFile| {
            if !keys_at(file, &address)?.contains(&key) {
                file.add(&address.to_string(), &key.to_string());
            }
            Ok(())
        };
        self.files.change_if_needed(SERVERS, Arc::new(add))
    }
}

fn keys_at(servers: &TextFile, wanted: &Address) -> Result<Vec<Fingerprint>, FileError> {
    let wanted = wanted.to_string();
    let mut keys = Vec::new();
    servers.each(|address, key| {
        let address: Address = address.parse()?;
        let key = key.parse()?;
        if address.to_string().eq_ignore_ascii_case(&wanted) {
            keys.push(key);
        }
        Ok(())
    })?;
    Ok(keys)
}

/// The user's login name. `whoami` would do here too, but on macOS it links only with Apple's own
/// frameworks.
#[cfg(unix)]
fn account_name() -> Option<String> {
    use nix::unistd::{Uid, User};

    Some(User::from_uid(Uid::effective()).ok()??.name)
}

#[cfg(windows)]
fn account_name() -> Option<String> {
    whoami::username().ok()
}
