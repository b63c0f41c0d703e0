#![no_main]

use tictactoe_protocol::wire::ClientMessage;

libfuzzer_sys::fuzz_target!(|data: &[u8]| tictactoe_fuzz::decode::<ClientMessage>(data));
