//! How many sockets and players the server takes.
//!
//! A *socket* is an open connection of any kind. A *slot* is one of `--max-connections`. There are
//! always more sockets than slots, and a socket without a slot can be evicted, so a player whose
//! seat has kept their slot can always get back in.

use std::{sync::Arc, time::Duration};

use tokio::{
    sync::{OwnedSemaphorePermit, Semaphore},
    time::timeout,
};

use super::{eviction::EvictionQueue, origin::Origin};

/// If an eviction has freed no socket by then, another connection is evicted.
const EVICTION_TIME: Duration = Duration::from_millis(250);

/// The right to keep one socket open.
pub(crate) type SocketPermit = OwnedSemaphorePermit;
/// A client's slot. A seat shares it with its player's connection, and so does an SSH session.
pub(crate) type Slot = Arc<OwnedSemaphorePermit>;

pub(crate) struct Capacity {
    size: Size,
    sockets: Arc<Semaphore>,
    slots: Arc<Semaphore>,
    pub(crate) evictable: EvictionQueue,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Size {
    pub(crate) slots: usize,
    /// How many of the slots only a player may take.
    pub(crate) reserved: usize,
    pub(crate) sockets: usize,
}

/// What a slot is wanted for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Role {
    Player,
    /// Watching, looking at the lobby or the scores, or playing offline over SSH.
    Visitor,
}

impl Capacity {
    pub(crate) fn new(size: Size) -> Self {
        Self {
            size,
            sockets: Arc::new(Semaphore::new(size.sockets)),
            slots: Arc::new(Semaphore::new(size.slots)),
            evictable: EvictionQueue::default(),
        }
    }

    /// Waits for a free socket, and evicts a connection if there is none.
    pub(crate) async fn take_socket(&self, newcomer: Origin) -> Option<SocketPermit> {
        loop {
            if self.sockets.available_permits() == 0 {
                self.evictable.evict(Some(newcomer));
            }
            let taken = timeout(EVICTION_TIME, Arc::clone(&self.sockets).acquire_owned()).await;
            if let Ok(socket) = taken {
                return socket.ok();
            }
        }
    }

    pub(crate) fn take_slot(&self, role: Role) -> Option<Slot> {
        if role == Role::Visitor && self.slots.available_permits() <= self.size.reserved {
            return None;
        }
        Arc::clone(&self.slots).try_acquire_owned().ok().map(Arc::new)
    }

    pub(crate) fn sockets_in_use(&self) -> usize {
        self.size.sockets - self.sockets.available_permits()
    }

    pub(crate) fn slots_in_use(&self) -> usize {
        self.size.slots - self.slots.available_permits()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn visitors_cannot_take_the_slots_that_are_reserved_for_players() {
        let capacity = Capacity::new(Size { slots: 3, reserved: 2, sockets: 4 });
        let roles = [Role::Visitor, Role::Visitor, Role::Player, Role::Player, Role::Player];
        let slots = roles.map(|role| capacity.take_slot(role));
        assert_eq!(slots.each_ref().map(Option::is_some), [true, false, true, true, false]);
    }
}
