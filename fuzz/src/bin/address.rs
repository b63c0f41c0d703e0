#![no_main]
//! What is typed on a command line: addresses, invitation codes and players' ids.

#[path = "../../../server/src/forget/id.rs"]
mod id;

use tictactoe_protocol::{
    text::{Address, Destination, RelayAddress},
    tls::Fingerprint,
};

libfuzzer_sys::fuzz_target!(|text: &str| {
    if let Ok(address) = text.parse::<Address>() {
        let spelled = address.to_string();
        assert!(spelled.bytes().all(|byte| byte.is_ascii_graphic() && byte != b'='));
        assert_eq!(spelled.parse(), Ok(address));
    }
    if let Ok(relay) = text.parse::<RelayAddress>() {
        assert_eq!(relay.to_string().parse(), Ok(relay));
    }
    if let Ok(Destination { code: Some(code), .. }) = text.parse() {
        assert!(!code.fits(Fingerprint([1; 32])) || !code.fits(Fingerprint([2; 32])));
        assert_eq!(code.as_str().parse(), Ok(code));
    }
    if let Ok(id) = text.parse::<id::IdPrefix>() {
        // An id goes into a file's name.
        let digits = id.to_string();
        assert!(digits.bytes().all(|byte| byte.is_ascii_hexdigit()));
        let (first, last) = id.range().into_inner();
        assert!(first.to_string().starts_with(&digits) && last.to_string().starts_with(&digits));
    }
});
