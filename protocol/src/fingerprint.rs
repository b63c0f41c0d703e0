//! The short form of a public key, by which servers and players are known.

use std::{fmt, str::FromStr};

use ring::digest::{SHA256, digest};
use serde::{Deserialize, Serialize};

/// Marks a guest's id as lasting.
const LASTING: [u8; 8] = [0xFF; 8];

/// Names a key, and so a server or a player: the SHA-256 of its DER `SubjectPublicKeyInfo`.
/// As text it is 64 hexadecimal digits.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Fingerprint(pub [u8; 32]);

/// Text that is no [`Fingerprint`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error("a fingerprint is 64 hexadecimal digits")]
pub struct FingerprintError;

impl Fingerprint {
    /// The id that a guest, who is a player with no key, has in the match that they ask for with
    /// `token`. A tournament's entrants get such an id too. The id gives nothing of the token away.
    pub fn guest(token: &[u8; 16]) -> Self {
        Self::guest_from(Self::of(token).0)
    }

    /// A guest's id ends in 16 zero bytes, unlike any real key's fingerprint.
    pub fn guest_from(mut bytes: [u8; 32]) -> Self {
        bytes[16..].fill(0);
        Self(bytes)
    }

    /// The id that a guest has on one host whenever they give the same name.
    pub fn lasting_guest_from(mut bytes: [u8; 32]) -> Self {
        bytes[8..16].copy_from_slice(&LASTING);
        Self::guest_from(bytes)
    }

    /// Whether this is the id of a guest, lasting or not.
    pub fn is_guest(&self) -> bool {
        self.0[16..] == [0; 16]
    }

    /// Whether the player will have this id in their next match too, so that a score can be kept.
    pub fn is_lasting(&self) -> bool {
        !self.is_guest() || self.0[8..16] == LASTING
    }

    pub(crate) fn of(public_key_info: &[u8]) -> Self {
        let mut bytes = [0; 32];
        bytes.copy_from_slice(digest(&SHA256, public_key_info).as_ref());
        Self(bytes)
    }
}

/// A precision, as in `{:.8}`, gives that many digits.
impl fmt::Display for Fingerprint {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&hex::encode(self.0))
    }
}

impl fmt::Debug for Fingerprint {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

impl FromStr for Fingerprint {
    type Err = FingerprintError;

    fn from_str(text: &str) -> Result<Self, FingerprintError> {
        hex::FromHex::from_hex(text).map(Self).map_err(|_| FingerprintError)
    }
}
