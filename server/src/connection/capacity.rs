//! How many connections and players the server takes.

use std::sync::Arc;

use tokio::sync::{OwnedSemaphorePermit, Semaphore};

use crate::limits::SPARE_SOCKETS;

/// A share of the capacity, which is given back when it is dropped.
pub(crate) type Permit = OwnedSemaphorePermit;

#[derive(Clone)]
pub(crate) struct Capacity {
    max_connections: usize,
    /// One for each open socket.
    sockets: Arc<Semaphore>,
    /// One for each player and watcher. A seat keeps its place while its player is away, so that
    /// a full server still lets them back.
    places: Arc<Semaphore>,
}

impl Capacity {
    pub(crate) fn new(max_connections: usize) -> Self {
        Self {
            max_connections,
            sockets: Arc::new(Semaphore::new(max_connections + SPARE_SOCKETS)),
            places: Arc::new(Semaphore::new(max_connections)),
        }
    }

    pub(crate) fn has_free_socket(&self) -> bool {
        self.sockets.available_permits() > 0
    }

    /// Waits for a socket to be free.
    pub(crate) async fn take_socket(&self) -> Option<Permit> {
        Arc::clone(&self.sockets).acquire_owned().await.ok()
    }

    /// There is none if the server is full.
    pub(crate) fn take_place(&self) -> Option<Permit> {
        Arc::clone(&self.places).try_acquire_owned().ok()
    }

    /// A permit that takes nothing, for what an SSH connection's own permits cover already.
    pub(crate) fn nothing(&self) -> Option<Permit> {
        Arc::clone(&self.places).try_acquire_many_owned(0).ok()
    }

    /// How many sockets, and how many places, are taken.
    pub(crate) fn in_use(&self) -> (usize, usize) {
        let sockets = self.max_connections + SPARE_SOCKETS - self.sockets.available_permits();
        (sockets, self.max_connections - self.places.available_permits())
    }
}
