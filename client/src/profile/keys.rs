//! The player's own key, and the keys of the servers met so far.

use std::path::PathBuf;

use tictactoe_protocol::{
    files::FileError,
    text::Address,
    tls::{Fingerprint, Identity},
};

use super::{Profile, text_file::TextFile};

const KEY_FILE: &str = "player.key";
const SERVERS_FILE: &str = "servers.txt";

impl Profile {
    pub(crate) fn identity(&self) -> Result<Identity, FileError> {
        Identity::load_or_create(&self.dir, KEY_FILE)
    }

    /// There can be several, since friends take turns hosting at one address.
    pub(crate) fn keys_at(&self, address: &Address) -> Result<Vec<Fingerprint>, FileError> {
        keys_at(&TextFile::read(&self.dir, SERVERS_FILE)?, address)
    }

    pub(crate) fn trust(&self, address: &Address, key: Fingerprint) -> Result<(), FileError> {
        TextFile::change(&self.dir, SERVERS_FILE, |file| {
            if !keys_at(file, address)?.contains(&key) {
                file.add(&address.to_string(), &key.to_string());
            }
            Ok(())
        })
    }

    pub(crate) fn servers_file(&self) -> Result<PathBuf, FileError> {
        self.dir.path(SERVERS_FILE)
    }
}

fn keys_at(file: &TextFile<'_>, address: &Address) -> Result<Vec<Fingerprint>, FileError> {
    let mut keys = Vec::new();
    file.each(|at, key| {
        let at = at.parse::<Address>().map_err(|error| error.to_string())?;
        let key = key.parse::<Fingerprint>().map_err(|error| error.to_string())?;
        keys.extend((at.to_string().eq_ignore_ascii_case(&address.to_string())).then_some(key));
        Ok(())
    })?;
    Ok(keys)
}
