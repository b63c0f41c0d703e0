//! From a private stream and a proved key to the lobby: the preambles, and the opening message.

use std::{io, sync::Arc};

use tictactoe_protocol::wire::{
    FromClient, HANDSHAKE_TIME, Opening, Rejection, ServerMessage, ToClient, Transport, WireError,
    preamble,
};
use tokio::{
    io::AsyncWriteExt,
    sync::mpsc,
    time::{Instant, error::Elapsed, timeout, timeout_at},
};

use super::{
    admission::Admission,
    capacity::Capacity,
    peer::{Caller, Peer},
    refusals::Refusals,
};
use crate::limits::CLOSE_TIME;

/// A browser shows this, and it reads well enough in any other tool.
pub(crate) const NOTICE_TO_STRANGERS: &[u8] = b"HTTP/1.0 400 Bad Request\r\nContent-Type: text/plain\r\n\r\n\
    This is a tictactoe server. Apart from SSH, it speaks only TLS. To play, run: tictactoe join ADDRESS\r\n";

#[derive(Debug, thiserror::Error)]
pub(crate) enum GreetingError {
    #[error("no handshake within {HANDSHAKE_TIME:?}")]
    Slow(#[from] Elapsed),
    #[error("the client speaks protocol version {0} and this server {v}", v = preamble::VERSION)]
    Version(u16),
    #[error("it gave way to a newer connection")]
    Evicted,
    #[error("{0}")]
    Ssh(&'static str),
    #[error(transparent)]
    Wire(#[from] WireError),
}

impl From<io::Error> for GreetingError {
    fn from(error: io::Error) -> Self {
        Self::Wire(error.into())
    }
}

/// A client that has said what it wants.
pub(crate) struct Arrival {
    pub(crate) peer: Box<Peer>,
    pub(crate) opening: Opening,
}

/// The way to the lobby, for installed clients and for SSH players' uis alike.
pub(crate) struct Greeter {
    pub(crate) lobby: mpsc::Sender<Arrival>,
    pub(crate) admission: Admission,
    pub(crate) capacity: Arc<Capacity>,
    pub(crate) refusals: Arc<Refusals>,
}

impl Greeter {
    pub(crate) async fn greet(
        &self,
        mut stream: Box<dyn Transport>,
        caller: Caller,
        deadline: Instant,
    ) -> Result<Arrival, GreetingError> {
        let opened = Instant::now();
        match timeout_at(deadline, preamble::read(&mut stream)).await? {
            Ok(preamble::VERSION) => timeout_at(deadline, preamble::write(&mut stream)).await??,
            Ok(other) => {
                let ours = preamble::encode(preamble::VERSION);
                return turn_away(stream, &ours, GreetingError::Version(other)).await;
            }
            Err(WireError::Foreign) => {
                return turn_away(stream, NOTICE_TO_STRANGERS, WireError::Foreign.into()).await;
            }
            Err(error) => return Err(error.into()),
        }

        let mut connection = ToClient::new(stream);
        let (rejection, error) = match timeout_at(deadline, connection.receive()).await {
            Ok(Ok(FromClient::Opening(opening))) => {
                let peer = Peer::new(caller, connection, opened, Arc::clone(&self.refusals));
                return Ok(Arrival { peer: Box::new(peer), opening });
            }
            Ok(Ok(FromClient::Message(_))) => (Rejection::BadMessage, WireError::OutOfPlace.into()),
            Ok(Err(error)) => (Rejection::BadMessage, error.into()),
            Err(elapsed) => (Rejection::TooSlow, elapsed.into()),
        };
        connection.send(&ServerMessage::Rejected(rejection));
        let _ = timeout(CLOSE_TIME, connection.close()).await;
        Err(error)
    }

    /// Passes `arrival` to the lobby, or else rejects it. Returns whether it was passed on.
    pub(crate) async fn admit(&self, arrival: Arrival, deadline: Instant) -> bool {
        let check = self.admission.check(arrival.peer.origin, arrival.peer.key, &arrival.opening);
        match timeout_at(deadline, check).await.unwrap_or(Err(Rejection::TooSlow)) {
            Ok(()) => self.lobby.send(arrival).await.is_ok(),
            Err(reason) => {
                arrival.peer.reject(reason);
                false
            }
        }
    }
}

#[cfg(test)]
impl Greeter {
    /// The greeter of a dedicated server whose lobby has gone.
    pub(crate) fn without_lobby(store: crate::store::Store, size: super::Size) -> Arc<Self> {
        Arc::new(Self {
            lobby: mpsc::channel(1).0,
            admission: Admission::new(Default::default(), store, Default::default()),
            capacity: Arc::new(Capacity::new(size)),
            refusals: Arc::new(Refusals::new()),
        })
    }
}

/// Sends a last message, closes, and fails with `why`.
pub(crate) async fn turn_away<T>(
    mut stream: Box<dyn Transport>,
    message: &[u8],
    why: GreetingError,
) -> Result<T, GreetingError> {
    let closing = async {
        if stream.write_all(message).await.is_ok() {
            ToClient::new(stream).close().await;
        }
    };
    let _ = timeout(CLOSE_TIME, closing).await;
    Err(why)
}
