//! Accepts connections, and sees each through its handshake.
#![cfg_attr(
    not(feature = "simulation"),
    expect(unreachable_pub, reason = "the simulation brings its own listener and TLS")
)]

pub(crate) mod addresses;
mod handshake;
pub(crate) mod nearby;
mod socket;
#[cfg(all(test, unix))]
mod tests;

use std::{sync::Arc, time::Duration};

use tokio::{
    task::JoinSet,
    time::{Instant, sleep},
};
use tracing::{Instrument, info_span, warn};

use crate::{connection::Origin, limits::Allowance};
pub(crate) use handshake::Handshaker;
pub use handshake::Tls;
#[cfg(any(test, feature = "simulation"))]
pub use socket::Accepted;
pub use socket::Listener;
pub(crate) use socket::listen;

const RETRY_ACCEPT: Duration = Duration::from_millis(50);

/// Runs until it is dropped, which also drops the unfinished handshakes.
pub(crate) async fn run(mut listener: impl Listener, handshaker: Handshaker<impl Tls>) {
    let handshaker = Arc::new(handshaker);
    let capacity = &handshaker.greeter.capacity;
    let mut handshakes = JoinSet::new();
    let mut warnings = Allowance::new(1, Duration::from_secs(60));
    let mut id = 0;
    loop {
        let accepted = tokio::select! {
            biased;
            Some(_) = handshakes.join_next() => continue,
            accepted = listener.accept() => accepted,
        };
        match accepted {
            Ok(accepted) => {
                id += 1;
                let origin = Origin::look_up(accepted.from.ip()).await;
                let Some(socket) = capacity.take_socket(origin).await else { return };
                let span = info_span!("connection", id, from = %accepted.from);
                let handshake = Arc::clone(&handshaker).start(id, accepted, origin, socket);
                handshakes.spawn(handshake.instrument(span));
            }
            Err(error) if socket::has_client_gone(&error) => {}
            Err(error) => {
                if warnings.spend(Instant::now()) {
                    warn!(%error, "cannot accept connections; matches go on");
                }
                if socket::is_out_of_files(&error) {
                    capacity.evictable.evict(None);
                }
                // The connection stays queued, so retrying at once would spin.
                sleep(RETRY_ACCEPT).await;
            }
        }
    }
}
