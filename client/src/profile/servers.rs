//! The keys of the servers met so far. An address can have several, since friends take turns
//! hosting at one.

use tictactoe_protocol::{files::FileError, text::Address, tls::Fingerprint};

use super::{
    shared_file::Change,
    text_file::{Kind, TextFile},
};

#[derive(Clone)]
pub(super) struct TrustedKey {
    pub(super) address: Address,
    pub(super) key: Fingerprint,
}

impl Change for TrustedKey {
    const FILE: Kind = Kind { name: "servers.txt", format: 1 };

    fn apply(changes: &[Self], file: &mut TextFile) -> Result<(), FileError> {
        for Self { address, key } in changes {
            if !keys_at(file, address)?.contains(key) {
                file.add(&address.to_string(), &key.to_string());
            }
        }
        Ok(())
    }
}

pub(super) fn keys_at(file: &TextFile, address: &Address) -> Result<Vec<Fingerprint>, FileError> {
    let wanted = address.to_string();
    let mut keys = Vec::new();
    file.each(|address, key| {
        let address: Address = address.parse()?;
        let key = key.parse()?;
        if address.to_string().eq_ignore_ascii_case(&wanted) {
            keys.push(key);
        }
        Ok(())
    })?;
    Ok(keys)
}
