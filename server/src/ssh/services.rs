//! The network and the memory of an SSH player's ui. The only server that it can reach is this one.

use std::{io, sync::Arc, time::Duration};

use futures_util::future::BoxFuture;
use tictactoe_protocol::{
    files::FileError,
    text::{Address, Name},
    tls::Fingerprint,
    wire::{HANDSHAKE_TIME, Opening},
};
use tictactoe_ui::{ConnectError, Error, KeyCheck, Memory, Network, Secured, Settings};
use tokio::{
    io::{DuplexStream, duplex},
    sync::watch,
    time::{Instant, timeout},
};
use tokio_util::sync::CancellationToken;
use tracing::{Instrument, Span};

use super::{
    command::Client,
    link::{Link, hold_back},
};
use crate::{
    config::Config,
    connection::{Caller, Greeter, Origin, Place},
    store::Store,
};

const PIPE_SIZE: usize = 4096;
/// If the store takes longer to find a key's name, the user name is offered.
const NAME_TIME: Duration = Duration::from_secs(1);

/// All of the server that SSH players can reach.
pub(crate) struct Context {
    pub(crate) config: Config,
    /// The server's TLS key, which a friend with the installed client may want to compare.
    pub(crate) fingerprint: Fingerprint,
    pub(crate) greeter: Arc<Greeter>,
    /// For the names that keys have used.
    pub(crate) store: Store,
    pub(crate) stopping: CancellationToken,
}

pub(super) struct Player {
    connection_id: u64,
    origin: Origin,
    pub(super) key: Fingerprint,
    user_name: Name,
    names: Names,
    context: Arc<Context>,
    span: Span,
    pub(super) link: Link,
    pub(super) place: Place,
    /// Cuts the ui's connections, so that the lobby sees them lost and not left.
    pub(super) cut: CancellationToken,
    /// Has a receiver for each connection on which the player waits, plays or watches.
    pub(super) busy: watch::Sender<()>,
}

/// The name that the player has used last.
#[derive(Clone)]
struct Names {
    key: Fingerprint,
    last: watch::Sender<Option<Name>>,
    store: Store,
}

impl Names {
    fn keep(&self, name: &Name) {
        let before = self.last.send_replace(Some(name.clone()));
        if !self.key.is_guest() && before.as_ref() != Some(name) {
            self.store.save_ssh_name(self.key, name.clone());
        }
    }
}

impl Player {
    pub(super) async fn new(
        connection_id: u64,
        origin: Origin,
        client: &Client,
        context: &Arc<Context>,
        link: Link,
    ) -> io::Result<Arc<Self>> {
        let store = context.store.clone();
        let (key, name) = match client.key {
            Some(key) => match timeout(NAME_TIME, store.ssh_name(key)).await {
                Ok(Ok(name)) => (key, name),
                _ => (key, None),
            },
            None => (Fingerprint::guest()?, None),
        };
        // Windows puts the domain in front of the user.
        let user = client.user.rsplit('\\').next().unwrap_or_default();
        Ok(Arc::new(Self {
            connection_id,
            origin,
            key,
            user_name: user.parse().unwrap_or_default(),
            names: Names { key, last: watch::Sender::new(name), store },
            context: Arc::clone(context),
            span: Span::current(),
            link,
            place: Place::for_ssh_session(),
            cut: CancellationToken::new(),
            busy: watch::Sender::new(()),
        }))
    }

    /// Takes one of the ui's connections to the lobby, as the handshake does for an installed client.
    fn enter_lobby(&self, stream: DuplexStream) -> impl Future<Output = ()> + use<> {
        // The stream owns `open`, which so tells when the server has dropped the connection.
        let (connection, open) = watch::channel(());
        let link = self.link.clone();
        let confirm = move || {
            let _ = &open;
            let link = link.clone();
            async move { link.confirm().await }
        };
        let stream = hold_back(stream, confirm, self.cut.clone());
        let caller = Caller {
            id: self.connection_id,
            origin: self.origin,
            key: self.key,
            place: self.place.clone(),
            socket: None,
        };
        let greeter = Arc::clone(&self.context.greeter);
        let names = self.names.clone();
        let busy = self.busy.subscribe();
        async move {
            let deadline = Instant::now() + HANDSHAKE_TIME;
            let Ok(arrival) = greeter.greet(stream, caller, deadline).await else { return };
            let opening = arrival.opening.clone();
            if !greeter.admit(arrival, deadline).await {
                return;
            }
            if let Opening::Seek { name, .. } = &opening {
                names.keep(name);
            }
            if !matches!(opening, Opening::Lobby { .. } | Opening::Scores { .. }) {
                connection.closed().await;
            }
            drop(busy);
        }
    }
}

impl Network for Player {
    fn player_id(&self) -> Result<Fingerprint, Error> {
        Ok(self.key)
    }

    fn connect<'a>(
        &'a self,
        address: &'a Address,
        _: Duration,
        check: KeyCheck,
    ) -> BoxFuture<'a, Result<Secured, Error>> {
        Box::pin(async move {
            self.link.confirm().await;
            if self.cut.is_cancelled() || self.context.greeter.lobby.is_closed() {
                return Err(Error::Connect(address.clone(), ConnectError::Refused));
            }
            check(self.context.fingerprint)?;
            let (stream, from_ui) = duplex(PIPE_SIZE);
            tokio::spawn(self.enter_lobby(from_ui).instrument(self.span.clone()));
            Ok((Box::new(stream) as _, self.context.fingerprint))
        })
    }
}

impl Memory for Player {
    fn settings(&self) -> Result<Settings, FileError> {
        Ok(Settings { name: self.names.last.borrow().clone(), ..Settings::default() })
    }

    fn remember(&self, new: Settings) -> Result<(), FileError> {
        if let Some(name) = &new.name {
            self.names.keep(name);
        }
        Ok(())
    }

    fn login_name(&self) -> Name {
        self.user_name.clone()
    }
}
