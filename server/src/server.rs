use std::{net::SocketAddr, sync::Arc};

use tokio::{net::TcpListener, sync::mpsc};
use tokio_util::sync::CancellationToken;

use crate::{Config, StartError, door, lobby};

/// How many finished handshakes may wait for the lobby.
const LOBBY_INBOX: usize = 256;

/// A server that holds its port and is ready to run.
#[derive(Debug)]
pub struct Server {
    listener: TcpListener,
    address: SocketAddr,
    config: Config,
}

/// What the tasks of one server have in common. None of it is game state.
pub(crate) struct Shared {
    pub(crate) config: Config,
    pub(crate) stop: CancellationToken,
}

impl Server {
    /// Takes the port.
    pub async fn bind(config: Config) -> Result<Self, StartError> {
        let failed = |source| StartError::Listen { address: config.listen.clone(), source };
        let listener = door::listen(&config.listen).await.map_err(failed)?;
        let address = listener.local_addr().map_err(failed)?;
        Ok(Self { listener, address, config })
    }

    /// The address that it listens on, with the real port.
    pub fn local_addr(&self) -> SocketAddr {
        self.address
    }

    /// Serves until `stop` resolves, then closes every connection.
    pub async fn run(self, stop: impl Future<Output = ()>) {
        let shared = Arc::new(Shared { config: self.config, stop: CancellationToken::new() });
        let (to_lobby, arrivals) = mpsc::channel(LOBBY_INBOX);
        let door = async {
            tokio::select! {
                () = stop => {}
                () = door::run(self.listener, to_lobby) => {}
            }
            shared.stop.cancel();
        };
        tokio::join!(door, lobby::run(arrivals, Arc::clone(&shared)));
    }
}
