use std::sync::{
    Arc, Mutex,
    atomic::{AtomicU64, Ordering::Relaxed},
};

use tokio::{
    sync::{OwnedSemaphorePermit, Semaphore},
    time::Instant,
};
use tokio_util::sync::CancellationToken;

use crate::{
    Config,
    limits::{self, Allowance},
    store::Store,
};

/// What the tasks of one server have in common. None of it is game state.
pub(crate) struct Shared {
    pub(crate) config: Config,
    pub(crate) store: Store,
    pub(crate) stop: CancellationToken,
    /// One for each open socket.
    pub(crate) sockets: Arc<Semaphore>,
    /// One for each player and watcher. A seat keeps its place while its player is away, so that
    /// a full server still lets them back.
    pub(crate) places: Arc<Semaphore>,
    pub(crate) leaderboards: Semaphore,
    /// Connections turned away since the last status line.
    pub(crate) refusals: AtomicU64,
    stranger_logs: Mutex<Allowance>,
    #[cfg(feature = "simulation")]
    pub(crate) witness: crate::simulation::Witness,
}

impl Shared {
    pub(crate) fn new(config: Config, store: Store, max_connections: usize) -> Self {
        Self {
            config,
            store,
            leaderboards: Semaphore::new(limits::LEADERBOARDS),
            refusals: AtomicU64::new(0),
            stop: CancellationToken::new(),
            sockets: Arc::new(Semaphore::new(max_connections + limits::SPARE_SOCKETS)),
            places: Arc::new(Semaphore::new(max_connections)),
            stranger_logs: Mutex::new(limits::STRANGER_LOGS),
            #[cfg(feature = "simulation")]
            witness: Default::default(),
        }
    }

    pub(crate) fn take_place(&self) -> Option<OwnedSemaphorePermit> {
        Arc::clone(&self.places).try_acquire_owned().ok()
    }

    /// Counts a connection that was turned away. Returns whether the log has room for it.
    pub(crate) fn note_refusal(&self) -> bool {
        self.refusals.fetch_add(1, Relaxed);
        self.stranger_logs.lock().is_ok_and(|mut logs| logs.spend(Instant::now()))
    }
}
