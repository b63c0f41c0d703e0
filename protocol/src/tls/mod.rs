//! TLS 1.3 between two self-signed keys, with no certificate authority.
//!
//! A handshake proves that each end holds the key in its certificate, and gives each the other's
//! [`Fingerprint`]. Whether to trust that key is for the caller to decide before it sends anything.

mod identity;
mod provider;
mod stream;
#[cfg(test)]
mod tests;
mod verifier;

use std::{io, sync::Arc};

use rustls::{
    ClientConfig, CommonState, ServerConfig,
    client::Resumption,
    pki_types::ServerName,
    server::{NoServerSessionStorage, ParsedCertificate, UnbufferedServerConnection},
    sign::SingleCertAndKey,
    version::TLS13,
};
use tokio_rustls::TlsConnector;

pub use crate::fingerprint::{Fingerprint, FingerprintError};
use crate::wire::{Transport, WireError};
pub use identity::Identity;
use provider::provider;
use stream::ServerStream;
use verifier::AnyProvenKey;

/// The first byte of every TLS connection.
pub const FIRST_BYTE: u8 = 0x16;

/// The server's side of the handshake.
#[derive(Clone)]
pub struct Acceptor(Arc<ServerConfig>);

impl Acceptor {
    /// Shows `identity`, and requires a certificate of every client.
    pub fn new(identity: &Identity) -> io::Result<Self> {
        let mut config = ServerConfig::builder_with_provider(Arc::new(provider()))
            .with_protocol_versions(&[&TLS13])
            .map_err(io::Error::other)?
            .with_client_cert_verifier(Arc::new(AnyProvenKey::new()))
            .with_cert_resolver(Arc::new(SingleCertAndKey::from(identity.certified())));
        // Without resumption, every connection proves its key afresh.
        config.send_tls13_tickets = 0;
        config.session_storage = Arc::new(NoServerSessionStorage {});
        Ok(Self(Arc::new(config)))
    }

    /// Runs the handshake on a stream whose [`FIRST_BYTE`] the caller has taken already.
    pub async fn accept(
        &self,
        stream: impl Transport,
    ) -> io::Result<(Box<dyn Transport>, Fingerprint)> {
        let tls = UnbufferedServerConnection::new(Arc::clone(&self.0)).map_err(io::Error::other);
        let mut stream = Box::new(ServerStream::new(stream, tls?, &[FIRST_BYTE]));
        let key = peer_key(stream.handshake().await?)?;
        Ok((stream, key))
    }
}

/// The client's side of the handshake.
#[derive(Clone)]
pub struct Connector(TlsConnector);

impl Connector {
    /// Shows `identity` as the client certificate.
    pub fn new(identity: &Identity) -> io::Result<Self> {
        let mut config = ClientConfig::builder_with_provider(Arc::new(provider()))
            .with_protocol_versions(&[&TLS13])
            .map_err(io::Error::other)?
            .dangerous()
            .with_custom_certificate_verifier(Arc::new(AnyProvenKey::new()))
            .with_client_cert_resolver(Arc::new(SingleCertAndKey::from(identity.certified())));
        config.resumption = Resumption::disabled();
        config.enable_sni = false;
        Ok(Self(Arc::new(config).into()))
    }

    /// Runs the handshake.
    pub async fn connect(
        &self,
        stream: impl Transport,
    ) -> Result<(Box<dyn Transport>, Fingerprint), WireError> {
        // rustls wants a name, which nothing here sends or checks.
        let name = ServerName::try_from("tictactoe").map_err(io::Error::other)?;
        // During the handshake, bytes that are not TLS mean that another service has the port.
        let explain =
            |error: io::Error| match error.get_ref().and_then(|cause| cause.downcast_ref()) {
                Some(rustls::Error::InvalidMessage(_)) => WireError::Foreign,
                _ => error.into(),
            };
        let stream = Box::new(self.0.connect(name, stream).await.map_err(explain)?);
        let key = peer_key(stream.get_ref().1)?;
        Ok((stream, key))
    }
}

fn peer_key(tls: &CommonState) -> io::Result<Fingerprint> {
    let certificate = tls.peer_certificates().and_then(<[_]>::first);
    let certificate =
        certificate.ok_or_else(|| io::Error::other("the peer showed no certificate"))?;
    let parsed = ParsedCertificate::try_from(certificate).map_err(io::Error::other)?;
    Ok(Fingerprint::of(&parsed.subject_public_key_info()))
}
