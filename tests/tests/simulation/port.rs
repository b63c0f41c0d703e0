//! The server's port, and the handshake on it.

use std::{
    io,
    net::{Ipv4Addr, SocketAddr},
};

use tictactoe_protocol::{
    tls::{FIRST_BYTE, Fingerprint, HandshakeError, any_key},
    wire::Transport,
};
use tictactoe_server::simulation::{Accepted, Listener, Tls};
use tictactoe_ui::ConnectError;
use tokio::{
    io::{AsyncReadExt, AsyncWriteExt, DuplexStream, duplex},
    sync::{mpsc, watch},
};

use crate::keys;

/// Leads to whichever server is running.
#[derive(Clone)]
pub(crate) struct Port {
    pub(crate) security: Security,
    /// The key that clients know the server by.
    pub(crate) key: Fingerprint,
    streams: watch::Sender<mpsc::Sender<DuplexStream>>,
}

#[derive(Clone, Copy)]
pub(crate) enum Security {
    Tls,
    /// A client just says which key it has. TLS would cost more than all the rest of a run.
    Trust,
}

pub(crate) struct Incoming(mpsc::Receiver<DuplexStream>);

impl Port {
    pub(crate) fn new(security: Security) -> Self {
        Self {
            security,
            key: Fingerprint([0; 32]),
            streams: watch::Sender::new(mpsc::channel(1).0),
        }
    }

    pub(crate) fn listen(&self) -> Incoming {
        let (streams, incoming) = mpsc::channel(16);
        self.streams.send_replace(streams);
        Incoming(incoming)
    }

    pub(crate) fn connect(&self) -> Result<DuplexStream, ConnectError> {
        let (socket, accepted) = duplex(1 << 16);
        self.streams.borrow().try_send(accepted).map_err(|_| ConnectError::Refused)?;
        Ok(socket)
    }

    /// The client's side of the handshake.
    pub(crate) async fn secure(
        &self,
        mut socket: DuplexStream,
        player: usize,
    ) -> Result<Box<dyn Transport>, ConnectError> {
        let key = &keys::PLAYERS[player];
        if let Security::Tls = self.security {
            let secured = key.tls.connect(socket, any_key).await;
            return Ok(secured.map_err(|HandshakeError::Wire(error)| error)?.0);
        }
        // As with TLS, a server that has gone shows only when it is read from.
        let _ = socket.write_all(&[&[FIRST_BYTE], &key.id.0[..]].concat()).await;
        Ok(Box::new(socket))
    }
}

impl Listener for Incoming {
    type Stream = DuplexStream;

    async fn accept(&mut self) -> io::Result<Accepted<DuplexStream>> {
        let stream = self.0.recv().await.ok_or(io::ErrorKind::NotConnected)?;
        let nowhere = SocketAddr::from((Ipv4Addr::LOCALHOST, 0));
        Ok(Accepted { stream, from: nowhere, local: nowhere })
    }
}

impl Tls for Security {
    async fn accept(
        &self,
        mut stream: impl Transport,
    ) -> io::Result<(Box<dyn Transport>, Fingerprint)> {
        if let Self::Tls = self {
            return keys::SERVER.accept(stream).await;
        }
        let mut key = [0; 32];
        stream.read_exact(&mut key).await?;
        Ok((Box::new(stream), Fingerprint(key)))
    }
}
