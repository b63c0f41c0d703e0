//! The real server on a network that a test provides. No part of the public API.

use std::{
    collections::BTreeMap,
    io,
    net::{Ipv4Addr, SocketAddr},
    sync::{
        Arc, Mutex, PoisonError,
        atomic::{AtomicBool, AtomicUsize, Ordering::Relaxed},
    },
};

use tictactoe_protocol::{rules::Match, tls::Acceptor};
use tokio::{io::DuplexStream, sync::mpsc, task::JoinHandle};

use crate::{Config, door::Listener, limits::SPARE_SOCKETS, server::serve, shared::Shared};

const MAX_CONNECTIONS: usize = 16;

/// A running server.
pub struct Simulated {
    shared: Arc<Shared>,
    task: JoinHandle<()>,
}

impl Simulated {
    /// Serves the streams that come from `incoming`.
    pub fn start(config: Config, tls: Acceptor, incoming: mpsc::Receiver<DuplexStream>) -> Self {
        let shared = Arc::new(Shared::new(config, MAX_CONNECTIONS));
        shared.witness.is_on.store(true, Relaxed);
        let stop = shared.stop.clone().cancelled_owned();
        Self { task: tokio::spawn(serve(incoming, tls, Arc::clone(&shared), stop)), shared }
    }

    /// Every state that clients were sent, by match.
    pub fn history(&self) -> BTreeMap<u64, Vec<Match>> {
        self.shared.witness.views.lock().unwrap_or_else(PoisonError::into_inner).clone()
    }

    /// How many sockets, places and entries in the lobby are in use.
    pub fn in_use(&self) -> [usize; 3] {
        [
            MAX_CONNECTIONS + SPARE_SOCKETS - self.shared.sockets.available_permits(),
            MAX_CONNECTIONS - self.shared.places.available_permits(),
            self.shared.witness.directory.load(Relaxed),
        ]
    }

    /// Stops as SIGTERM does.
    pub async fn stop(&mut self) {
        self.shared.stop.cancel();
        let _ = (&mut self.task).await;
    }
}

/// What the server has told, and how much it remembers.
#[derive(Default)]
pub(crate) struct Witness {
    /// `cargo test` builds the real server with this feature too, and there it must keep nothing.
    is_on: AtomicBool,
    views: Mutex<BTreeMap<u64, Vec<Match>>>,
    directory: AtomicUsize,
}

impl Witness {
    pub(crate) fn note_view(&self, id: u64, game: Match) {
        if self.is_on.load(Relaxed) {
            let mut views = self.views.lock().unwrap_or_else(PoisonError::into_inner);
            views.entry(id).or_default().push(game);
        }
    }

    pub(crate) fn note_directory(&self, size: usize) {
        self.directory.store(size, Relaxed);
    }
}

impl Listener for mpsc::Receiver<DuplexStream> {
    type Stream = DuplexStream;

    async fn accept(&mut self) -> io::Result<(DuplexStream, SocketAddr)> {
        let stream = self.recv().await.ok_or(io::ErrorKind::NotConnected)?;
        Ok((stream, (Ipv4Addr::LOCALHOST, 0).into()))
    }
}
