use std::io;

use russh::keys::{HashAlg, PrivateKey, ssh_key::private::Ed25519Keypair};
use tictactoe_protocol::tls::Identity;

/// Derived from `server.key`, so there is nothing more to back up, and no key serves two protocols.
pub(crate) struct HostKey(pub(super) PrivateKey);

impl HostKey {
    pub(crate) fn of(identity: &Identity) -> io::Result<Self> {
        Ok(Self(Ed25519Keypair::from_seed(&identity.derive_secret("ssh host key")?).into()))
    }

    /// As `ssh` shows it.
    pub(crate) fn fingerprint(&self) -> String {
        self.0.fingerprint(HashAlg::Sha256).to_string()
    }
}
