use std::{net::SocketAddr, sync::Arc};

use tictactoe_protocol::{
    files::DataDir,
    tls::{Acceptor, Fingerprint, Identity},
};
use tokio::{net::TcpListener, sync::mpsc};

use crate::{
    Config, Error,
    accept::{self, Listener},
    limits,
    lobby::Lobby,
    shared::Shared,
    store::{Opened, Store},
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
    stored: Opened,
}

impl Server {
    /// Takes the port and the data folder, and makes a key on first use.
    pub async fn bind(config: Config) -> Result<Self, Error> {
        let allowed = limits::connections_allowed();
        let wanted = config.max_connections.unwrap_or(allowed);
        if wanted > allowed {
            tracing::warn!(wanted, allowed, "the open-file limit is too low for --max-connections");
        }
        let failed = |source| Error::Listen { address: config.listen.clone(), source };
        let listener = accept::listen(&config.listen).await.map_err(failed)?;
        let address = listener.local_addr().map_err(failed)?;
        let dir = DataDir::new(config.data_dir.clone());

        let identity = Identity::load_or_create(&dir, KEY_FILE)?;
        let tls = Acceptor::new(&identity).map_err(Error::System)?;
        let (store, stored) = Store::open(&dir, &config.scope)?;
        let shared = Arc::new(Shared::new(config, store, wanted.min(allowed)));
        Ok(Self { listener, address, fingerprint: identity.fingerprint(), tls, shared, stored })
    }

    /// The address that it listens on, with the real port.
    pub fn local_addr(&self) -> SocketAddr {
        self.address
    }

    /// What clients know it by.
    pub fn fingerprint(&self) -> Fingerprint {
        self.fingerprint
    }

    /// Serves until `stop` resolves, then saves every live match to the move.
    /// It fails only if that last save does.
    pub async fn run(self, stop: impl Future<Output = ()>) -> Result<(), Error> {
        serve(self.listener, self.tls, self.shared, self.stored, stop).await
    }
}

pub(crate) async fn serve(
    listener: impl Listener,
    tls: Acceptor,
    shared: Arc<Shared>,
    stored: Opened,
    stop: impl Future<Output = ()>,
) -> Result<(), Error> {
    let (to_lobby, arrivals) = mpsc::channel(LOBBY_INBOX);
    // A task of its own, so that a crowd at the door does not use up the lobby's turn.
    let accepting = tokio::spawn(accept::run(listener, tls, to_lobby, Arc::clone(&shared)));
    let stopping = async {
        stop.await;
        shared.stop.cancel();
        let _ = accepting.await;
    };
    let lobby = Lobby::new(Arc::clone(&shared), stored.matches, stored.last_id);
    tokio::join!(biased; stopping, lobby.run(arrivals));
    Ok(stored.closer.close().await?)
}
