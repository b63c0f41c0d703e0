//! TLS set up from the protocol's description alone, so that a test can get it wrong on purpose.

use std::{
    io::{Read, Write},
    net::TcpStream,
    sync::Arc,
};

use rcgen::{CertificateParams, KeyPair};
use rustls::{
    ClientConfig, ClientConnection, DigitallySignedStruct, DistinguishedName, Error, ServerConfig,
    ServerConnection, SignatureScheme, StreamOwned,
    client::danger::{HandshakeSignatureValid, ServerCertVerified, ServerCertVerifier},
    crypto::{CryptoProvider, ring},
    pki_types::{CertificateDer, PrivatePkcs8KeyDer, ServerName, UnixTime},
    server::danger::{ClientCertVerified, ClientCertVerifier},
    sign::{CertifiedKey, SingleCertAndKey},
};

pub(crate) trait Stream: Read + Write + Send {}
impl<T: Read + Write + Send> Stream for T {}

#[derive(Clone)]
pub(crate) struct Key(Arc<CertifiedKey>);

impl Key {
    pub(crate) fn new() -> Self {
        Self::from_pem(&KeyPair::generate().unwrap().serialize_pem())
    }

    pub(crate) fn from_pem(pem: &str) -> Self {
        let key = KeyPair::from_pem(pem).unwrap();
        let chain = vec![CertificateParams::default().self_signed(&key).unwrap().into()];
        let private = PrivatePkcs8KeyDer::from(key.serialize_der()).into();
        Self(Arc::new(CertifiedKey::from_der(chain, private, &provider()).unwrap()))
    }

    /// This certificate in the hands of someone with another key.
    pub(crate) fn copied(&self) -> Self {
        Self(Arc::new(CertifiedKey::new(self.0.cert.clone(), Arc::clone(&Self::new().0.key))))
    }

    fn shown(&self) -> Arc<SingleCertAndKey> {
        Arc::new(Arc::clone(&self.0).into())
    }
}

pub(super) fn client(socket: TcpStream, key: Option<&Key>) -> Box<dyn Stream> {
    let config = ClientConfig::builder_with_provider(provider())
        .with_safe_default_protocol_versions()
        .unwrap()
        .dangerous()
        .with_custom_certificate_verifier(Arc::new(Credulous));
    let config = match key {
        Some(key) => config.with_client_cert_resolver(key.shown()),
        None => config.with_no_client_auth(),
    };
    let tls = ClientConnection::new(Arc::new(config), "any".try_into().unwrap()).unwrap();
    Box::new(StreamOwned::new(tls, socket))
}

pub(super) fn server(socket: TcpStream, key: &Key) -> StreamOwned<ServerConnection, TcpStream> {
    let config = ServerConfig::builder_with_provider(provider())
        .with_safe_default_protocol_versions()
        .unwrap()
        .with_client_cert_verifier(Arc::new(Credulous))
        .with_cert_resolver(key.shown());
    StreamOwned::new(ServerConnection::new(Arc::new(config)).unwrap(), socket)
}

#[allow(deprecated, reason = "ring has no post-quantum key exchange, but needs no cmake")]
fn provider() -> Arc<CryptoProvider> {
    Arc::new(ring::default_provider())
}

/// The tests know that the other end is their own.
#[derive(Debug)]
struct Credulous;

type Verdict = Result<HandshakeSignatureValid, Error>;

impl ServerCertVerifier for Credulous {
    fn verify_server_cert(
        &self,
        _: &CertificateDer<'_>,
        _: &[CertificateDer<'_>],
        _: &ServerName<'_>,
        _: &[u8],
        _: UnixTime,
    ) -> Result<ServerCertVerified, Error> {
        Ok(ServerCertVerified::assertion())
    }

    fn verify_tls12_signature(
        &self,
        _: &[u8],
        _: &CertificateDer<'_>,
        _: &DigitallySignedStruct,
    ) -> Verdict {
        unreachable!("only TLS 1.3 is built")
    }

    fn verify_tls13_signature(
        &self,
        _: &[u8],
        _: &CertificateDer<'_>,
        _: &DigitallySignedStruct,
    ) -> Verdict {
        Ok(HandshakeSignatureValid::assertion())
    }

    fn supported_verify_schemes(&self) -> Vec<SignatureScheme> {
        provider().signature_verification_algorithms.supported_schemes()
    }
}

impl ClientCertVerifier for Credulous {
    fn root_hint_subjects(&self) -> &[DistinguishedName] {
        &[]
    }

    fn verify_client_cert(
        &self,
        _: &CertificateDer<'_>,
        _: &[CertificateDer<'_>],
        _: UnixTime,
    ) -> Result<ClientCertVerified, Error> {
        Ok(ClientCertVerified::assertion())
    }

    fn verify_tls12_signature(
        &self,
        _: &[u8],
        _: &CertificateDer<'_>,
        _: &DigitallySignedStruct,
    ) -> Verdict {
        unreachable!("only TLS 1.3 is built")
    }

    fn verify_tls13_signature(
        &self,
        _: &[u8],
        _: &CertificateDer<'_>,
        _: &DigitallySignedStruct,
    ) -> Verdict {
        Ok(HandshakeSignatureValid::assertion())
    }

    fn supported_verify_schemes(&self) -> Vec<SignatureScheme> {
        provider().signature_verification_algorithms.supported_schemes()
    }
}
