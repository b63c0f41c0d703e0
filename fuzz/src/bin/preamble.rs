#![no_main]

use futures_util::FutureExt;
use tictactoe_protocol::wire::preamble;

libfuzzer_sys::fuzz_target!(|data: &[u8]| {
    let mut rest = data;
    match preamble::read(&mut rest).now_or_never().expect("a slice never waits") {
        Ok(version) => assert_eq!([&preamble::encode(version), rest].concat(), data),
        Err(_) => assert!(data.len() < 12 || !data.starts_with(b"TICTACTOE\n")),
    }
});
