use std::{net::SocketAddr, sync::Arc};

use tictactoe_protocol::{
    files::DataDir,
    tls::{Acceptor, Fingerprint, Identity},
};
use tokio::{net::TcpListener, sync::mpsc};

use crate::{
    Config, StartError,
    door::{self, Listener},
    limits,
    lobby::Lobby,
    shared::Shared,
};

const KEY_FILE: &str = "server.key";
/// How many finished handshakes may wait for the lobby.
const LOBBY_INBOX: usize = 256;

/// A server that holds its port and its data folder, and is ready to run.
pub struct Server {
    listener: TcpListener,
    address: SocketAddr,
    fingerprint: Fingerprint,
    tls: Acceptor,
    shared: Arc<Shared>,
}

impl Server {
    /// Takes the port and the data folder, and makes a key on first use.
    pub async fn bind(config: Config) -> Result<Self, StartError> {
        let allowed = limits::connections_allowed();
        let wanted = config.max_connections.unwrap_or(allowed);
        if wanted > allowed {
            tracing::warn!(wanted, allowed, "the open-file limit is too low for --max-connections");
        }
        let failed = |source| StartError::Listen { address: config.listen.clone(), source };
        let listener = door::listen(&config.listen).await.map_err(failed)?;
        let address = listener.local_addr().map_err(failed)?;
        let dir = DataDir::new(config.data_dir.clone());
        let identity = Identity::load_or_create(&dir, KEY_FILE)?;
        let tls = Acceptor::new(&identity).map_err(StartError::System)?;
        let shared = Arc::new(Shared::new(config, wanted.min(allowed)));
        Ok(Self { listener, address, fingerprint: identity.fingerprint(), tls, shared })
    }

    /// The address that it listens on, with the real port.
    pub fn local_addr(&self) -> SocketAddr {
        self.address
    }

    /// What clients know it by.
    pub fn fingerprint(&self) -> Fingerprint {
        self.fingerprint
    }

    /// Serves until `stop` resolves, then closes every connection.
    pub async fn run(self, stop: impl Future<Output = ()>) {
        serve(self.listener, self.tls, self.shared, stop).await;
    }
}

pub(crate) async fn serve(
    listener: impl Listener,
    tls: Acceptor,
    shared: Arc<Shared>,
    stop: impl Future<Output = ()>,
) {
    let (to_lobby, arrivals) = mpsc::channel(LOBBY_INBOX);
    // A task of its own, so that a crowd at the door does not use up the lobby's turn.
    let door = tokio::spawn(door::run(listener, tls, to_lobby, Arc::clone(&shared)));
    let stopping = async {
        stop.await;
        shared.stop.cancel();
        let _ = door.await;
    };
    tokio::join!(biased; stopping, Lobby::new(Arc::clone(&shared)).run(arrivals));
}
