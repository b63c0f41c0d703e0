use std::{net::SocketAddr, sync::Arc};

use tictactoe_protocol::{
    files::DataDir,
    tls::{Acceptor, Fingerprint, Identity},
};
use tokio::{net::TcpListener, sync::mpsc};
use tokio_util::{sync::CancellationToken, task::AbortOnDropHandle};

use crate::{
    accept::{self, Listener},
    capacity::Capacity,
    config::Config,
    error::Error,
    forget::Requests,
    limits,
    lobby::Lobby,
    refusals::Refusals,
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
    config: Config,
    capacity: Capacity,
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
        let stored = Store::open(&dir, &config.scope)?;
        let (fingerprint, capacity) = (identity.fingerprint(), Capacity::new(wanted.min(allowed)));
        Ok(Self { listener, address, fingerprint, tls, config, capacity, stored })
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
        let requests = Requests(DataDir::new(self.config.data_dir.clone()));
        serve(
            self.listener,
            self.tls,
            self.config,
            self.capacity,
            self.stored,
            Some(requests),
            stop,
        )
        .await
    }
}

pub(crate) async fn serve(
    listener: impl Listener,
    tls: Acceptor,
    config: Config,
    capacity: Capacity,
    stored: Opened,
    requests: Option<Requests>,
    stop: impl Future<Output = ()>,
) -> Result<(), Error> {
    let Opened { store, matches, last_id, closer } = stored;
    let (to_lobby, arrivals) = mpsc::channel(LOBBY_INBOX);
    let (refusals, stopping) = (Arc::new(Refusals::new()), CancellationToken::new());
    // Accepting has its own task, so that a crowd of connections cannot starve the lobby.
    let accepting = accept::run(listener, tls, to_lobby, capacity.clone(), Arc::clone(&refusals));
    let accepting = AbortOnDropHandle::new(tokio::spawn(accepting));
    let mut lobby = Lobby::new(config, store, capacity, refusals, stopping.clone(), last_id);
    lobby.restore(matches);
    let wait_for_stop = async {
        stop.await;
        stopping.cancel();
        accepting.abort();
        // The port is free only once the task has gone.
        let _ = accepting.await;
    };
    tokio::join!(biased; wait_for_stop, lobby.run(arrivals, requests));
    Ok(closer.close().await?)
}
