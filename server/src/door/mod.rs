//! Accepts connections, and passes those that finish a handshake to the lobby.

mod handshake;
mod listener;

use std::time::Duration;

use tokio::{net::TcpListener, sync::mpsc, task::JoinSet, time::sleep};
use tracing::{Instrument, info_span, warn};

use crate::peer::Guest;
pub(crate) use listener::listen;

const RETRY_ACCEPT: Duration = Duration::from_millis(100);

pub(crate) async fn run(listener: TcpListener, lobby: mpsc::Sender<Box<Guest>>) {
    let mut handshakes = JoinSet::new();
    for id in 1_u64.. {
        while handshakes.try_join_next().is_some() {}
        match listener.accept().await {
            Ok((stream, from)) => {
                // Without this, a move waits 40 ms for the acknowledgement of the one before.
                let _ = stream.set_nodelay(true);
                let greeting = handshake::greet(Box::new(stream), lobby.clone());
                handshakes.spawn(greeting.instrument(info_span!("connection", id, %from)));
            }
            Err(error) => {
                warn!(%error, "cannot accept connections");
                sleep(RETRY_ACCEPT).await;
            }
        }
    }
}
