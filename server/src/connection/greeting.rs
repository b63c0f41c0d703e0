//! From a private stream and a proved key to a request: the preambles, and the opening message.

use std::{io, sync::Arc};

use tictactoe_protocol::{
    tls::Fingerprint,
    wire::{
        FromClient, HANDSHAKE_TIME, Rejection, ServerMessage, ToClient, Transport, WireError,
        preamble,
    },
};
use tokio::{
    io::AsyncWriteExt,
    time::{Instant, error::Elapsed, timeout, timeout_at},
};

use crate::{
    connection::arrival::{Arrival, Request},
    connection::capacity::Permit,
    connection::peer::Peer,
    connection::refusals::Refusals,
    limits::CLOSE_TIME,
};

/// A browser shows this, and it reads well enough in any other tool.
pub(crate) const NOTICE_TO_STRANGERS: &[u8] = b"HTTP/1.0 400 Bad Request\r\nContent-Type: text/plain\r\n\r\n\
    This is a tictactoe server. Apart from SSH, it speaks only TLS. To play, run: tictactoe join ADDRESS\r\n";

#[derive(Debug, thiserror::Error)]
pub(crate) enum HandshakeError {
    #[error("no handshake within {HANDSHAKE_TIME:?}")]
    Slow(#[from] Elapsed),
    #[error("the client speaks protocol version {0} and this server {v}", v = preamble::VERSION)]
    Version(u16),
    #[error("{0}")]
    Ssh(&'static str),
    #[error(transparent)]
    Wire(#[from] WireError),
}

impl From<io::Error> for HandshakeError {
    fn from(error: io::Error) -> Self {
        Self::Wire(error.into())
    }
}

/// A client that has said what it wants.
pub(crate) struct Greeted {
    key: Fingerprint,
    connection: ToClient,
    opened: Instant,
    pub(crate) request: Request,
}

impl Greeted {
    pub(crate) fn into_arrival(
        self,
        id: u64,
        socket: Permit,
        refusals: Arc<Refusals>,
    ) -> Box<Arrival> {
        let Self { key, connection, opened, request } = self;
        Box::new(Arrival {
            peer: Peer::new(id, key, connection, socket, refusals),
            request,
            opened,
            place: None,
            is_logged: false,
        })
    }
}

pub(crate) async fn greet(
    mut stream: Box<dyn Transport>,
    key: Fingerprint,
    deadline: Instant,
) -> Result<Greeted, HandshakeError> {
    let opened = Instant::now();
    match timeout_at(deadline, preamble::read(&mut stream)).await? {
        Ok(preamble::VERSION) => {}
        Ok(other) => {
            return turn_away(
                stream,
                &preamble::encode(preamble::VERSION),
                HandshakeError::Version(other),
            )
            .await;
        }
        Err(error) => return turn_away(stream, NOTICE_TO_STRANGERS, error.into()).await,
    }
    timeout_at(deadline, preamble::write(&mut stream)).await??;

    let mut connection = ToClient::new(stream);
    let opening = timeout_at(deadline, connection.receive()).await;
    let (rejection, error) = match opening {
        Ok(Ok(FromClient::Opening(opening))) => {
            return Ok(Greeted { key, connection, opened, request: Request::new(key, opening) });
        }
        Ok(Ok(FromClient::Message(_))) => (Rejection::BadMessage, WireError::OutOfPlace.into()),
        Ok(Err(error)) => (Rejection::BadMessage, error.into()),
        Err(elapsed) => (Rejection::TooSlow, elapsed.into()),
    };
    connection.send(&ServerMessage::Rejected(rejection));
    let _ = timeout(CLOSE_TIME, connection.close()).await;
    Err(error)
}

/// Sends a last message, closes, and fails with `why`.
pub(crate) async fn turn_away<T>(
    mut stream: Box<dyn Transport>,
    message: &[u8],
    why: HandshakeError,
) -> Result<T, HandshakeError> {
    let closing = async {
        if stream.write_all(message).await.is_ok() {
            ToClient::new(stream).close().await;
        }
    };
    let _ = timeout(CLOSE_TIME, closing).await;
    Err(why)
}
