//! What each end asks of the other's certificate.

use std::fmt;

use rustls::{
    CertificateError, DigitallySignedStruct, DistinguishedName, Error, PeerIncompatible,
    SignatureScheme,
    client::danger::{HandshakeSignatureValid, ServerCertVerified, ServerCertVerifier},
    crypto::{WebPkiSupportedAlgorithms, verify_tls13_signature},
    pki_types::{CertificateDer, ServerName, UnixTime},
    server::{
        ParsedCertificate,
        danger::{ClientCertVerified, ClientCertVerifier},
    },
};

use crate::fingerprint::Fingerprint;

/// A connection keeps its peer's certificates, so their size counts against the server's memory.
const MAX_CERTIFICATE_BYTES: usize = 4096;

/// Takes a certificate if the handshake is signed by the key in it, and that key is trusted.
pub(super) struct ProvenKey {
    algorithms: WebPkiSupportedAlgorithms,
    is_trusted: Box<dyn Fn(Fingerprint) -> bool + Send + Sync>,
}

impl ProvenKey {
    pub(super) fn new(is_trusted: impl Fn(Fingerprint) -> bool + Send + Sync + 'static) -> Self {
        let algorithms = super::provider().signature_verification_algorithms;
        Self { algorithms, is_trusted: Box::new(is_trusted) }
    }

    pub(super) fn any() -> Self {
        Self::new(|_| true)
    }
}

impl fmt::Debug for ProvenKey {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("ProvenKey").finish_non_exhaustive()
    }
}

pub(super) fn key_in(certificate: &CertificateDer<'_>) -> Result<Fingerprint, Error> {
    Ok(Fingerprint::of(&ParsedCertificate::try_from(certificate)?.subject_public_key_info()))
}

fn check_size(own: &CertificateDer<'_>, chain: &[CertificateDer<'_>]) -> Result<(), Error> {
    let small = chain.is_empty() && own.len() <= MAX_CERTIFICATE_BYTES;
    if small { Ok(()) } else { Err(CertificateError::ApplicationVerificationFailure.into()) }
}

/// The methods that the client's and the server's trait both have.
macro_rules! verify_signatures {
    () => {
        fn verify_tls13_signature(
            &self,
            message: &[u8],
            certificate: &CertificateDer<'_>,
            signature: &DigitallySignedStruct,
        ) -> Result<HandshakeSignatureValid, Error> {
            // The proof comes first, so that no one is asked about a key that the peer only claims.
            let proof = verify_tls13_signature(message, certificate, signature, &self.algorithms)?;
            if !(self.is_trusted)(key_in(certificate)?) {
                return Err(CertificateError::ApplicationVerificationFailure.into());
            }
            Ok(proof)
        }

        fn verify_tls12_signature(
            &self,
            _: &[u8],
            _: &CertificateDer<'_>,
            _: &DigitallySignedStruct,
        ) -> Result<HandshakeSignatureValid, Error> {
            Err(PeerIncompatible::Tls12NotOfferedOrEnabled.into())
        }

        fn supported_verify_schemes(&self) -> Vec<SignatureScheme> {
            self.algorithms.supported_schemes()
        }
    };
}

impl ServerCertVerifier for ProvenKey {
    fn verify_server_cert(
        &self,
        own: &CertificateDer<'_>,
        chain: &[CertificateDer<'_>],
        _: &ServerName<'_>,
        _: &[u8],
        _: UnixTime,
    ) -> Result<ServerCertVerified, Error> {
        check_size(own, chain).map(|()| ServerCertVerified::assertion())
    }

    verify_signatures!();
}

impl ClientCertVerifier for ProvenKey {
    fn root_hint_subjects(&self) -> &[DistinguishedName] {
        &[]
    }

    fn verify_client_cert(
        &self,
        own: &CertificateDer<'_>,
        chain: &[CertificateDer<'_>],
        _: UnixTime,
    ) -> Result<ClientCertVerified, Error> {
        check_size(own, chain).map(|()| ClientCertVerified::assertion())
    }

    verify_signatures!();
}
