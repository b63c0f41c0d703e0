#![no_main]

use tictactoe_protocol::wire::ServerMessage;

libfuzzer_sys::fuzz_target!(|data: &[u8]| tictactoe_fuzz::decode::<ServerMessage>(data));
