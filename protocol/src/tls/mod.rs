//! TLS 1.3 between two self-signed keys, with no certificate authority.
//!
//! A handshake proves that each end holds the key in its certificate, and gives each the other's
//! [`Fingerprint`]. A client's caller decides whether to trust the server's key, and does so before
//! the client shows its own.

mod identity;
#[cfg(test)]
mod tests;
mod verifier;

use std::{
    convert::Infallible,
    io,
    sync::{Arc, mpsc},
};

use rustls::{
    ClientConfig, CommonState, ServerConfig,
    client::Resumption,
    crypto::{CryptoProvider, ring},
    pki_types::ServerName,
    server::NoServerSessionStorage,
    sign::SingleCertAndKey,
    version::TLS13,
};
use tokio_rustls::{TlsAcceptor, TlsConnector};

pub use crate::fingerprint::{Fingerprint, FingerprintError};
use crate::wire::{Transport, WireError};
pub use identity::Identity;
use verifier::{ProvenKey, key_in};

/// The first byte of every TLS connection.
pub const FIRST_BYTE: u8 = 0x16;
/// The most that a server holds encrypted for a client that is not reading. The default is 64 KiB.
const SEND_LIMIT: usize = 4096;

/// The server's side of the handshake.
#[derive(Clone)]
pub struct Acceptor(TlsAcceptor);

impl Acceptor {
    /// Shows `identity`, and requires a certificate of every client.
    pub fn new(identity: &Identity) -> io::Result<Self> {
        let mut config = ServerConfig::builder_with_provider(Arc::new(provider()))
            .with_protocol_versions(&[&TLS13])
            .map_err(io::Error::other)?
            .with_client_cert_verifier(Arc::new(ProvenKey::any()))
            .with_cert_resolver(Arc::new(SingleCertAndKey::from(identity.certified())));
        // Without resumption, every connection proves its key afresh.
        config.send_tls13_tickets = 0;
        config.session_storage = Arc::new(NoServerSessionStorage {});
        Ok(Self(Arc::new(config).into()))
    }

    /// Runs the handshake on a stream whose [`FIRST_BYTE`] the caller has taken already.
    pub async fn accept(
        &self,
        stream: impl Transport,
    ) -> io::Result<(Box<dyn Transport>, Fingerprint)> {
        let mut handed_back = Ok(0);
        let accepting = self.0.accept_with(stream, |tls| {
            tls.set_buffer_limit(Some(SEND_LIMIT));
            handed_back = tls.read_tls(&mut [FIRST_BYTE].as_slice());
        });
        handed_back?;
        let stream = accepting.await?;
        let key = peer_key(stream.get_ref().1)?;
        Ok((Box::new(stream), key))
    }
}

/// Why a client's handshake failed.
#[derive(Debug, thiserror::Error)]
pub enum HandshakeError<E> {
    /// The caller refused the server's key, for this reason. The client's key was not shown.
    #[error(transparent)]
    Untrusted(E),
    /// The stream failed, or the server did not keep to TLS.
    #[error(transparent)]
    Wire(WireError),
}

/// The check for a client that trusts whichever server it meets.
pub const fn any_key(_: Fingerprint) -> Result<(), Infallible> {
    Ok(())
}

/// The client's side of the handshake.
#[derive(Clone)]
pub struct Connector(Arc<ClientConfig>);

impl Connector {
    /// Shows `identity` as the client certificate.
    pub fn new(identity: &Identity) -> io::Result<Self> {
        let mut config = ClientConfig::builder_with_provider(Arc::new(provider()))
            .with_protocol_versions(&[&TLS13])
            .map_err(io::Error::other)?
            .dangerous()
            // Each connection puts its caller's check in place of this one.
            .with_custom_certificate_verifier(Arc::new(ProvenKey::new(|_| false)))
            .with_client_cert_resolver(Arc::new(SingleCertAndKey::from(identity.certified())));
        config.resumption = Resumption::disabled();
        config.enable_sni = false;
        Ok(Self(Arc::new(config)))
    }

    /// Runs the handshake. `check` gets the server's key once the server has proved it. In TLS 1.3
    /// the client's certificate comes later, so a server that is refused never learns who called.
    pub async fn connect<E: Send + 'static>(
        &self,
        stream: impl Transport,
        check: impl Fn(Fingerprint) -> Result<(), E> + Send + Sync + 'static,
    ) -> Result<(Box<dyn Transport>, Fingerprint), HandshakeError<E>> {
        // rustls cannot hand back an error of the caller's type, so the reason goes around it.
        let (refuse, refusal) = mpsc::sync_channel(1);
        let verifier = ProvenKey::new(move |key| match check(key) {
            Ok(()) => true,
            Err(reason) => {
                let _ = refuse.try_send(reason);
                false
            }
        });
        let outcome = self.handshake(stream, verifier).await;
        outcome.map_err(|error| match refusal.try_recv() {
            Ok(reason) => HandshakeError::Untrusted(reason),
            Err(_) => HandshakeError::Wire(explain(error)),
        })
    }

    async fn handshake(
        &self,
        stream: impl Transport,
        verifier: ProvenKey,
    ) -> io::Result<(Box<dyn Transport>, Fingerprint)> {
        let mut config = ClientConfig::clone(&self.0);
        config.dangerous().set_certificate_verifier(Arc::new(verifier));
        // rustls wants a name, which nothing here sends or checks.
        let name = ServerName::try_from("tictactoe").map_err(io::Error::other)?;
        let stream = TlsConnector::from(Arc::new(config)).connect(name, stream).await?;
        let key = peer_key(stream.get_ref().1)?;
        Ok((Box::new(stream), key))
    }
}

/// The algorithms that both ends offer.
fn provider() -> CryptoProvider {
    #[allow(deprecated, reason = "ring has no post-quantum key exchange, but needs no cmake")]
    let defaults = ring::default_provider();
    CryptoProvider {
        // The default order settles on P-384, which makes a handshake cost three times as much.
        kx_groups: vec![ring::kx_group::X25519],
        cipher_suites: vec![
            ring::cipher_suite::TLS13_AES_128_GCM_SHA256,
            ring::cipher_suite::TLS13_AES_256_GCM_SHA384,
            ring::cipher_suite::TLS13_CHACHA20_POLY1305_SHA256,
        ],
        ..defaults
    }
}

/// During a handshake, bytes that are not TLS mean that another service has the port.
fn explain(error: io::Error) -> WireError {
    match error.get_ref().and_then(|cause| cause.downcast_ref()) {
        Some(rustls::Error::InvalidMessage(_)) => WireError::Foreign,
        _ => error.into(),
    }
}

fn peer_key(tls: &CommonState) -> io::Result<Fingerprint> {
    let Some([certificate, ..]) = tls.peer_certificates() else {
        return Err(io::Error::other("the peer showed no certificate"));
    };
    key_in(certificate).map_err(io::Error::other)
}
