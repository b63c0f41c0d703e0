//! The first bytes from each end. They are laid out by hand and never change, so that any two
//! versions can explain a mismatch.

use tokio::io::{AsyncRead, AsyncReadExt, AsyncWrite, AsyncWriteExt};

use super::WireError;

/// The one version of the protocol that this crate speaks.
pub const VERSION: u16 = 2;

const MAGIC: &[u8] = b"TICTACTOE\n";

/// The preamble of a program that speaks `version`.
pub fn encode(version: u16) -> Vec<u8> {
    [MAGIC, &version.to_be_bytes()].concat()
}

pub async fn write(stream: &mut (impl AsyncWrite + Unpin)) -> Result<(), WireError> {
    stream.write_all(&encode(VERSION)).await?;
    Ok(stream.flush().await?)
}

/// Reads the peer's preamble and returns its version. It fails at the first foreign byte.
pub async fn read(stream: &mut (impl AsyncRead + Unpin)) -> Result<u16, WireError> {
    for &expected in MAGIC {
        if stream.read_u8().await? != expected {
            return Err(WireError::Foreign);
        }
    }
    Ok(stream.read_u16().await?)
}
