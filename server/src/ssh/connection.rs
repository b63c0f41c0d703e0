//! One SSH connection, from its first bytes to its close.

use std::{net::SocketAddr, sync::Arc, time::Duration};

use futures_util::FutureExt;
use russh::server::{Config, start_stream};
use tictactoe_protocol::wire::Transport;
use tokio::{
    sync::{Semaphore, oneshot},
    time::sleep,
};
use tokio_util::sync::CancellationToken;

use super::{game::Game, handler::Handler, session::Session};
use crate::{connection::capacity::Permit, limits::CLOSE_TIME};

/// How long the client gets to hang up once its session has ended. If the server closed first, ssh
/// would report an error, and drop the output that restores the terminal. It is long enough for
/// an ssh that was only suspended.
const LINGER_TIME: Duration = Duration::from_secs(120);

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
            let session = Session { id, local, game, handle, stopping };
            session.run(started, permits.is_some()).boxed().await;
            // The place goes back at once. The session's permit bounds how many can linger.
            let session = permits.map(|(session, _place)| session);
            sleep(if session.is_some() { LINGER_TIME } else { CLOSE_TIME }).await;
        };
        tokio::select! {
            biased;
            _ = protocol.boxed() => {}
            () = serving => {}
        }
    }
}
