//! The real server without sockets, files or threads, so that a test can run it on a simulated
//! network and clock. No part of the public API.

use std::{
    io,
    net::{Ipv4Addr, SocketAddr},
    path::PathBuf,
    sync::Arc,
    time::SystemTime,
};

use rusqlite::Connection;
use tictactoe_protocol::{
    tls::{Acceptor, Fingerprint},
    wire::HANDSHAKE_TIME,
};
use tokio::{
    io::DuplexStream,
    sync::{mpsc, watch},
    task::JoinSet,
    time::Instant,
};
use tokio_util::sync::CancellationToken;

pub use crate::store::create_schema;
use crate::{
    config::{Config, Scope},
    connection::capacity::Capacity,
    connection::greeting::greet,
    connection::refusals::Refusals,
    listen::{Accepted, Listener},
    lobby::Lobby,
    match_task::Stalls,
    server::Parts,
    store::{Opened, Store},
};

type Outcome = Result<(), Box<dyn std::error::Error + Send + Sync>>;
/// New connections, each with its player's key.
type Incoming = mpsc::Receiver<(DuplexStream, Fingerprint)>;

/// Real time must not reach a simulated server.
const WALL_CLOCK: fn() -> SystemTime = || SystemTime::UNIX_EPOCH;

/// Serves the `incoming` streams until `stop` resolves. Dropping the future is a crash.
/// Without `tls`, each stream's key is taken on trust. Nothing is saved while `is_disk_slow`.
pub async fn serve(
    config: Config,
    tls: Option<Acceptor>,
    [writer, readers @ ..]: [Connection; 3],
    mut is_disk_slow: watch::Receiver<bool>,
    incoming: Incoming,
    stop: impl Future<Output = ()>,
) -> Outcome {
    let (stored, [mut write, looking_up, scanning]) =
        Store::over(writer, readers, PathBuf::new(), &config.scope)?;
    let capacity = Capacity::new(config.max_connections.unwrap_or(64));
    let serving = async {
        let Some(tls) = tls else {
            return serve_on_trust(config, capacity, stored, incoming, stop).await;
        };
        let parts = Parts {
            tls,
            ssh: None,
            config,
            capacity,
            stored,
            requests: None,
            announcer: None,
            wall_clock: WALL_CLOCK,
        };
        Ok(parts.serve(incoming, stop).await?)
    };
    let writing = async {
        loop {
            let is_slow = *is_disk_slow.borrow_and_update();
            tokio::select! {
                biased;
                Ok(()) = is_disk_slow.changed() => {}
                () = &mut write, if !is_slow => return,
            }
        }
    };
    tokio::join!(biased; serving, writing, looking_up, scanning).0
}

/// Erases a player from a store that no server is using.
pub async fn forget([writer, readers @ ..]: [Connection; 3], key: Fingerprint) -> Outcome {
    // A dedicated server would take the stored boards, which the next one needs.
    let (Opened { store, closer, .. }, [writing, looking_up, scanning]) =
        Store::over(writer, readers, PathBuf::new(), &Scope::Hosted(None))?;
    let erasing = async {
        store.erase(key).await?;
        Ok(closer.close().await?)
    };
    tokio::join!(biased; erasing, writing, looking_up, scanning).0
}

/// Like [`Parts::serve`], but each connection starts at the greeting, as an SSH player's does.
async fn serve_on_trust(
    config: Config,
    capacity: Capacity,
    Opened { store, matches, last_id, closer }: Opened,
    mut incoming: Incoming,
    stop: impl Future<Output = ()>,
) -> Outcome {
    let (refusals, stopping) = (Arc::new(Refusals::new()), CancellationToken::new());
    let (to_lobby, arrivals) = mpsc::channel(16);
    let mut lobby = Lobby::new(
        config,
        store,
        capacity.clone(),
        Arc::clone(&refusals),
        Stalls::new(WALL_CLOCK),
        stopping.clone(),
        last_id,
    );
    lobby.restore(matches);
    let accepting = async move {
        let mut greetings = JoinSet::new();
        while let Some((stream, key)) = incoming.recv().await
            && let Some(socket) = capacity.take_socket().await
        {
            let (to_lobby, refusals) = (to_lobby.clone(), Arc::clone(&refusals));
            greetings.spawn(async move {
                let deadline = Instant::now() + HANDSHAKE_TIME;
                if let Ok(greeted) = greet(Box::new(stream), key, deadline).await {
                    let _ = to_lobby.send(greeted.into_arrival(0, socket, refusals)).await;
                }
            });
        }
    };
    let accept_until_stop = async {
        tokio::select! { biased; () = stop => {}, () = accepting => {} }
        stopping.cancel();
    };
    tokio::join!(biased; accept_until_stop, lobby.run(arrivals, None));
    Ok(closer.close().await?)
}

impl Listener for Incoming {
    type Stream = DuplexStream;

    async fn accept(&mut self) -> io::Result<Accepted<DuplexStream>> {
        let (stream, _) = self.recv().await.ok_or(io::ErrorKind::NotConnected)?;
        let nowhere = SocketAddr::from((Ipv4Addr::LOCALHOST, 0));
        Ok(Accepted { stream, from: nowhere, local: nowhere })
    }
}
