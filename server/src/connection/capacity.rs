//! How many sockets and players the server takes, and who gives way when it runs short.
//!
//! A *socket* is an open connection of any kind. A *place* is one of `--max-connections`. There are
//! always more sockets than places, and a socket without a place can be evicted, so a player whose
//! seat has kept their place can always get back in.

use std::{
    sync::{Arc, Mutex, MutexGuard, PoisonError},
    time::Duration,
};

use tokio::{
    sync::{OwnedSemaphorePermit, Semaphore},
    time::timeout,
};

use super::{eviction::EvictionQueue, origin::Origin};
use crate::limits;

/// If an eviction has freed no socket by then, another connection is evicted.
const EVICTION_TIME: Duration = Duration::from_millis(250);

/// The right to keep one socket open.
pub(crate) type Socket = OwnedSemaphorePermit;

pub(crate) struct Capacity {
    size: Size,
    sockets: Arc<Semaphore>,
    places: Arc<Semaphore>,
    ssh_sessions: Arc<Semaphore>,
    /// SSH connections whose link is silent, or whose session has ended.
    pub(crate) dead: EvictionQueue,
    pub(crate) handshakes: EvictionQueue,
    /// Clients that a full server has let in, because they may be on their way back to a seat.
    pub(crate) placeless: EvictionQueue,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Size {
    pub(crate) places: usize,
    /// How many of the places only a player may take.
    pub(crate) reserved: usize,
    pub(crate) sockets: usize,
    pub(crate) ssh_sessions: usize,
}

/// What a place is wanted for.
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
            places: Arc::new(Semaphore::new(size.places)),
            ssh_sessions: Arc::new(Semaphore::new(size.ssh_sessions)),
            dead: EvictionQueue::new(size.ssh_sessions),
            handshakes: EvictionQueue::new(limits::HANDSHAKES),
            placeless: EvictionQueue::new(
                size.places.clamp(limits::HOST_PLACES, limits::PLACELESS),
            ),
        }
    }

    /// Waits for a free socket, and evicts a connection if there is none.
    pub(crate) async fn take_socket(&self, newcomer: Origin) -> Option<Socket> {
        loop {
            if self.sockets.available_permits() == 0 {
                self.evict(Some(newcomer));
            }
            let taken = timeout(EVICTION_TIME, Arc::clone(&self.sockets).acquire_owned()).await;
            if let Ok(socket) = taken {
                return socket.ok();
            }
        }
    }

    /// Frees the socket that is least likely to be a player's.
    pub(crate) fn evict(&self, newcomer: Option<Origin>) {
        let queue = if self.dead.len() > 0 {
            &self.dead
        } else if self.placeless.len() > self.handshakes.len() {
            &self.placeless
        } else {
            &self.handshakes
        };
        queue.evict(newcomer);
    }

    /// Returns whether `place` is held, which it may have been already.
    pub(crate) fn grant(&self, place: &Place, role: Role) -> bool {
        if place.is_held() {
            return true;
        }
        if role == Role::Visitor && self.places.available_permits() <= self.size.reserved {
            return false;
        }
        let Ok(permit) = Arc::clone(&self.places).try_acquire_owned() else { return false };
        let mut ssh_session = None;
        if place.0.is_for_ssh {
            let Ok(session) = Arc::clone(&self.ssh_sessions).try_acquire_owned() else {
                return false;
            };
            ssh_session = Some(session);
        }
        *place.permits() = Some(Permits { _place: permit, _ssh_session: ssh_session });
        true
    }

    pub(crate) fn sockets_in_use(&self) -> usize {
        self.size.sockets - self.sockets.available_permits()
    }

    pub(crate) fn places_in_use(&self) -> usize {
        self.size.places - self.places.available_permits()
    }
}

/// A client's place, which is empty until it is [granted](Capacity::grant). Clones share it: an SSH
/// session with its connections to the lobby, and a player's connection with their seat. The place
/// is free again when the last clone is dropped.
#[derive(Clone, Default)]
pub(crate) struct Place(Arc<Slot>);

#[derive(Default)]
struct Slot {
    /// Whether the place also counts against the limit on SSH sessions.
    is_for_ssh: bool,
    permits: Mutex<Option<Permits>>,
}

struct Permits {
    _place: OwnedSemaphorePermit,
    _ssh_session: Option<OwnedSemaphorePermit>,
}

impl Place {
    pub(crate) fn for_ssh_session() -> Self {
        Self(Arc::new(Slot { is_for_ssh: true, ..Slot::default() }))
    }

    pub(crate) fn is_held(&self) -> bool {
        self.permits().is_some()
    }

    /// Passes a seat's place to the connection that has come back to the seat. A place that the
    /// connection had of its own is freed, so that nobody counts twice.
    pub(crate) fn hand_over(&mut self, to: &Self) {
        let permits = self.permits().take();
        if permits.is_some() {
            *to.permits() = permits;
        }
        *self = to.clone();
    }

    /// Frees the place, unless a seat or a connection shares it.
    pub(crate) fn release_if_unshared(&self) {
        if Arc::strong_count(&self.0) == 1 {
            *self.permits() = None;
        }
    }

    fn permits(&self) -> MutexGuard<'_, Option<Permits>> {
        self.0.permits.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn capacity(places: usize, reserved: usize, ssh_sessions: usize) -> Capacity {
        Capacity::new(Size { places, reserved, sockets: places + 1, ssh_sessions })
    }

    #[test]
    fn visitors_cannot_take_the_places_that_are_reserved_for_players() {
        let capacity = capacity(3, 2, 9);
        let places = [(); 5].map(|()| Place::default());
        let roles = [Role::Visitor, Role::Visitor, Role::Player, Role::Player, Role::Player];
        let granted = places.iter().zip(roles).map(|(place, role)| capacity.grant(place, role));
        assert_eq!(Vec::from_iter(granted), [true, false, true, true, false]);
    }

    #[test]
    fn a_seat_keeps_its_place_and_a_player_who_returns_counts_once() {
        let capacity = capacity(9, 0, 2);
        let first_session = Place::for_ssh_session();
        capacity.grant(&first_session, Role::Visitor);
        let mut seat = first_session.clone();
        first_session.release_if_unshared();
        assert!(seat.is_held());

        let second_session = Place::for_ssh_session();
        capacity.grant(&second_session, Role::Visitor);
        assert!(!capacity.grant(&Place::for_ssh_session(), Role::Player));
        seat.hand_over(&second_session);
        assert!(second_session.is_held() && !first_session.is_held());
        assert_eq!(capacity.places_in_use(), 1);
    }
}
