use std::{net::SocketAddr, sync::Arc, time::SystemTime};

use tictactoe_protocol::{
    files::DataDir,
    tls::{Acceptor, Fingerprint, Identity},
};
use tokio::{net::TcpListener, sync::mpsc};
use tokio_util::{sync::CancellationToken, task::AbortOnDropHandle};
use tracing::warn;

use crate::{
    config::Config,
    connection::capacity::Capacity,
    connection::refusals::Refusals,
    error::Error,
    forget::Requests,
    limits,
    listen::nearby::Announcer,
    listen::{self, Handshaker, Listener},
    lobby::Lobby,
    match_task::Stalls,
    ssh,
    store::{self, Opened, Store},
};

const KEY_FILE: &str = "server.key";
/// How many finished handshakes may wait for the lobby.
const LOBBY_INBOX: usize = 256;

/// A server that holds its port and its data folder, and is ready to run.
pub struct Server {
    listener: TcpListener,
    address: SocketAddr,
    fingerprint: Fingerprint,
    parts: Parts,
}

/// All that a server runs on, besides its listener.
pub(crate) struct Parts {
    pub(crate) tls: Acceptor,
    pub(crate) ssh: Option<(ssh::HostKey, Fingerprint)>,
    pub(crate) config: Config,
    pub(crate) capacity: Capacity,
    pub(crate) stored: Opened,
    pub(crate) requests: Option<Requests>,
    pub(crate) announcer: Option<Announcer>,
    pub(crate) wall_clock: fn() -> SystemTime,
}

impl Server {
    /// Takes the port and the data folder, and makes a key on first use.
    pub async fn bind(config: Config) -> Result<Self, Error> {
        let allowed = limits::connections_allowed();
        let wanted = config.max_connections.unwrap_or(allowed);
        if wanted > allowed {
            warn!(wanted, allowed, "the open-file limit is too low for --max-connections");
        }
        let failed = |source| Error::Listen { address: config.listen.clone(), source };
        let listener = listen::listen(&config.listen).await.map_err(failed)?;
        let address = listener.local_addr().map_err(failed)?;
        let dir = DataDir::new(config.data_dir.clone());

        if let Some(warning) = key_warning(&dir) {
            warn!("{warning}");
        }
        let identity = Identity::load_or_create(&dir, KEY_FILE)?;
        let tls = Acceptor::new(&identity).map_err(Error::System)?;
        let stored = Store::open(&dir, &config).await?;
        let (fingerprint, capacity) = (identity.fingerprint(), Capacity::new(wanted.min(allowed)));
        let ssh = if config.ssh {
            Some((ssh::HostKey::of(&identity).map_err(Error::System)?, fingerprint))
        } else {
            None
        };
        let (requests, announcer) = (Some(Requests(dir)), Announcer::new(&config, address));
        let parts = Parts {
            tls,
            ssh,
            config,
            capacity,
            stored,
            requests,
            announcer,
            wall_clock: SystemTime::now,
        };
        Ok(Self { listener, address, fingerprint, parts })
    }

    /// The address that it listens on, with the real port.
    pub fn local_addr(&self) -> SocketAddr {
        self.address
    }

    /// What clients know it by.
    pub fn fingerprint(&self) -> Fingerprint {
        self.fingerprint
    }

    /// Its SSH host key's fingerprint as `ssh` shows it, unless SSH is turned off.
    pub fn ssh_fingerprint(&self) -> Option<String> {
        self.parts.ssh.as_ref().map(|(key, _)| key.fingerprint())
    }

    /// Serves until `stop` resolves, then saves every live match to the move.
    /// It fails only if that last save does.
    pub async fn run(self, stop: impl Future<Output = ()>) -> Result<(), Error> {
        self.parts.serve(self.listener, stop).await
    }
}

impl Parts {
    pub(crate) async fn serve(
        self,
        listener: impl Listener,
        stop: impl Future<Output = ()>,
    ) -> Result<(), Error> {
        let Self { tls, ssh, config, capacity, stored, requests, announcer, wall_clock } = self;
        let Opened { store, matches, last_id, closer } = stored;
        let (to_lobby, arrivals) = mpsc::channel(LOBBY_INBOX);
        let (refusals, stopping) = (Arc::new(Refusals::new()), CancellationToken::new());
        let ssh = ssh.map(|(key, fingerprint)| {
            let scope = config.scope.clone();
            ssh::start(
                key,
                ssh::Game {
                    scope,
                    fingerprint,
                    lobby: to_lobby.clone(),
                    store: store.clone(),
                    capacity: capacity.clone(),
                    refusals: Arc::clone(&refusals),
                },
            )
        });
        let (endpoint, ssh_thread) = ssh.transpose().map_err(Error::System)?.unzip();

        // Accepting has its own task, so that a crowd of connections cannot starve the lobby.
        let handshaker = Handshaker::new(tls, endpoint, to_lobby, Arc::clone(&refusals));
        let accepting = listen::run(listener, handshaker, capacity.clone(), Arc::clone(&refusals));
        let accepting = AbortOnDropHandle::new(tokio::spawn(accepting));
        let stalls = Stalls::new(wall_clock);
        let mut lobby =
            Lobby::new(config, store, capacity, refusals, stalls, stopping.clone(), last_id);
        lobby.restore(matches);
        let is_full = lobby.is_full();
        let announcing = async {
            if let Some(announcer) = announcer {
                announcer.run(is_full, stopping.clone()).await;
            }
        };
        let wait_for_stop = async {
            stop.await;
            stopping.cancel();
            accepting.abort();
            // The port is free only once the task has gone.
            let _ = accepting.await;
        };
        tokio::join!(biased; wait_for_stop, lobby.run(arrivals, requests), announcing);
        // The matches have been put away first, so an SSH player who is sent home does not leave theirs.
        if let Some(ssh_thread) = ssh_thread {
            ssh_thread.stop().await;
        }
        closer.close().await
    }
}

/// What the owner of a server that is about to start in `dir` should know about its key.
pub fn key_warning(dir: &DataDir) -> Option<String> {
    let path = dir.path(KEY_FILE).ok()?;
    if path.exists() {
        return dir.exposure(KEY_FILE);
    }
    store::path(dir).ok()?.exists().then(|| {
        format!(
            "{} is missing, so a new key is made. Players who have been here will be warned of \
             a different key, and ssh will refuse to connect. Restore the old file to avoid that",
            path.display()
        )
    })
}
