//! A server inside the client.

use std::net::{IpAddr, Ipv4Addr, SocketAddr};

use tictactoe_protocol::{
    text::{Address, RoomCode},
    tls::Fingerprint,
};
use tictactoe_server::{Config, Error, Scope, Server};
use tokio::{sync::oneshot, task::JoinHandle};

use super::Invitation;

pub(crate) struct Host {
    /// Where this client reaches the server.
    pub(crate) address: Address,
    pub(crate) key: Fingerprint,
    pub(crate) invitation: Invitation,
    stop: oneshot::Sender<()>,
    server: JoinHandle<Result<(), Error>>,
}

impl Host {
    pub(crate) async fn start(mut config: Config, room: Option<&RoomCode>) -> Result<Self, Error> {
        config.scope = Scope::Hosted(room.cloned());
        let server = Server::bind(config).await?;
        let listening = server.local_addr();
        let (stop, stopped) = oneshot::channel();
        Ok(Self {
            address: reachable(listening).into(),
            key: server.fingerprint(),
            invitation: Invitation::new(listening, room),
            stop,
            server: tokio::spawn(server.run(async { stopped.await.unwrap_or(()) })),
        })
    }

    /// Returns once the friend has been sent the end of the match.
    pub(crate) async fn stop(self) -> Result<(), Error> {
        drop(self.stop);
        self.server.await.map_err(|error| Error::System(error.into()))?
    }
}

/// "Every interface" is no place to connect to, but it includes IPv4 loopback in both families.
pub(super) fn reachable(mut listening: SocketAddr) -> SocketAddr {
    if listening.ip().is_unspecified() {
        listening.set_ip(IpAddr::V4(Ipv4Addr::LOCALHOST));
    }
    listening
}
