//! The network and the memory of an SSH player's ui. Its one server is this one.

use std::{
    sync::{Arc, Mutex, PoisonError},
    time::Duration,
};

use futures_util::future::BoxFuture;
use russh::server::Handle;
use tictactoe_protocol::{
    files::FileError,
    text::{Address, Name},
    tls::Fingerprint,
    wire::HANDSHAKE_TIME,
};
use tictactoe_ui::{ConnectError, Error, KeyCheck, Memory, Network, Secured, Settings};
use tokio::{
    io::{DuplexStream, copy_bidirectional_with_sizes, duplex},
    sync::watch,
    time::{Instant, timeout},
};
use tokio_util::sync::CancellationToken;
use tracing::{Instrument, Span};

use super::{game::Game, handler::Client};
use crate::{connection::arrival::Request, connection::greeting::greet};

const PIPE_SIZE: usize = 4096;
const COPY_SIZE: usize = 256;
/// If the store takes longer to find a key's name, the user name is offered.
const NAME_TIME: Duration = Duration::from_secs(1);

/// Waits for the client to answer something. russh has no plain ping once a connection runs, so this
/// asks it to cancel a forwarding that never existed, which every client answers with a no.
pub(super) async fn ping(handle: &Handle) {
    let _ = handle.cancel_forward_tcpip(String::new(), 0).await;
}

#[derive(Clone)]
pub(super) struct Player {
    connection_id: u64,
    key: Fingerprint,
    user_name: Name,
    name: Arc<Mutex<Option<Name>>>,
    game: Arc<Game>,
    handle: Handle,
    span: Span,
    /// Cuts the ui's connections, so that the lobby sees them lost and not left.
    pub(super) cut: CancellationToken,
    /// Has a receiver for each connection on which the player waits, plays or watches.
    pub(super) busy: watch::Sender<()>,
}

impl Player {
    pub(super) async fn new(
        connection_id: u64,
        client: &Client,
        game: Arc<Game>,
        handle: Handle,
    ) -> std::io::Result<Self> {
        let (key, name) = match client.key {
            Some(key) => (
                key,
                timeout(NAME_TIME, game.store.ssh_name(key))
                    .await
                    .ok()
                    .and_then(Result::ok)
                    .flatten(),
            ),
            None => (Fingerprint::guest()?, None),
        };
        // Windows puts the domain in front of the user.
        let user_name =
            client.user.rsplit('\\').next().and_then(|user| user.parse().ok()).unwrap_or_default();
        let (name, span) = (Arc::new(Mutex::new(name)), Span::current());
        Ok(Self {
            connection_id,
            key,
            user_name,
            name,
            game,
            handle,
            span,
            cut: CancellationToken::new(),
            busy: watch::Sender::new(()),
        })
    }

    fn keep_name(&self, name: Name) {
        let before = self.name.lock().unwrap_or_else(PoisonError::into_inner).replace(name.clone());
        if !self.key.is_guest() && before.as_ref() != Some(&name) {
            self.game.store.save_ssh_name(self.key, name);
        }
    }

    /// Takes one of the ui's connections to the lobby, and carries its bytes until it ends or is cut.
    async fn carry(self, mut from_ui: DuplexStream) {
        let (mut near, far) = duplex(PIPE_SIZE);
        let copying = copy_bidirectional_with_sizes(&mut from_ui, &mut near, COPY_SIZE, COPY_SIZE);
        let arriving = async {
            let _busy = self.enter_lobby(far).await;
            std::future::pending::<()>().await;
        };
        tokio::select! {
            biased;
            () = self.cut.cancelled() => {}
            () = arriving => {}
            _ = copying => {}
        }
    }

    async fn enter_lobby(&self, stream: DuplexStream) -> Option<watch::Receiver<()>> {
        let greeted =
            greet(Box::new(stream), self.key, Instant::now() + HANDSHAKE_TIME).await.ok()?;
        if let Request::Join(join) = &greeted.request {
            self.keep_name(join.player.name.clone());
        }
        let is_busy = !matches!(greeted.request, Request::Lobby { .. } | Request::Scores { .. });
        let Game { lobby, capacity, refusals, .. } = &*self.game;
        let mut arrival =
            greeted.into_arrival(self.connection_id, capacity.nothing()?, Arc::clone(refusals));
        arrival.place = capacity.nothing();
        lobby.send(arrival).await.ok()?;
        is_busy.then(|| self.busy.subscribe())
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
            if self.cut.is_cancelled() || self.game.lobby.is_closed() {
                return Err(Error::Connect(address.clone(), ConnectError::Refused));
            }
            check(self.game.fingerprint)?;
            let (stream, from_ui) = duplex(PIPE_SIZE);
            tokio::spawn(self.clone().carry(from_ui).instrument(self.span.clone()));
            Ok((Box::new(stream) as _, self.game.fingerprint))
        })
    }

    fn confirm_presence(&self) -> BoxFuture<'_, ()> {
        Box::pin(ping(&self.handle))
    }
}

impl Memory for Player {
    fn settings(&self) -> Result<Settings, FileError> {
        let name = self.name.lock().unwrap_or_else(PoisonError::into_inner).clone();
        Ok(Settings { name, ..Settings::default() })
    }

    fn remember(&self, new: Settings) -> Result<(), FileError> {
        if let Some(name) = new.name {
            self.keep_name(name);
        }
        Ok(())
    }

    fn login_name(&self) -> Name {
        self.user_name.clone()
    }
}
