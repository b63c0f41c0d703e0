//! From frames to messages and back. This is the only module that calls bincode.

use std::marker::PhantomData;

use bincode::{config::Config, error::DecodeError};
use bytes::BytesMut;
use serde::{Serialize, de::DeserializeOwned};
use tokio_util::codec::{Decoder, Encoder, LengthDelimitedCodec};

use super::WireError;

/// The most bytes in one frame, not counting its two-byte length.
pub const MAX_FRAME: usize = 2048;

/// A tiny frame can claim to hold a huge string, and this limit stops bincode from allocating one.
/// bincode counts decoded bytes in memory, so the limit has to be well above `MAX_FRAME`.
const DECODE_LIMIT: usize = 4 * MAX_FRAME;

fn config() -> impl Config {
    bincode::config::standard().with_limit::<DECODE_LIMIT>()
}

/// Decodes `In` and encodes `Out`, one message to a length-prefixed frame.
#[derive(Debug)]
pub struct Codec<In, Out> {
    frames: LengthDelimitedCodec,
    /// Whether part of a frame has arrived. The buffer may be empty even so, because `frames`
    /// takes the length out before the rest has come.
    pub(super) inside_frame: bool,
    messages: PhantomData<fn(Out) -> In>,
}

impl<In, Out> Default for Codec<In, Out> {
    fn default() -> Self {
        let frames = LengthDelimitedCodec::builder()
            .length_field_type::<u16>()
            .max_frame_length(MAX_FRAME)
            .new_codec();
        Self { frames, inside_frame: false, messages: PhantomData }
    }
}

impl<In: DeserializeOwned, Out> Decoder for Codec<In, Out> {
    type Item = In;
    type Error = WireError;

    fn decode(&mut self, bytes: &mut BytesMut) -> Result<Option<In>, WireError> {
        self.inside_frame |= !bytes.is_empty();
        let Some(frame) = self.frames.decode(bytes).map_err(|_| WireError::FrameTooLarge)? else {
            return Ok(None);
        };
        self.inside_frame = false;
        let (message, used) =
            bincode::serde::decode_from_slice(&frame, config()).map_err(malformed)?;
        if used < frame.len() {
            return Err(WireError::Malformed("bytes follow its end".into()));
        }
        Ok(Some(message))
    }

    fn decode_eof(&mut self, bytes: &mut BytesMut) -> Result<Option<In>, WireError> {
        match self.decode(bytes)? {
            None if self.inside_frame => Err(WireError::CutOff),
            message => Ok(message),
        }
    }
}

impl<In, Out: Serialize> Encoder<&Out> for Codec<In, Out> {
    type Error = WireError;

    fn encode(&mut self, message: &Out, bytes: &mut BytesMut) -> Result<(), WireError> {
        let mut frame = [0; MAX_FRAME];
        let length = bincode::serde::encode_into_slice(message, &mut frame, config())
            .map_err(|_| WireError::FrameTooLarge)?;
        Ok(self.frames.encode(&frame[..length], bytes)?)
    }
}

fn malformed(error: DecodeError) -> WireError {
    WireError::Malformed(match error {
        DecodeError::LimitExceeded | DecodeError::UnexpectedEnd { .. } => {
            "it claims more bytes than its frame holds".into()
        }
        DecodeError::Utf8 { .. } => "its text is not UTF-8".into(),
        DecodeError::OtherString(reason) => reason,
        _ => "a field has an impossible value".into(),
    })
}
