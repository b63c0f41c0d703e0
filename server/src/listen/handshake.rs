//! Tells TLS from SSH by a new socket's first bytes, and sees it through its handshake.

use std::{io::Cursor, net::SocketAddr, sync::Arc};

use tictactoe_protocol::{
    tls::{self, Acceptor},
    wire::{HANDSHAKE_TIME, Transport, WireError},
};
use tokio::{
    io::{AsyncReadExt, join, split},
    sync::{Semaphore, mpsc},
    time::{Instant, timeout_at},
};
use tracing::info;

use super::pace::paced;
use crate::{
    connection::arrival::Arrival,
    connection::capacity::Permit,
    connection::greeting::{HandshakeError, NOTICE_TO_STRANGERS, greet, turn_away},
    connection::refusals::Refusals,
    limits::HANDSHAKE_STEPS,
    ssh,
};

const SSH_START: [u8; 4] = *b"SSH-";

pub(crate) struct Handshaker {
    tls: Acceptor,
    ssh: Option<ssh::Endpoint>,
    turns: Semaphore,
    lobby: mpsc::Sender<Box<Arrival>>,
    refusals: Arc<Refusals>,
}

impl Handshaker {
    pub(crate) fn new(
        tls: Acceptor,
        ssh: Option<ssh::Endpoint>,
        lobby: mpsc::Sender<Box<Arrival>>,
        refusals: Arc<Refusals>,
    ) -> Self {
        Self { tls, ssh, turns: Semaphore::new(HANDSHAKE_STEPS), lobby, refusals }
    }

    /// `local` is the address that the client has reached.
    pub(super) async fn run(
        self: Arc<Self>,
        id: u64,
        stream: impl Transport,
        local: SocketAddr,
        socket: Permit,
    ) {
        if let Err(reason) = self.handshake(id, stream, local, socket).await
            && self.refusals.note()
        {
            info!(%reason, "handshake failed");
        }
    }

    async fn handshake(
        &self,
        id: u64,
        mut stream: impl Transport,
        local: SocketAddr,
        socket: Permit,
    ) -> Result<(), HandshakeError> {
        let deadline = Instant::now() + HANDSHAKE_TIME;
        // Until its first byte, a connection costs no TLS state.
        let mut start = [timeout_at(deadline, stream.read_u8()).await??, 0, 0, 0];
        if start[0] == tls::FIRST_BYTE {
            let securing = async {
                let (stream, key) = timeout_at(deadline, self.tls.accept(stream)).await??;
                greet(stream, key, deadline).await
            };
            let greeted = paced(&self.turns, Box::pin(securing).as_mut()).await?;
            let _ =
                self.lobby.send(greeted.into_arrival(id, socket, Arc::clone(&self.refusals))).await;
            return Ok(());
        }
        if start[0] == SSH_START[0] {
            timeout_at(deadline, stream.read_exact(&mut start[1..])).await??;
        }
        if start != SSH_START {
            return turn_away(Box::new(stream), NOTICE_TO_STRANGERS, WireError::Foreign.into())
                .await;
        }
        let (read, write) = split(stream);
        let stream = Box::new(join(Cursor::new(start).chain(read), write));
        match &self.ssh {
            Some(ssh) => Box::pin(ssh.log_in(id, stream, local, socket)).await,
            None => {
                Box::pin(ssh::refuse(stream, "SSH is turned off here; use `tictactoe join`")).await
            }
        }
    }
}
