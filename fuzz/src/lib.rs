//! What the two decoders' fuzz targets share.

use std::fmt::Debug;

use bytes::BytesMut;
use serde::{Serialize, de::DeserializeOwned};
use tictactoe_protocol::wire::Codec;
use tokio_util::codec::{Decoder, Encoder};

/// Decodes `data` as a stream of frames, and again as the inside of one frame, which gets deeper.
pub fn decode<T: Serialize + DeserializeOwned + PartialEq + Debug>(data: &[u8]) {
    let framed = [&(data.len() as u16).to_be_bytes(), data].concat();
    for stream in [data, &framed] {
        let (mut codec, mut stream) = (Codec::<T, T>::default(), BytesMut::from(stream));
        loop {
            match codec.decode_eof(&mut stream) {
                Ok(Some(message)) => assert_stable(&message),
                Ok(None) => break,
                Err(error) => break assert!(!error.to_string().contains(char::is_control)),
            }
        }
    }
}

/// What one end accepts and passes on, the other must accept as the same.
fn assert_stable<T: Serialize + DeserializeOwned + PartialEq + Debug>(message: &T) {
    let (mut codec, mut frame) = (Codec::<T, T>::default(), BytesMut::new());
    codec.encode(message, &mut frame).unwrap();
    assert_eq!(codec.decode(&mut frame).unwrap().as_ref(), Some(message));
}
