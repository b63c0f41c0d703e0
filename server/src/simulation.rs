//! The real server without sockets, files or threads, so that a test can run it on a simulated
//! network and clock. No part of the public API.

use std::{
    io,
    net::{Ipv4Addr, SocketAddr},
    time::SystemTime,
};

use rusqlite::Connection;
use tictactoe_protocol::tls::Acceptor;
use tokio::{io::DuplexStream, sync::mpsc};

pub use crate::store::create_schema;
use crate::{
    accept::{Accepted, Listener},
    capacity::Capacity,
    config::Config,
    server::Parts,
    store::Store,
};

/// Serves the `incoming` streams, with its store in the SQLite database at `uri`, until `stop`
/// resolves. Dropping the future is a crash.
pub async fn serve(
    config: Config,
    tls: Acceptor,
    uri: String,
    incoming: mpsc::Receiver<DuplexStream>,
    stop: impl Future<Output = ()>,
) -> Result<(), Box<dyn std::error::Error + Send + Sync>> {
    let connect = || Connection::open(&uri);
    let (stored, [writing, looking_up, scanning]) =
        Store::over(connect()?, [connect()?, connect()?], uri.into(), &config.scope)?;
    let capacity = Capacity::new(config.max_connections.unwrap_or(64));
    // Real time must not reach a simulated server.
    let wall_clock = || SystemTime::UNIX_EPOCH;
    let serving = Parts {
        tls,
        ssh: None,
        config,
        capacity,
        stored,
        requests: None,
        announcer: None,
        wall_clock,
    }
    .serve(incoming, stop);
    Ok(tokio::join!(biased; serving, writing, looking_up, scanning).0?)
}

impl Listener for mpsc::Receiver<DuplexStream> {
    type Stream = DuplexStream;

    async fn accept(&mut self) -> io::Result<Accepted<DuplexStream>> {
        let stream = self.recv().await.ok_or(io::ErrorKind::NotConnected)?;
        let nowhere = SocketAddr::from((Ipv4Addr::LOCALHOST, 0));
        Ok(Accepted { stream, from: nowhere, local: nowhere })
    }
}
