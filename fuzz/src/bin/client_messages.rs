#![no_main]

use tictactoe_protocol::wire::FromClient;

libfuzzer_sys::fuzz_target!(|data: &[u8]| tictactoe_fuzz::decode::<FromClient>(data));
