#![no_main]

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
});
