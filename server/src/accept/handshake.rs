//! Runs the TLS handshake on a new socket, and reads the client's first request.

use std::{io, sync::Arc};

use tictactoe_protocol::{
    tls::{self, Acceptor, Fingerprint},
    wire::{
        ClientMessage, HANDSHAKE_TIME, Rejection, ServerMessage, ToClient, Transport, WireError,
        preamble,
    },
};
use tokio::{
    io::{AsyncReadExt, AsyncWriteExt},
    sync::{Semaphore, mpsc},
    time::{Instant, error::Elapsed, timeout, timeout_at},
};
use tracing::{debug, info};

use super::pace::paced;
use crate::{
    arrival::{Arrival, Request},
    capacity::Permit,
    limits::{CLOSE_TIME, HANDSHAKE_STEPS},
    peer::Peer,
    refusals::Refusals,
};

/// A browser shows this, and it reads well enough in any other tool.
const NOTICE_TO_STRANGERS: &[u8] = b"HTTP/1.0 400 Bad Request\r\nContent-Type: text/plain\r\n\r\n\
    This is a tictactoe server, which speaks only TLS. To play, run: tictactoe join ADDRESS\r\n";

#[derive(Debug, thiserror::Error)]
enum HandshakeError {
    #[error("no handshake within {HANDSHAKE_TIME:?}")]
    Slow(#[from] Elapsed),
    #[error("the client speaks protocol version {0} and this server {v}", v = preamble::LATEST)]
    Version(u16),
    #[error(transparent)]
    Wire(#[from] WireError),
}

impl From<io::Error> for HandshakeError {
    fn from(error: io::Error) -> Self {
        Self::Wire(error.into())
    }
}

/// What a handshake has found out.
struct Opened {
    key: Fingerprint,
    version: u16,
    connection: ToClient,
    request: Request,
}

pub(super) struct Handshaker {
    tls: Acceptor,
    turns: Semaphore,
    lobby: mpsc::Sender<Box<Arrival>>,
    refusals: Arc<Refusals>,
}
impl Handshaker {
    pub(super) fn new(
        tls: Acceptor,
        lobby: mpsc::Sender<Box<Arrival>>,
        refusals: Arc<Refusals>,
    ) -> Self {
        Self { tls, turns: Semaphore::new(HANDSHAKE_STEPS), lobby, refusals }
    }

    pub(super) async fn run(self: Arc<Self>, id: u64, stream: impl Transport, socket: Permit) {
        match self.handshake(stream).await {
            Ok(Opened { key, version, connection, request }) => {
                let peer =
                    Peer::new(id, key, version, connection, socket, Arc::clone(&self.refusals));
                let arrival = Arrival { peer, request, place: None };
                let _ = self.lobby.send(Box::new(arrival)).await;
            }
            Err(reason) if self.refusals.note() => info!(%reason, "handshake failed"),
            Err(_) => {}
        }
    }

    async fn handshake(&self, mut stream: impl Transport) -> Result<Opened, HandshakeError> {
        let deadline = Instant::now() + HANDSHAKE_TIME;
        // Until its first byte, a connection costs no TLS state.
        if timeout_at(deadline, stream.read_u8()).await?? != tls::FIRST_BYTE {
            return turn_away(Box::new(stream), NOTICE_TO_STRANGERS, WireError::Foreign.into())
                .await;
        }
        paced(&self.turns, Box::pin(self.secure(stream, deadline)).as_mut()).await
    }

    async fn secure(
        &self,
        stream: impl Transport,
        deadline: Instant,
    ) -> Result<Opened, HandshakeError> {
        let (mut stream, key) = timeout_at(deadline, self.tls.accept(stream)).await??;

        let version = match timeout_at(deadline, preamble::read(&mut stream)).await? {
            Ok(version @ preamble::VERSION..=preamble::LATEST) => version,
            Ok(other) => {
                let ours = preamble::encode(preamble::LATEST);
                return turn_away(stream, &ours, HandshakeError::Version(other)).await;
            }
            Err(error) => return turn_away(stream, NOTICE_TO_STRANGERS, error.into()).await,
        };
        timeout_at(deadline, preamble::write_version(&mut stream, version)).await??;

        let mut connection = ToClient::new(stream);
        let opening = timeout_at(deadline, connection.receive()).await;
        let request = |opening: ClientMessage| match opening.version() {
            newer if newer > version => Err(WireError::OutOfPlace),
            _ => Request::new(key, opening).ok_or(WireError::OutOfPlace),
        };
        let (rejection, failure) = match opening.map(|opening| opening.and_then(request)) {
            Ok(Ok(request)) => {
                log(&request, key);
                return Ok(Opened { key, version, connection, request });
            }
            Ok(Err(error)) => (Rejection::BadMessage, error.into()),
            Err(elapsed) => (Rejection::TooSlow, elapsed.into()),
        };
        connection.send(&ServerMessage::Rejected(rejection));
        let _ = timeout(CLOSE_TIME, connection.close()).await;
        Err(failure)
    }
}

/// Sends a last message, closes, and fails with `why`.
async fn turn_away<T>(
    mut stream: Box<dyn Transport>,
    words: &[u8],
    why: HandshakeError,
) -> Result<T, HandshakeError> {
    let parting = async {
        if stream.write_all(words).await.is_ok() {
            ToClient::new(stream).close().await;
        }
    };
    let _ = timeout(CLOSE_TIME, parting).await;
    Err(why)
}

/// Room codes and tokens stay out of the log.
fn log(request: &Request, key: Fingerprint) {
    let player = format_args!("{key:.8}");
    match request {
        Request::Join(join) => info!(player, name = join.player.name.as_str(), "joining"),
        Request::Lobby { .. } => debug!(player, "viewing the lobby"),
        Request::Resume(_) => info!(player, "resuming"),
        Request::Watch { .. } => info!(player, "watching"),
        Request::Scores { .. } => debug!(player, "reading the scores"),
    }
}
