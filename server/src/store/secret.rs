//! The store's secret, and the ids that are made with it.

use ring::{
    hmac::{self, HMAC_SHA256},
    rand::{self, SystemRandom},
};
use rusqlite::Connection;
use tictactoe_protocol::{PlayerId, tls::Fingerprint};

use super::error::StoreError;

/// Makes values that last as long as the store, and that nobody can work out without its file.
#[derive(Clone)]
pub(crate) struct Secret(hmac::Key);

impl Secret {
    pub(super) fn create(db: &Connection) -> Result<Self, StoreError> {
        let random = rand::generate(&SystemRandom::new()).map_err(|_| StoreError::NoRandomness)?;
        let bytes: [u8; 32] = random.expose();
        db.execute("INSERT INTO secret (value) VALUES (?)", [bytes])?;
        Ok(Self::new(bytes))
    }

    pub(super) fn read(db: &Connection) -> rusqlite::Result<Self> {
        db.query_one("SELECT value FROM secret", [], |row| row.get(0)).map(Self::new)
    }

    fn new(bytes: [u8; 32]) -> Self {
        Self(hmac::Key::new(HMAC_SHA256, &bytes))
    }

    /// HMAC-SHA-256 of the purpose and the parts. Each follows its own length, so that no two
    /// lists give the same input. Results are stored, so this is part of the store's format.
    pub(crate) fn derive(&self, purpose: &str, parts: &[&[u8]]) -> [u8; 32] {
        let mut context = hmac::Context::with_key(&self.0);
        for part in [purpose.as_bytes()].iter().chain(parts) {
            context.update(&(part.len() as u64).to_be_bytes());
            context.update(part);
        }
        let mut value = [0; 32];
        value.copy_from_slice(context.sign().as_ref());
        value
    }

    /// What others are shown in place of `key`. A guest's public id still marks them as a guest.
    pub(super) fn public_id(&self, key: PlayerId) -> PlayerId {
        let id = self.derive("public id", &[&key.to_bytes()]);
        if key.is_guest() { PlayerId::passing_guest(id) } else { PlayerId::Key(Fingerprint(id)) }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_public_id_is_the_hmac_that_other_tools_compute() {
        let id = Secret::new([7; 32]).public_id(PlayerId::Key(Fingerprint([1; 32])));
        assert_eq!(
            id.to_string(),
            "45d91370fb914ba9a6138b3996728d88bcd5ca1c3375e3e45d9101753bdfbf06"
        );
    }

    #[test]
    fn moving_a_byte_between_the_purpose_and_the_parts_changes_the_value() {
        let secret = Secret::new([7; 32]);
        let values = [
            secret.derive("a", &[b"bc"]),
            secret.derive("ab", &[b"c"]),
            secret.derive("a", &[b"b", b"c"]),
            secret.derive("a", &[b"bc", b""]),
            secret.derive("abc", &[]),
        ];
        assert_eq!(std::collections::HashSet::from(values).len(), values.len());
    }

    #[test]
    fn a_guests_public_id_is_a_guests_but_not_their_own() {
        let guest = PlayerId::for_match(&[1; 16]);
        let id = Secret::new([7; 32]).public_id(guest);
        assert!(id.is_guest());
        assert_ne!(id, guest);
    }
}
