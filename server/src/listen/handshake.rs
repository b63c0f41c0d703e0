//! Tells TLS from SSH by a new socket's first bytes, and sees it through its handshake.

use std::{
    io::{self, Cursor},
    sync::Arc,
};

use tictactoe_protocol::{
    PlayerId,
    tls::{self, Acceptor, Fingerprint},
    wire::{HANDSHAKE_TIME, Transport, WireError},
};
use tokio::{
    io::{AsyncReadExt, join, split},
    time::{Instant, timeout_at},
};
use tracing::{debug, info};

use super::socket::Accepted;
use crate::{
    connection::{
        Caller, Evictee, Greeter, GreetingError, NOTICE_TO_STRANGERS, Origin, SocketPermit,
        turn_away,
    },
    limits::HANDSHAKE_STEPS,
    ssh,
    turns::Turns,
};

const SSH_START: [u8; 4] = *b"SSH-";

/// The server's side of TLS, or what a simulation has in its place.
pub trait Tls: Send + Sync + 'static {
    /// Takes a stream whose first byte has been read, and returns it with the key that it has proved.
    fn accept(
        &self,
        stream: impl Transport,
    ) -> impl Future<Output = io::Result<(Box<dyn Transport>, Fingerprint)>> + Send;
}

impl Tls for Acceptor {
    async fn accept(
        &self,
        stream: impl Transport,
    ) -> io::Result<(Box<dyn Transport>, Fingerprint)> {
        Self::accept(self, stream).await
    }
}

pub(crate) struct Handshaker<T> {
    tls: T,
    ssh: Option<Arc<ssh::Endpoint>>,
    turns: Turns,
    pub(super) greeter: Arc<Greeter>,
}

impl<T: Tls> Handshaker<T> {
    pub(crate) fn new(tls: T, ssh: Option<Arc<ssh::Endpoint>>, greeter: Arc<Greeter>) -> Self {
        Self { tls, ssh, turns: Turns::new(HANDSHAKE_STEPS), greeter }
    }

    /// The connection can be evicted from now on, even before the returned future is polled.
    pub(super) fn start<S: Transport>(
        self: Arc<Self>,
        id: u64,
        accepted: Accepted<S>,
        origin: Origin,
        socket: SocketPermit,
    ) -> impl Future<Output = ()> {
        let unfinished = self.greeter.capacity.evictable.join(origin, Evictee::Handshake);
        async move {
            let handshake = Box::pin(self.handshake(id, accepted, origin, socket));
            let outcome = match unfinished.run(handshake).await {
                Some(Ok(Some(connection))) => Box::pin(self.log_in(connection)).await,
                Some(outcome) => outcome.map(drop),
                None => Err(GreetingError::Evicted),
            };
            if let Err(reason) = outcome
                && self.greeter.refusals.note("Handshake")
            {
                info!(%reason, "handshake failed");
            }
        }
    }

    /// Returns the connection if it turns out to be SSH, whose login is still to come.
    async fn handshake(
        &self,
        id: u64,
        accepted: Accepted<impl Transport>,
        origin: Origin,
        socket: SocketPermit,
    ) -> Result<Option<ssh::Incoming>, GreetingError> {
        let Accepted { mut stream, local, .. } = accepted;
        let deadline = Instant::now() + HANDSHAKE_TIME;
        // Until its first byte, a connection costs no TLS state.
        let Ok(first) = timeout_at(deadline, stream.read_u8()).await? else {
            // That is how a health check sees whether the port is open.
            debug!("connection closed");
            return Ok(None);
        };
        let mut start = [first, 0, 0, 0];
        if start[0] == tls::FIRST_BYTE {
            let greeting = Box::pin(async {
                let (stream, key) = timeout_at(deadline, self.tls.accept(stream)).await??;
                let caller = Caller {
                    id,
                    origin,
                    key: PlayerId::Key(key),
                    slot: None,
                    may_take_slot: true,
                    socket: Some(socket),
                    is_probed: None,
                };
                self.greeter.greet(stream, caller, deadline).await
            });
            let arrival = self.turns.pace(greeting).await?;
            Box::pin(self.greeter.admit(arrival, deadline)).await;
            return Ok(None);
        }

        if start[0] == SSH_START[0] {
            timeout_at(deadline, stream.read_exact(&mut start[1..])).await??;
        }
        if start != SSH_START {
            let why = WireError::Foreign.into();
            return turn_away(Box::new(stream), NOTICE_TO_STRANGERS, why).await;
        }
        let (read, write) = split(stream);
        let stream = Box::new(join(Cursor::new(start).chain(read), write));
        Ok(Some(ssh::Incoming { id, origin, local, stream, socket }))
    }

    async fn log_in(&self, connection: ssh::Incoming) -> Result<(), GreetingError> {
        match &self.ssh {
            Some(ssh) => ssh.log_in(connection).await,
            None => {
                ssh::refuse(connection.stream, "SSH is turned off here; use `tictactoe join`").await
            }
        }
    }
}
