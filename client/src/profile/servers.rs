//! The keys of the servers met so far. An address can have several, since friends take turns
//! hosting at one.

use tictactoe_protocol::{
    files::{DataDir, FileError},
    text::Address,
    tls::Fingerprint,
};
use tictactoe_ui::{ChangedKey, Error};

use super::text_file::TextFile;

const FILE: &str = "servers.txt";

/// The first key at an address is taken on trust.
pub(super) fn check(dir: &DataDir, address: &Address, key: Fingerprint) -> Result<(), Error> {
    let known = keys_at(&TextFile::read(dir, FILE)?, address)?;
    if known.is_empty() || known.contains(&key) {
        return Ok(());
    }
    Err(Error::ChangedKey(Box::new(ChangedKey {
        address: address.clone(),
        key,
        file: dir.path(FILE)?,
    })))
}

pub(super) fn add(dir: &DataDir, address: &Address, key: Fingerprint) -> Result<(), FileError> {
    TextFile::change(dir, FILE, |file| {
        if !keys_at(file, address)?.contains(&key) {
            file.add(&address.to_string(), &key.to_string());
        }
        Ok(())
    })
}

fn keys_at(file: &TextFile<'_>, address: &Address) -> Result<Vec<Fingerprint>, FileError> {
    let mut keys = Vec::new();
    file.each(|at, key| {
        let at = at.parse::<Address>().map_err(|error| error.to_string())?;
        let key = key.parse::<Fingerprint>().map_err(|error| error.to_string())?;
        if at.to_string().eq_ignore_ascii_case(&address.to_string()) {
            keys.push(key);
        }
        Ok(())
    })?;
    Ok(keys)
}
