//! From a new socket to a guest who has said what they want.

use std::time::Duration;

use tictactoe_protocol::wire::{
    ClientMessage, Rejection, ServerMessage, ToClient, Transport, WireError, preamble,
};
use tokio::{io::AsyncWriteExt, sync::mpsc, time::timeout};
use tracing::info;

use crate::peer::{CLOSE_TIME, Guest, Peer};

const HANDSHAKE_TIME: Duration = Duration::from_secs(10);

/// A browser shows this, and it reads well enough in any other tool.
const NOTICE_TO_STRANGERS: &[u8] = b"HTTP/1.0 400 Bad Request\r\nContent-Type: text/plain\r\n\r\n\
    This is a tictactoe server. To play, run: tictactoe join ADDRESS\r\n";

#[derive(Debug, thiserror::Error)]
enum Failure {
    #[error("no handshake within {HANDSHAKE_TIME:?}")]
    Slow,
    #[error("the client speaks protocol version {0} and this server {v}", v = preamble::VERSION)]
    Version(u16),
    #[error(transparent)]
    Wire(#[from] WireError),
}

pub(super) async fn greet(stream: Box<dyn Transport>, lobby: mpsc::Sender<Box<Guest>>) {
    match timeout(HANDSHAKE_TIME, shake(stream)).await.unwrap_or(Err(Failure::Slow)) {
        Ok(guest) => drop(lobby.send(Box::new(guest)).await),
        Err(reason) => info!(%reason, "handshake failed"),
    }
}

async fn shake(mut stream: Box<dyn Transport>) -> Result<Guest, Failure> {
    let version = preamble::read(&mut stream).await;
    let answer = match version {
        Ok(_) => preamble::encode(preamble::VERSION),
        Err(_) => NOTICE_TO_STRANGERS.to_vec(),
    };
    stream.write_all(&answer).await.map_err(WireError::from)?;
    let mut connection = ToClient::new(stream);
    let failure = match version {
        Ok(preamble::VERSION) => match connection.receive().await {
            Ok(ClientMessage::Join { name }) => {
                info!(name = name.as_str(), "joined");
                return Ok(Guest { peer: Peer::new(connection), name });
            }
            other => {
                connection.send(&ServerMessage::Rejected(Rejection::BadMessage));
                other.err().unwrap_or(WireError::OutOfPlace).into()
            }
        },
        Ok(other) => Failure::Version(other),
        Err(error) => error.into(),
    };
    let _ = timeout(CLOSE_TIME, connection.close()).await;
    Err(failure)
}
