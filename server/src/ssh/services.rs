//! The network and the memory of an SSH player's ui. The only server that it can reach is this one.

use std::{
    sync::{
        Arc, Weak,
        atomic::{AtomicBool, Ordering},
    },
    time::Duration,
};

use futures_util::future::BoxFuture;
use parking_lot::Mutex;
use tictactoe_protocol::{
    PlayerId,
    files::FileError,
    text::{Address, Name},
    tls::Fingerprint,
    wire::{HANDSHAKE_TIME, Opening},
};
use tictactoe_ui::{ConnectError, Error, KeyCheck, Memory, Network, Secured, Settings, Venue};
use tokio::{
    io::{DuplexStream, duplex},
    sync::{OwnedSemaphorePermit, Semaphore, watch},
    time::{Instant, timeout},
};
use tokio_util::{sync::CancellationToken, task::TaskTracker};
use tracing::{Instrument, Span};

use super::{
    command::{Client, GUEST_USER},
    link::{Liveness, hold_back},
};
use crate::{
    Config,
    connection::{Caller, Greeter, Guest, Origin, Role, Slot},
    context::HostState,
    store::{Secret, Store},
    turns::Turns,
};

const PIPE_SIZE: usize = 4096;
/// If the store takes longer to find a key's name, the user name is offered.
const NAME_TIME: Duration = Duration::from_secs(1);

/// All of the server that SSH players can reach.
pub(crate) struct Backend {
    pub(crate) config: Config,
    /// The server's TLS key, which a friend with the installed client may want to compare.
    pub(crate) fingerprint: Fingerprint,
    pub(crate) greeter: Arc<Greeter>,
    /// For the names that keys have used.
    pub(crate) store: Store,
    pub(crate) host_state: watch::Receiver<HostState>,
    /// The sessions take turns to draw.
    pub(crate) turns: Turns,
    /// The limit on sessions whose link is alive.
    pub(crate) sessions: Arc<Semaphore>,
    /// Cancelled when the server begins to stop, and when it has put its matches away.
    pub(crate) stopping: CancellationToken,
    pub(crate) stopped: CancellationToken,
}

pub(super) struct SshPlayer {
    /// For the tasks that the ui's connections start.
    this: Weak<Self>,
    connection_id: u64,
    origin: Origin,
    pub(super) key: PlayerId,
    /// The SSH user name as a name to offer, unless it is a room code or `guest`.
    user_name: Option<Name>,
    /// The name that the player has used last.
    name: Mutex<Option<Name>>,
    /// Whether the server has let the player in. Nothing is stored of a stranger.
    is_admitted: AtomicBool,
    guest_ids: Mutex<GuestIds>,
    backend: Arc<Backend>,
    span: Span,
    pub(super) link: Liveness,
    permits: Mutex<Permits>,
    /// Cuts the ui's connections, so that the lobby sees them lost and not left.
    pub(super) cut: CancellationToken,
    /// Counts the connections on which the player waits, plays or watches.
    pub(super) busy: TaskTracker,
}

#[derive(Default)]
struct Permits {
    session: Option<OwnedSemaphorePermit>,
    slot: Option<Slot>,
}

/// A guest has a new id in each match that they ask for.
struct GuestIds {
    current: PlayerId,
    previous: PlayerId,
}

impl SshPlayer {
    pub(super) async fn new(
        connection_id: u64,
        origin: Origin,
        client: &Client,
        backend: &Arc<Backend>,
        link: Liveness,
    ) -> Arc<Self> {
        let key = client
            .key
            .map_or_else(|| guest_key(origin, &client.user, backend.store.secret()), PlayerId::Key);
        let mut name = None;
        if let PlayerId::Key(key) = key {
            let stored = timeout(NAME_TIME, backend.store.ssh_name(key)).await;
            name = stored.ok().and_then(Result::ok).flatten();
        }
        // Windows puts the domain in front of the user.
        let user = client.user.rsplit('\\').next().unwrap_or_default();
        let is_shared =
            backend.config.invite_code().is_some() || user.eq_ignore_ascii_case(GUEST_USER);
        let no_match_yet = PlayerId::PassingGuest([0; 16]);
        let busy = TaskTracker::new();
        // Only a closed tracker can be waited for. It still counts.
        busy.close();
        Arc::new_cyclic(|this| Self {
            this: this.clone(),
            connection_id,
            origin,
            key,
            is_admitted: AtomicBool::new(false),
            user_name: if is_shared { None } else { user.parse().ok() },
            name: Mutex::new(name),
            guest_ids: Mutex::new(GuestIds { current: no_match_yet, previous: no_match_yet }),
            backend: Arc::clone(backend),
            span: Span::current(),
            link,
            permits: Mutex::default(),
            cut: CancellationToken::new(),
            busy,
        })
    }

    /// Takes what the session lacks of its permits. Returns whether the player now has a slot,
    /// which for one who is busy is their connection's.
    pub(super) fn take_slot(&self) -> bool {
        let mut permits = self.permits.lock();
        if permits.session.is_none() {
            permits.session = Arc::clone(&self.backend.sessions).try_acquire_owned().ok();
        }
        let is_busy = !self.busy.is_empty();
        let may_take = permits.session.is_some() && self.is_admitted.load(Ordering::Relaxed);
        if permits.slot.is_none() && may_take && !is_busy {
            permits.slot = self.backend.greeter.capacity.take_slot(Role::Visitor);
        }
        permits.slot.is_some() || is_busy
    }

    /// A seat that shares the slot keeps it.
    pub(super) fn give_up_slot(&self) {
        *self.permits.lock() = Permits::default();
    }

    /// From now on the player's name is stored, if they have a key to store it under.
    pub(super) fn admit(&self) {
        if !self.is_admitted.swap(true, Ordering::Relaxed) {
            self.store_name();
        }
    }

    fn keep_name(&self, name: &Name) {
        let before = self.name.lock().replace(name.clone());
        if before.as_ref() != Some(name) && self.is_admitted.load(Ordering::Relaxed) {
            self.store_name();
        }
    }

    fn store_name(&self) {
        if let Some(name) = self.name.lock().clone()
            && let PlayerId::Key(key) = self.key
        {
            self.backend.store.save_ssh_name(key, name);
        }
    }

    /// A Seek that is repeated with the same token keeps its id.
    fn as_guest(&self, opening: &Opening) -> Guest {
        let mut ids = self.guest_ids.lock();
        if let Opening::Seek { token, .. } = opening
            && ids.current != PlayerId::for_match(&token.0)
        {
            *ids = GuestIds { current: PlayerId::for_match(&token.0), previous: ids.current };
        }
        Guest { id: ids.current, last_id: ids.previous, name: self.name.lock().clone() }
    }

    /// Takes one of the ui's connections to the lobby, as the handshake does for an installed client.
    async fn enter_lobby(self: Arc<Self>, stream: DuplexStream) {
        // The stream owns `open`, so `closed` is cancelled when the server drops the stream.
        let closed = CancellationToken::new();
        let open = closed.clone().drop_guard();
        let link = self.link.clone();
        let confirm = move || {
            let _ = &open;
            let link = link.clone();
            async move { link.confirm().await }
        };
        let stream = hold_back(stream, confirm, self.cut.clone());
        self.take_slot();
        let (slot, may_take_slot) = {
            let permits = self.permits.lock();
            (permits.slot.clone(), permits.session.is_some())
        };
        let caller = Caller {
            id: self.connection_id,
            origin: self.origin,
            key: self.key,
            slot,
            may_take_slot,
            socket: None,
            is_probed: Some(Arc::clone(&self.link.is_probed)),
        };
        let greeter = &self.backend.greeter;
        let deadline = Instant::now() + HANDSHAKE_TIME;
        let Ok(mut arrival) = greeter.greet(stream, caller, deadline).await else { return };
        let opening = arrival.opening.clone();
        if self.key.is_guest() {
            arrival.peer.guest = Some(Box::new(self.as_guest(&opening)));
        }
        let is_admitted = match self.backend.config.invite_code() {
            // The player has given the room code already, as their user name.
            Some(_) => greeter.lobby.send(arrival).await.is_ok(),
            None => greeter.admit(arrival, deadline).await,
        };
        if is_admitted && let Opening::Seek { name, .. } = &opening {
            self.admit();
            // An entrant's own name may be taken, and the one that stands in for it is not kept.
            if self.backend.config.tournament.is_none() {
                self.keep_name(name);
            }
        }
        if !matches!(opening, Opening::Lobby { .. } | Opening::Scores { .. }) {
            self.busy.spawn(closed.cancelled_owned());
        }
    }
}

/// What stands in for a guest's key. Nobody can work out the address or the user name from it.
fn guest_key(origin: Origin, user: &str, secret: &Secret) -> PlayerId {
    let parts = [origin.to_string(), user.into()];
    PlayerId::passing_guest(secret.derive("guest key", &parts.each_ref().map(String::as_bytes)))
}

impl Network for SshPlayer {
    fn player_id(&self) -> Result<Fingerprint, Error> {
        Ok(self.key.into())
    }

    fn venue(&self) -> Venue {
        let config = &self.backend.config;
        if config.tournament.is_some() {
            Venue::Tournament
        } else if !self.key.is_guest() {
            Venue::Other
        } else if config.is_host() {
            // Someone who has yet to give a room's code is not told whose room it is.
            let may_know = self.is_admitted.load(Ordering::Relaxed);
            let waiting = match &*self.backend.host_state.borrow() {
                HostState::Waiting(name) if may_know => Some(name.clone()),
                _ => None,
            };
            Venue::HostAsGuest { waiting }
        } else {
            Venue::Unranked
        }
    }

    fn is_known_by_address(&self) -> bool {
        self.key.is_guest() && self.backend.config.invite_code().is_none()
    }

    /// An SSH key is public, so the server's secret goes into this.
    fn name_seed(&self) -> Result<u32, Error> {
        let seed = self.backend.store.secret().derive("neutral name", &[&self.key.to_bytes()]);
        Ok(u32::from_le_bytes([seed[0], seed[1], seed[2], seed[3]]))
    }

    fn connect<'a>(
        &'a self,
        address: &'a Address,
        _: Duration,
        check: KeyCheck,
    ) -> BoxFuture<'a, Result<Secured, Error>> {
        Box::pin(async move {
            self.link.confirm().await;
            if self.cut.is_cancelled() || self.backend.greeter.lobby.is_closed() {
                return Err(Error::Connect(address.clone(), ConnectError::Refused));
            }
            check(self.backend.fingerprint)?;
            let (stream, from_ui) = duplex(PIPE_SIZE);
            if let Some(this) = self.this.upgrade() {
                tokio::spawn(this.enter_lobby(from_ui).instrument(self.span.clone()));
            }
            Ok((Box::new(stream) as _, self.backend.fingerprint))
        })
    }
}

impl Memory for SshPlayer {
    fn settings(&self) -> Result<Settings, FileError> {
        Ok(Settings { name: self.name.lock().clone(), ..Settings::default() })
    }

    fn remember(&self, new: Settings) -> Result<(), FileError> {
        if let Some(name) = &new.name {
            self.keep_name(name);
        }
        Ok(())
    }

    fn login_name(&self) -> Option<Name> {
        self.user_name.clone()
    }
}
