//! Puts the server together.

use std::{net::SocketAddr, sync::Arc, time::SystemTime};

use futures_util::{FutureExt, future::Either};
use tictactoe_protocol::{
    files::DataDir,
    text::Address,
    tls::{Acceptor, Fingerprint},
    tournament::Controls,
};
use tokio::{
    net::TcpListener,
    sync::{Semaphore, mpsc, watch},
};
use tokio_util::{sync::CancellationToken, task::AbortOnDropHandle};
use tracing::warn;

use crate::{
    Config,
    connection::{Admission, Capacity, Greeter, Refusals, Size},
    context::{Context, HostState},
    error::Error,
    forget::Requests,
    key::{identity, key_warning},
    limits,
    listen::{self, Handshaker, Listener, Tls, nearby::Announcer},
    lobby::Lobby,
    match_task::Stalls,
    ssh,
    store::{Opened, Store},
    tournament::Tournament,
    turns::Turns,
};

/// How many finished handshakes may wait for the lobby.
const LOBBY_INBOX: usize = 256;

/// A server that holds its port and its data folder, and is ready to run.
pub struct Server {
    listener: TcpListener,
    address: SocketAddr,
    fingerprint: Fingerprint,
    controls: Option<Controls>,
    parts: Parts<Acceptor>,
}

/// All that a server runs on, besides its listener.
pub(crate) struct Parts<T> {
    pub(crate) config: Config,
    pub(crate) tls: T,
    /// The SSH host key, and the TLS key's fingerprint.
    pub(crate) ssh: Option<(ssh::HostKey, Fingerprint)>,
    pub(crate) stored: Opened,
    pub(crate) tournament: Option<Tournament>,
    pub(crate) requests: Option<Requests>,
    pub(crate) announcer: Option<Announcer>,
    pub(crate) wrong_codes: watch::Sender<u64>,
    pub(crate) wall_clock: fn() -> SystemTime,
}

impl Server {
    /// Takes the port and the data folder, and makes a key on first use.
    pub async fn bind(mut config: Config) -> Result<Self, Error> {
        let wanted = config.listen_address();
        let failed = |source| Error::Listen { address: wanted.clone(), source };
        let listener = listen::listen(&wanted).await.map_err(failed)?;
        let address = listener.local_addr().map_err(failed)?;
        if let Some(public) = config.public_address.as_mut().filter(|public| public.port() == 0) {
            *public = public.with_port(address.port());
        }

        let dir = DataDir::new(config.data_dir.clone());
        if let Some(warning) = key_warning(&dir) {
            warn!("{warning}");
        }
        let identity = identity(&dir)?;
        let fingerprint = identity.fingerprint();
        let host_key = ssh::HostKey::of(&identity).map_err(Error::System)?;
        // The store locks the folder, so no other tournament is writing the file that this one reads.
        let stored = Store::open(&dir, &config).await?;
        let open_tournament = |length| Tournament::open(length, dir.clone(), config.resume);
        let (tournament, controls) = config.tournament.map(open_tournament).transpose()?.unzip();
        let parts = Parts {
            tournament,
            tls: Acceptor::new(&identity).map_err(Error::System)?,
            ssh: config.ssh.then_some((host_key, fingerprint)),
            stored,
            requests: Some(Requests(dir)),
            announcer: Announcer::new(&config, address),
            wrong_codes: watch::Sender::new(0),
            wall_clock: SystemTime::now,
            config,
        };
        Ok(Self { listener, address, fingerprint, controls, parts })
    }

    /// The address that the server listens on, with the real port.
    pub fn local_addr(&self) -> SocketAddr {
        self.address
    }

    /// The configured public address, with the real port.
    pub fn public_address(&self) -> Option<&Address> {
        self.parts.config.public_address.as_ref()
    }

    pub fn fingerprint(&self) -> Fingerprint {
        self.fingerprint
    }

    /// The SSH host key's fingerprint as `ssh` shows it, unless SSH is turned off.
    pub fn ssh_fingerprint(&self) -> Option<String> {
        self.parts.ssh.as_ref().map(|(key, _)| key.fingerprint())
    }

    /// How many wrong room codes a host has been given. The count moves from the tenth on.
    pub fn wrong_codes(&self) -> watch::Receiver<u64> {
        self.parts.wrong_codes.subscribe()
    }

    /// A function that says whether results are being saved, for use while the server runs.
    pub fn saving_check(&self) -> impl Fn() -> bool + use<> {
        let store = self.parts.stored.store.clone();
        move || store.is_saving()
    }

    /// The organiser's hold on the tournament, if the server runs one.
    pub fn controls(&self) -> Option<Controls> {
        self.controls.clone()
    }

    /// Serves until `stop` resolves, then saves every live match to the move. This fails only if
    /// that last save does.
    pub async fn run(self, stop: impl Future<Output = ()>) -> Result<(), Error> {
        self.parts.serve(self.listener, stop).await
    }
}

impl<T: Tls> Parts<T> {
    pub(crate) async fn serve(
        self,
        listener: impl Listener,
        stop: impl Future<Output = ()>,
    ) -> Result<(), Error> {
        let config = self.config;
        let Opened { store, matches, last_id, closer } = self.stored;
        let (to_lobby, arrivals) = mpsc::channel(LOBBY_INBOX);
        let greeter = Arc::new(Greeter {
            lobby: to_lobby,
            admission: Admission::new(config.clone(), store.clone(), self.wrong_codes),
            capacity: Arc::new(Capacity::new(size(&config))),
            refusals: Arc::new(Refusals::new()),
        });

        let stopping = CancellationToken::new();
        let stalls = Stalls::new(self.wall_clock);
        let (host_state_sender, host_state) = watch::channel(HostState::default());
        let context = Context {
            config: config.clone(),
            store: store.clone(),
            capacity: Arc::clone(&greeter.capacity),
            refusals: Arc::clone(&greeter.refusals),
            stalls: stalls.clone(),
            host_state: host_state_sender,
            stop: stopping.clone(),
        };
        let matchmaking = match self.tournament {
            Some(tournament) => Either::Left(tournament.run(context, arrivals)),
            None => {
                let mut lobby = Lobby::new(context, last_id);
                lobby.restore(matches);
                Either::Right(lobby.run(arrivals, self.requests).map(Ok))
            }
        };

        let ssh = self.ssh.map(|(key, fingerprint)| {
            let backend = ssh::Backend {
                config: config.clone(),
                fingerprint,
                greeter: Arc::clone(&greeter),
                store: store.clone(),
                host_state: host_state.clone(),
                turns: Turns::new(1),
                sessions: Arc::new(Semaphore::new(limits::ssh::SESSIONS)),
                stopping: stopping.clone(),
                stopped: CancellationToken::new(),
            };
            ssh::Endpoint::start(key, backend).map(Arc::new)
        });
        let ssh = ssh.transpose().map_err(Error::System)?;

        // Accepting has its own task, so that a crowd of connections cannot starve the lobby.
        let handshaker = Handshaker::new(self.tls, ssh.clone(), Arc::clone(&greeter));
        let accepting = AbortOnDropHandle::new(tokio::spawn(listen::run(listener, handshaker)));

        let announcing = async {
            if let Some(announcer) = self.announcer {
                announcer.run(host_state, stopping.clone()).await;
            }
        };
        let wait_for_stop = async {
            stop.await;
            stopping.cancel();
            accepting.abort();
            // The port is free only once the task has gone.
            let _ = accepting.await;
        };
        let noticing_stalls = stopping.run_until_cancelled(stalls.run());
        let ((), outcome, ..) =
            tokio::join!(biased; wait_for_stop, matchmaking, announcing, noticing_stalls);
        // The matches have been put away first, so an SSH player who is sent home does not leave theirs.
        if let Some(ssh) = ssh {
            ssh.stop().await;
        }
        closer.close().await.and(outcome)
    }
}

fn size(config: &Config) -> Size {
    let allowed = limits::connections_allowed();
    let is_host = config.is_host();
    let usual = match config.tournament {
        Some(_) => limits::TOURNAMENT_SLOTS,
        None if is_host => limits::HOST_SLOTS,
        None => allowed,
    };
    let least_sockets = if is_host { limits::HOST_SOCKETS } else { 0 };
    let wanted = config.max_connections.unwrap_or(usual.min(allowed));
    if wanted > allowed {
        warn!(wanted, allowed, "the open-file limit is too low for --max-connections");
    }
    let slots = wanted.min(allowed);
    Size {
        slots,
        reserved: if is_host { limits::HOST_RESERVED } else { 0 },
        sockets: least_sockets.min(allowed).max(slots + limits::SPARE_SOCKETS),
    }
}
