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

use rusqlite::Connection;
use tictactoe_protocol::{
    rules::Match,
    tls::{Acceptor, Fingerprint},
    wire::Standing,
};
use tokio::{io::DuplexStream, sync::mpsc, task::JoinHandle};

use crate::{
    Config, Error,
    accept::Listener,
    limits::SPARE_SOCKETS,
    server::serve,
    shared::Shared,
    store::{self, Store},
};

const MAX_CONNECTIONS: usize = 16;

/// A store in memory, which outlives the servers that use it.
pub struct Disk {
    uri: String,
    _keeper: Connection,
}

impl Disk {
    /// An empty store.
    pub fn new() -> rusqlite::Result<Self> {
        static DISKS: AtomicUsize = AtomicUsize::new(0);
        let uri = format!("file:/disk-{}?vfs=memdb", DISKS.fetch_add(1, Relaxed));
        let keeper = Connection::open(&uri)?;
        store::create_schema(&keeper).map(|()| Self { uri, _keeper: keeper })
    }

    /// How many matches it holds.
    pub fn matches(&self) -> rusqlite::Result<u64> {
        Connection::open(&self.uri)?.query_row("SELECT count(*) FROM matches", [], |row| row.get(0))
    }
}

/// A running server.
pub struct Simulated {
    shared: Arc<Shared>,
    task: JoinHandle<Result<(), Error>>,
    store_tasks: [JoinHandle<()>; 2],
}

impl Simulated {
    /// Serves the streams that come from `incoming`. The store runs on the caller's runtime.
    pub fn start(
        config: Config,
        tls: Acceptor,
        disk: &Disk,
        incoming: mpsc::Receiver<DuplexStream>,
    ) -> rusqlite::Result<Self> {
        let (writer, reader) = (Connection::open(&disk.uri)?, Connection::open(&disk.uri)?);
        let (store, stored, work) =
            Store::over(writer, reader, disk.uri.clone().into(), &config.scope)?;
        let shared = Arc::new(Shared::new(config, store, MAX_CONNECTIONS));
        shared.witness.is_on.store(true, Relaxed);
        let stop = shared.stop.clone().cancelled_owned();
        let task = tokio::spawn(serve(incoming, tls, Arc::clone(&shared), stored, stop));
        Ok(Self { shared, task, store_tasks: work.map(tokio::spawn) })
    }

    /// Everyone's record.
    pub async fn leaderboard(&self) -> Option<Vec<Standing>> {
        self.shared.store.leaderboard(u32::MAX, Fingerprint([0; 32])).await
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

    /// Stops as `kill -9` does.
    pub async fn crash(&mut self) {
        self.store_tasks.iter().for_each(JoinHandle::abort);
        self.task.abort();
        let _ = (&mut self.task).await;
        self.shared.stop.cancel();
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
