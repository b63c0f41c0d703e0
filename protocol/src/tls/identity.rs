//! The key that a player or a server is known by.

use std::{error::Error, fmt, io, sync::Arc};

use rcgen::{
    CertificateParams, DistinguishedName, DnType, KeyPair, PKCS_ECDSA_P256_SHA256, PublicKeyData,
};
use ring::hkdf::{HKDF_SHA256, Prk, Salt};
use rustls::{pki_types::PrivatePkcs8KeyDer, sign::CertifiedKey};

use super::provider;
use crate::{
    files::{DataDir, FileError},
    fingerprint::Fingerprint,
};

/// A private key, and a self-signed certificate to show it in. Only the key is ever stored.
#[derive(Clone)]
pub struct Identity {
    certified: Arc<CertifiedKey>,
    fingerprint: Fingerprint,
    /// What other keys are derived from.
    root: Arc<Prk>,
}

impl Identity {
    /// A new key that lasts as long as the value.
    pub fn generate() -> io::Result<Self> {
        Self::from_pem(&new_key()?).map_err(io::Error::other)
    }

    /// The key in the file `name`, which is made if it is missing. If two programs make it
    /// at once, both end up with the key that was written first.
    pub fn load_or_create(dir: &DataDir, name: &str) -> Result<Self, FileError> {
        let path = dir.path(name)?;
        if dir.read(name)?.is_none() {
            dir.create_new(name, &new_key().map_err(FileError::access(&path))?)?;
        }
        Self::from_pem(&dir.read(name)?.unwrap_or_default()).map_err(|_| FileError::Damaged {
            path,
            problem: "it holds no usable private key in PKCS #8 PEM form".into(),
        })
    }

    fn from_pem(text: &str) -> Result<Self, Box<dyn Error + Send + Sync>> {
        // Editors and mail add blank lines and indentation, which PEM does not allow.
        let lines = text.split(['\r', '\n']).map(str::trim).filter(|line| !line.is_empty());
        let key = KeyPair::from_pem(&lines.flat_map(|line| [line, "\n"]).collect::<String>())?;
        let mut params = CertificateParams::default();
        params.distinguished_name = DistinguishedName::new();
        params.distinguished_name.push(DnType::CommonName, "tictactoe");
        let chain = vec![params.self_signed(&key)?.into()];
        let private = PrivatePkcs8KeyDer::from(key.serialize_der()).into();
        Ok(Self {
            certified: Arc::new(CertifiedKey::from_der(chain, private, &provider())?),
            root: Arc::new(Salt::new(HKDF_SHA256, b"tictactoe").extract(key.serialized_der())),
            fingerprint: Fingerprint::of(&key.subject_public_key_info()),
        })
    }

    /// What the other end of a handshake learns.
    pub const fn fingerprint(&self) -> Fingerprint {
        self.fingerprint
    }

    /// A secret for another `purpose`, by HKDF. The same key always gives the same secret, and the
    /// secret reveals nothing of the key.
    pub fn derive_secret(&self, purpose: &str) -> io::Result<[u8; 32]> {
        let (mut secret, info) = ([0; 32], [purpose.as_bytes()]);
        let derived =
            self.root.expand(&info, HKDF_SHA256).and_then(|output| output.fill(&mut secret));
        derived.map(|()| secret).map_err(|_| io::Error::other("cannot derive a key"))
    }

    pub(super) fn certified(&self) -> Arc<CertifiedKey> {
        Arc::clone(&self.certified)
    }
}

/// ECDSA on P-256, which every TLS 1.3 library has. The default, P-384, makes a handshake cost
/// five times as much.
fn new_key() -> io::Result<String> {
    Ok(KeyPair::generate_for(&PKCS_ECDSA_P256_SHA256).map_err(io::Error::other)?.serialize_pem())
}

impl fmt::Debug for Identity {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Identity").field(&self.fingerprint).finish()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_new_key_is_on_the_cheap_curve() {
        let key = KeyPair::from_pem(&new_key().unwrap()).unwrap();
        assert_eq!(key.algorithm(), &PKCS_ECDSA_P256_SHA256);
    }
}
