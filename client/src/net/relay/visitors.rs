//! Carries each visitor's bytes between the relay and the host's server.
//!
//! Only the server can tell a friend from a stranger, so it decides who gives way in a flood. There
//! is room here for more visitors than it keeps, and a visitor goes as soon as the server is done.

use std::{io, net::SocketAddr, pin::pin, time::Duration};

use tokio::{
    io::{AsyncReadExt, AsyncWriteExt, copy},
    net::{
        TcpStream,
        tcp::{ReadHalf, WriteHalf},
    },
    sync::watch,
    task::JoinSet,
    time::timeout,
};

use super::{
    control::ControlConnection,
    message::{self, ReadError, ToRelay},
};

const MAX_VISITORS: usize = 512;
/// How long the relay keeps a visitor who has not been accepted.
const ACCEPT_TIME: Duration = Duration::from_secs(10);
/// How long a visitor may leave every buffer on the way full.
const WRITE_TIME: Duration = Duration::from_secs(30);
/// How long a visitor gets to hang up after the server has. Closing first could lose the last bytes.
const CLOSE_TIME: Duration = Duration::from_secs(1);

/// The silence, of two missed heartbeats, after which the link to the relay is taken to be down.
const QUIET_TIME: Duration = Duration::from_millis(1200);

/// The visitors' connections. They outlast the control connection that announced them, and so may
/// survive an outage.
pub(super) struct Visitors {
    server: SocketAddr,
    tasks: JoinSet<io::Result<()>>,
    /// Whether the link to the relay is up. Output is held back while it is not: bytes sent into an
    /// outage arrive only at TCP's next retry, which comes up to as long after the outage as that
    /// has lasted.
    is_link_up: watch::Sender<bool>,
}

impl Visitors {
    pub(super) fn new(server: SocketAddr) -> Self {
        Self { server, tasks: JoinSet::new(), is_link_up: watch::Sender::new(true) }
    }

    /// Takes visitors until `control` fails. While there are too many, the rest wait at the relay.
    pub(super) async fn serve(&mut self, control: &mut ControlConnection) -> ReadError {
        loop {
            if self.tasks.len() >= MAX_VISITORS {
                self.tasks.join_next().await;
            }
            match self.hear(control).await {
                Ok(Some(id)) => {
                    let is_link_up = self.is_link_up.subscribe();
                    self.tasks.spawn(carry(control.relay, id, self.server, is_link_up));
                }
                Ok(None) => {}
                Err(error) => return error,
            }
        }
    }

    /// Waits for the relay's next message, and takes the link to be down while that is overdue.
    async fn hear(&self, control: &mut ControlConnection) -> Result<Option<String>, ReadError> {
        let mut next = pin!(control.next());
        let message = match timeout(QUIET_TIME, &mut next).await {
            Ok(message) => message,
            Err(_) => {
                self.is_link_up.send_replace(false);
                next.await
            }
        };
        if message != Err(ReadError::Silent) {
            self.resume();
        }
        message
    }

    /// Notes that the link to the relay is up.
    pub(super) fn resume(&self) {
        self.is_link_up.send_replace(true);
    }

    /// Waits briefly for the last words of a server that has stopped to reach the relay.
    pub(super) async fn close(self) {
        let _ = timeout(CLOSE_TIME, self.tasks.join_all()).await;
    }
}

async fn carry(
    relay: SocketAddr,
    id: String,
    server: SocketAddr,
    is_link_up: watch::Receiver<bool>,
) -> io::Result<()> {
    let mut visitor = connect(relay).await?;
    message::send(&mut visitor, &ToRelay::Accept(id)).await?;
    let mut server = connect(server).await?;
    let (mut from_visitor, to_visitor) = visitor.split();
    let (from_server, mut to_server) = server.split();

    let mut inward = pin!(async {
        let _ = copy(&mut from_visitor, &mut to_server).await;
        to_server.shutdown().await
    });
    let mut outward = pin!(pass_out(from_server, to_visitor, is_link_up));
    tokio::select! {
        _ = &mut inward => outward.await,
        sent = &mut outward => {
            sent?;
            timeout(CLOSE_TIME, inward).await?
        }
    }
}

async fn connect(address: SocketAddr) -> io::Result<TcpStream> {
    let stream = timeout(ACCEPT_TIME, TcpStream::connect(address)).await??;
    stream.set_nodelay(true)?;
    Ok(stream)
}

/// Copies the server's bytes to a visitor. Unlike `copy`, it waits out an outage, and gives up on a
/// visitor who does not read.
async fn pass_out(
    mut server: ReadHalf<'_>,
    mut visitor: WriteHalf<'_>,
    mut is_link_up: watch::Receiver<bool>,
) -> io::Result<()> {
    let mut bytes = vec![0; 4096];
    while let Ok(count @ 1..) = server.read(&mut bytes).await {
        let _ = is_link_up.wait_for(|&is_up| is_up).await;
        timeout(WRITE_TIME, visitor.write_all(&bytes[..count])).await??;
    }
    visitor.shutdown().await
}
