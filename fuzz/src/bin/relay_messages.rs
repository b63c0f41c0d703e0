#![no_main]
//! All that a relay sends to a host, split at any byte.

#[path = "../../../client/src/net/relay/message.rs"]
#[expect(dead_code, reason = "silence takes a clock")]
mod message;

use futures_util::FutureExt;
use message::{FrameReader, FromRelay, ToRelay};
use tokio::io::{AsyncRead, AsyncReadExt};

fn read_all(stream: impl AsyncRead + Unpin) -> Vec<FromRelay> {
    let mut reader = FrameReader::new(stream);
    std::iter::from_fn(|| reader.next().now_or_never().unwrap().ok()).collect()
}

libfuzzer_sys::fuzz_target!(|data: &[u8]| {
    let Some((&at, bytes)) = data.split_first() else { return };
    let (front, back) = bytes.split_at(bytes.len().min(at.into()));
    let messages = read_all(bytes);
    assert_eq!(read_all(front.chain(back)), messages);
    for message in messages {
        match message {
            FromRelay::Error(remark) => {
                let shown = remark.to_string();
                assert!(
                    shown.len() <= 256 && shown.bytes().all(|byte| (b' '..=b'~').contains(&byte))
                );
            }
            // An id is sent back, and must not become a second message.
            FromRelay::Connection(id) => {
                let mut sent = Vec::new();
                message::send(&mut sent, &ToRelay::Accept(id)).now_or_never().unwrap().unwrap();
                assert_eq!(sent.iter().position(|&byte| byte == 0), Some(sent.len() - 1));
            }
            _ => {}
        }
    }
});
