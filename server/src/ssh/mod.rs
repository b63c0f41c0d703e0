//! Playing with nothing but `ssh`. Each connection runs the same ui as the installed client, on a
//! thread apart from the matches, and that ui reaches the lobby as any client does.
//!
//! The `handler` answers SSH's requests, and reads the `command`. The `session` then runs the ui on
//! the `terminal`, with `services` as its network and memory, for as long as the `link` is alive.
//! The `meter` limits requests.

mod command;
mod handler;
mod line_editor;
mod link;
mod meter;
mod services;
mod session;
mod terminal;
#[cfg(test)]
mod tests;

use std::{io, net::SocketAddr, sync::Arc, thread, time::Duration};

use futures_util::FutureExt;
use russh::{
    Disconnect,
    keys::{HashAlg, PrivateKey, ssh_key::private::Ed25519Keypair},
    server::start_stream,
};
use tictactoe_protocol::{
    text::{Address, is_private},
    tls::Identity,
    wire::Transport,
};
use tictactoe_ui::Invitation;
use tokio::{
    runtime,
    sync::oneshot,
    time::{sleep, timeout},
};
use tokio_util::{
    sync::{CancellationToken, DropGuard},
    task::TaskTracker,
};
use tracing::{Instrument, info};

use crate::{
    connection::{Evictee, GreetingError, Origin, SocketPermit, turn_away},
    limits::ssh as limits,
};
use handler::Handler;
#[cfg(feature = "simulation")]
pub use link::hold_back;
use meter::Meter;
pub(crate) use services::Backend;
use session::SshSession;

/// The name of the thread that runs the SSH connections. A panic there ends only one connection, so
/// a program's panic hook should let it pass.
pub const SSH_THREAD: &str = "tictactoe-ssh";
/// How long the players get to have their terminals restored when the server stops.
const STOP_TIME: Duration = Duration::from_secs(3);
/// How long a client gets to hang up once its session has ended. If the server closed first, ssh
/// would report an error, and drop the output that restores the terminal. This is long enough for
/// an ssh that was only suspended.
const LINGER_TIME: Duration = Duration::from_secs(120);

/// Derived from `server.key`, so there is nothing more to back up, and no key serves two protocols.
pub(crate) struct HostKey(PrivateKey);

impl HostKey {
    pub(crate) fn of(identity: &Identity) -> io::Result<Self> {
        Ok(Self(Ed25519Keypair::from_seed(&identity.derive_secret("ssh host key")?).into()))
    }

    /// As `ssh` shows it.
    pub(crate) fn fingerprint(&self) -> String {
        self.0.fingerprint(HashAlg::Sha256).to_string()
    }
}

/// Takes SSH connections over from the thread that accepts them.
pub(crate) struct Endpoint {
    runtime: runtime::Handle,
    config: Arc<russh::server::Config>,
    backend: Arc<Backend>,
    connections: TaskTracker,
    /// Dropping this ends the thread.
    _running: Option<DropGuard>,
}

impl Endpoint {
    pub(crate) fn start(key: HostKey, backend: Backend) -> io::Result<Self> {
        let runtime = runtime::Builder::new_current_thread().enable_time().build()?;
        let ended = CancellationToken::new();
        let endpoint = Self {
            _running: Some(ended.clone().drop_guard()),
            ..Self::on(runtime.handle().clone(), key, backend)
        };
        let run = move || runtime.block_on(ended.cancelled());
        thread::Builder::new().name(SSH_THREAD.into()).spawn(run)?;
        Ok(endpoint)
    }

    fn on(runtime: runtime::Handle, key: HostKey, backend: Backend) -> Self {
        Self {
            runtime,
            config: Arc::new(handler::config(key.0)),
            backend: Arc::new(backend),
            connections: TaskTracker::new(),
            _running: None,
        }
    }

    /// Returns once the client has asked for a shell or a command. Until then it is an unfinished
    /// handshake like any other, and dropping this future closes it.
    pub(crate) async fn log_in(&self, connection: Incoming) -> Result<(), GreetingError> {
        let login =
            self.backend.greeter.capacity.evictable.join(connection.origin, Evictee::WithoutSlot);
        let (logged_in, has_logged_in) = oneshot::channel();
        let serving =
            connection.serve(Arc::clone(&self.config), Arc::clone(&self.backend), logged_in);
        let abandoned = CancellationToken::new();
        let task = abandoned.clone().run_until_cancelled_owned(serving);
        self.connections.spawn_on(Box::pin(task).in_current_span(), &self.runtime);

        let abandon = abandoned.drop_guard();
        let outcome = login.run(timeout(limits::LOGIN_TIME, has_logged_in)).await;
        outcome
            .ok_or(GreetingError::Evicted)?
            .map_err(|_| GreetingError::Ssh("the SSH login took too long"))?
            .map_err(|_| GreetingError::Ssh("the SSH client left before it asked for a game"))?;
        abandon.disarm();
        Ok(())
    }

    /// Sends every player home, and waits briefly for that.
    pub(crate) async fn stop(&self) {
        self.backend.stopped.cancel();
        self.connections.close();
        let _ = timeout(STOP_TIME, self.connections.wait()).await;
    }
}

/// A socket that has opened with `SSH-`.
pub(crate) struct Incoming {
    pub(crate) id: u64,
    pub(crate) origin: Origin,
    /// The address that the client has reached.
    pub(crate) local: SocketAddr,
    pub(crate) stream: Box<dyn Transport>,
    pub(crate) socket: SocketPermit,
}

impl Incoming {
    async fn serve(
        self,
        config: Arc<russh::server::Config>,
        backend: Arc<Backend>,
        logged_in: oneshot::Sender<()>,
    ) {
        let Self { id, origin, local, stream, socket: _socket } = self;
        let (start, request) = oneshot::channel();
        let address = match &backend.config.public_address {
            Some(address) => address.clone(),
            None => shown_address(local, origin).await,
        };
        let meter = Meter::new();
        let stream = meter.attach(stream);
        let handler = Handler::new(backend.config.clone(), address, meter.clone(), start);
        let Ok((handle, protocol)) = start_stream(config, stream, handler).boxed().await else {
            return;
        };
        let refusals = Arc::clone(&backend.greeter.refusals);
        let serving = async {
            let request = match meter.exceeded.run_until_cancelled(request).await {
                Some(Ok(request)) => request,
                Some(Err(_)) => return,
                None => {
                    let reason = session::TOO_MANY_REQUESTS.into();
                    let _ =
                        handle.disconnect(Disconnect::ByApplication, reason, String::new()).await;
                    return sleep(STOP_TIME).await;
                }
            };
            let _ = logged_in.send(());
            let output = request.terminal.output.clone();
            let is_help = matches!(request.launch, Err((0, _)));
            let session = SshSession { id, origin, backend, handle, meter };
            let Some(exit) = session.run(request).boxed().await else { return };
            let lingering = async {
                let _ = timeout(LINGER_TIME, session::finish(&output, exit, is_help)).await;
                sleep(LINGER_TIME).await;
            };
            session
                .backend
                .greeter
                .capacity
                .evictable
                .join(origin, Evictee::Dead)
                .run(lingering)
                .await;
        };
        tokio::select! {
            biased;
            outcome = protocol.boxed() => {
                if let Err(russh::Error::NoCommonAlgo { kind, .. }) = outcome
                    && refusals.note("SshAlgorithms")
                {
                    info!(?kind, "the SSH client has no cipher or other algorithm in common with the server");
                }
            }
            () = serving => {}
        }
    }
}

/// The address that a client has reached, unless it came through NAT and used one that we cannot see.
async fn shown_address(local: SocketAddr, origin: Origin) -> Address {
    if is_private(local.ip()) && !origin.is_nearby().await {
        return Address::parse(Invitation::UNKNOWN_HOST, local.port()).unwrap_or_default();
    }
    local.into()
}

/// Turns an SSH client away before any key exchange, in a form that it shows to its user: a version
/// line, and an unencrypted SSH_MSG_DISCONNECT (RFC 4253, sections 6 and 11.1).
pub(crate) async fn refuse(
    stream: Box<dyn Transport>,
    reason: &'static str,
) -> Result<(), GreetingError> {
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
        GreetingError::Ssh(reason),
    )
    .await
}
