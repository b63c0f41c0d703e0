use rustls::{
    CertificateError, DigitallySignedStruct, DistinguishedName, Error, PeerIncompatible,
    SignatureScheme,
    client::danger::{HandshakeSignatureValid, ServerCertVerified, ServerCertVerifier},
    crypto::{WebPkiSupportedAlgorithms, verify_tls13_signature},
    pki_types::{CertificateDer, ServerName, UnixTime},
    server::danger::{ClientCertVerified, ClientCertVerifier},
};

/// A connection keeps its peer's certificates, so their size counts against the server's memory.
const MAX_CERTIFICATE_BYTES: usize = 4096;

/// Takes any certificate, but only with a handshake signature made by the key in it.
#[derive(Debug)]
pub(super) struct AnyProvenKey(WebPkiSupportedAlgorithms);

impl AnyProvenKey {
    pub(super) fn new() -> Self {
        Self(super::provider::provider().signature_verification_algorithms)
    }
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
            verify_tls13_signature(message, certificate, signature, &self.0)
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
            self.0.supported_schemes()
        }
    };
}

impl ServerCertVerifier for AnyProvenKey {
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

impl ClientCertVerifier for AnyProvenKey {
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
