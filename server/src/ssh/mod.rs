//! Playing with nothing but `ssh`. Each connection runs the same ui as the installed client, on a
//! thread apart from the matches, and that ui reaches the lobby as any client does.
//!
//! `handler` answers SSH's requests, `command` turns them into a plan, `session` runs the ui on the
//! `terminal`, and `services` are its network and memory.

mod command;
mod connection;
mod game;
mod handler;
mod host_key;
mod line_editor;
mod services;
mod session;
mod terminal;
#[cfg(test)]
mod tests;

use std::{io, net::SocketAddr, sync::Arc, thread, time::Duration};

use tictactoe_protocol::wire::Transport;
use tokio::{
    runtime,
    sync::{Semaphore, oneshot},
    time::timeout,
};
use tokio_util::{
    sync::{CancellationToken, DropGuard},
    task::TaskTracker,
};
use tracing::Instrument;

use crate::{
    connection::capacity::Permit,
    connection::greeting::{HandshakeError, turn_away},
    limits::ssh as limits,
};
use connection::Connection;
pub(crate) use game::Game;
pub(crate) use host_key::HostKey;

/// The name of the thread that runs the SSH connections. A panic there ends only one of them, so a
/// program's panic hook should let it pass.
pub const SSH_THREAD: &str = "tictactoe-ssh";

/// How long the players get to have their terminals restored when the server stops.
const STOP_TIME: Duration = Duration::from_secs(3);

/// Takes SSH connections over from the thread that accepts them.
pub(crate) struct Endpoint {
    runtime: runtime::Handle,
    config: Arc<russh::server::Config>,
    game: Arc<Game>,
    logins: Semaphore,
    sessions: Arc<Semaphore>,
    connections: TaskTracker,
    stopping: CancellationToken,
}

/// The thread ends when this is dropped.
pub(crate) struct Thread {
    connections: TaskTracker,
    stopping: CancellationToken,
    _running: DropGuard,
}

pub(crate) fn start(key: HostKey, game: Game) -> io::Result<(Endpoint, Thread)> {
    let (runtime, ended) =
        (runtime::Builder::new_current_thread().enable_time().build()?, CancellationToken::new());
    let endpoint = Endpoint::new(runtime.handle().clone(), key, game);
    let thread = Thread {
        connections: endpoint.connections.clone(),
        stopping: endpoint.stopping.clone(),
        _running: ended.clone().drop_guard(),
    };
    thread::Builder::new()
        .name(SSH_THREAD.into())
        .spawn(move || runtime.block_on(ended.cancelled()))?;
    Ok((endpoint, thread))
}

impl Endpoint {
    fn new(runtime: runtime::Handle, key: HostKey, game: Game) -> Self {
        Self {
            runtime,
            config: Arc::new(handler::config(key)),
            game: Arc::new(game),
            logins: Semaphore::new(limits::LOGINS),
            sessions: Arc::new(Semaphore::new(limits::CONNECTIONS)),
            connections: TaskTracker::new(),
            stopping: CancellationToken::new(),
        }
    }

    /// Returns once the client has asked for a shell or a command. Until then it is an unfinished
    /// handshake like any other, and dropping this future closes it.
    pub(crate) async fn log_in(
        &self,
        id: u64,
        stream: Box<dyn Transport>,
        local: SocketAddr,
        socket: Permit,
    ) -> Result<(), HandshakeError> {
        let Ok(_login) = self.logins.try_acquire() else {
            return refuse(stream, "too many people are logging in; try again in a moment").await;
        };
        let ((started, has_started), abandoned) = (oneshot::channel(), CancellationToken::new());
        let connection = Connection {
            id,
            local,
            game: Arc::clone(&self.game),
            sessions: Arc::clone(&self.sessions),
            stopping: self.stopping.clone(),
        };
        let running = abandoned.clone().run_until_cancelled_owned(connection.run(
            Arc::clone(&self.config),
            stream,
            socket,
            started,
        ));
        self.connections.spawn_on(Box::pin(running).in_current_span(), &self.runtime);
        let guard = abandoned.drop_guard();
        match timeout(limits::LOGIN_TIME, has_started).await {
            Ok(Ok(())) => {
                guard.disarm();
                Ok(())
            }
            Ok(Err(_)) => {
                Err(HandshakeError::Ssh("the SSH client left before it asked for a game"))
            }
            Err(_) => Err(HandshakeError::Ssh("the SSH login took too long")),
        }
    }
}

impl Thread {
    /// Sends every player home, and waits briefly for that.
    pub(crate) async fn stop(self) {
        self.stopping.cancel();
        self.connections.close();
        let _ = timeout(STOP_TIME, self.connections.wait()).await;
    }
}

/// Turns an SSH client away before any key exchange, in a form that it shows to its user: a version
/// line, and an unencrypted SSH_MSG_DISCONNECT (RFC 4253, sections 6 and 11.1).
pub(crate) async fn refuse(
    stream: Box<dyn Transport>,
    reason: &'static str,
) -> Result<(), HandshakeError> {
    const DISCONNECT_BY_APPLICATION: [u8; 5] = [1, 0, 0, 0, 11];
    const NO_LANGUAGE: [u8; 4] = [0; 4];

    let length = |bytes: usize| (bytes as u32).to_be_bytes();
    let payload =
        [&DISCONNECT_BY_APPLICATION[..], &length(reason.len()), reason.as_bytes(), &NO_LANGUAGE]
            .concat();
    // At least four bytes, and enough to make the whole packet a multiple of eight.
    let padding = vec![0; 4 + (8 - (5 + payload.len() + 4) % 8) % 8];
    let packet = [
        &length(1 + payload.len() + padding.len())[..],
        &[padding.len() as u8],
        &payload,
        &padding,
    ]
    .concat();
    turn_away(
        stream,
        &[handler::VERSION.as_bytes(), b"\r\n", &packet].concat(),
        HandshakeError::Ssh(reason),
    )
    .await
}
