//! One SSH connection, from its first bytes to its close.

use std::{net::SocketAddr, sync::Arc, time::Duration};

use futures_util::FutureExt;
use russh::server::{Config, Handle, start_stream};
use tictactoe_protocol::wire::{PING_INTERVAL, SILENCE_LIMIT, Transport};
use tokio::{
    sync::{Semaphore, oneshot},
    time::{sleep, timeout},
};
use tokio_util::sync::CancellationToken;
use tracing::info;

use super::{game::Game, handler::Handler, services::ping, session::Session};
use crate::capacity::Permit;

/// How long the client gets to hang up once its session has ended. If the server closed first, ssh
/// would report an error.
const LINGER_TIME: Duration = Duration::from_secs(2);

pub(super) struct Connection {
    pub(super) id: u64,
    pub(super) local: SocketAddr,
    pub(super) game: Arc<Game>,
    pub(super) sessions: Arc<Semaphore>,
    pub(super) stopping: CancellationToken,
}

impl Connection {
    pub(super) async fn run(
        self,
        config: Arc<Config>,
        stream: Box<dyn Transport>,
        _socket: Permit,
        has_started: oneshot::Sender<()>,
    ) {
        let (start, started) = oneshot::channel();
        let Ok((handle, protocol)) =
            start_stream(config, stream, Handler::new(start)).boxed().await
        else {
            return;
        };
        let serving = async {
            let Ok(started) = started.await else { return };
            let _ = has_started.send(());
            let Self { id, local, game, sessions, stopping } = self;
            let permits = sessions.try_acquire_owned().ok().zip(game.capacity.take_place());
            let session = Session { id, local, game, handle: handle.clone(), stopping };
            tokio::select! {
                () = session.run(started, permits.is_some()).boxed() => {}
                () = fall_silent(&handle) => return info!("the SSH client has gone silent"),
            }
            drop(permits);
            sleep(LINGER_TIME).await;
        };
        tokio::select! {
            biased;
            _ = protocol.boxed() => {}
            () = serving => {}
        }
    }
}

/// Resolves once the client has stopped answering.
async fn fall_silent(handle: &Handle) {
    loop {
        sleep(PING_INTERVAL).await;
        if timeout(SILENCE_LIMIT - PING_INTERVAL, ping(handle)).await.is_err() {
            return;
        }
    }
}
