#![no_main]
//! The server's side of the handshake, on what a stranger can send before a key has been proved.

use std::{io::Cursor, sync::LazyLock};

use futures_util::FutureExt;
use tictactoe_protocol::tls::{Acceptor, Connector, Identity, any_key};
use tokio::io::{AsyncRead, AsyncReadExt, duplex, join, sink};

static SERVER: LazyLock<Acceptor> =
    LazyLock::new(|| Acceptor::new(&Identity::generate().unwrap()).unwrap());

/// A real ClientHello, which no fuzzer would find, without its first byte.
static HELLO: LazyLock<Vec<u8>> = LazyLock::new(|| {
    let (client, (near, mut far)) = (Connector::new(&Identity::generate().unwrap()), duplex(4096));
    assert!(client.unwrap().connect(near, any_key).now_or_never().is_none());
    let mut hello = Vec::new();
    far.read_to_end(&mut hello).now_or_never().unwrap().unwrap();
    hello.split_off(1)
});

libfuzzer_sys::fuzz_target!(|input: (u16, Vec<&[u8]>)| {
    let (kept, pieces) = input;
    let start = Cursor::new(&HELLO[..HELLO.len().min(kept.into())]);
    let mut stream: Box<dyn AsyncRead + Send + Unpin> = Box::new(start);
    for piece in pieces.into_iter().take(64) {
        stream = Box::new(stream.chain(Cursor::new(piece.to_vec())));
    }
    let outcome = SERVER.accept(join(stream, sink())).now_or_never().expect("a slice never waits");
    assert!(outcome.is_err());
});
