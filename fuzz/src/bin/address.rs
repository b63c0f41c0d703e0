#![no_main]

use tictactoe_protocol::text::Address;

libfuzzer_sys::fuzz_target!(|text: &str| {
    if let Ok(address) = text.parse::<Address>() {
        let spelled = address.to_string();
        assert!(spelled.bytes().all(|byte| byte.is_ascii_graphic() && byte != b'='));
        assert_eq!(spelled.parse(), Ok(address));
    }
});
