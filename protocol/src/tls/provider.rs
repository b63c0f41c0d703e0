//! The algorithms that both ends offer.

use rustls::crypto::{CryptoProvider, ring};

pub(super) fn provider() -> CryptoProvider {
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
