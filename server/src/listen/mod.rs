//! Accepts connections, and passes those that finish a handshake to the lobby.

pub(crate) mod addresses;
mod handshake;
pub(crate) mod nearby;
mod pace;
mod socket;
#[cfg(all(test, unix))]
mod tests;

use std::{collections::BTreeMap, sync::Arc, time::Duration};

use tokio::{
    task::{AbortHandle, JoinSet},
    time::{Instant, sleep},
};
use tracing::{Instrument, info, info_span, warn};

use crate::{
    connection::capacity::{Capacity, Permit},
    connection::refusals::Refusals,
    limits::{self, Allowance},
};
pub(crate) use handshake::Handshaker;
pub(crate) use socket::{Accepted, Listener, listen};

const RETRY_ACCEPT: Duration = Duration::from_millis(50);

/// Runs until it is dropped, which also drops the unfinished handshakes.
pub(crate) async fn run(
    mut listener: impl Listener,
    handshaker: Handshaker,
    capacity: Capacity,
    refusals: Arc<Refusals>,
) {
    let handshaker = Arc::new(handshaker);
    let mut handshakes = Handshakes { tasks: JoinSet::new(), by_age: BTreeMap::new(), refusals };
    let mut warnings = Allowance::new(1, Duration::from_secs(60));
    for id in 1_u64.. {
        match handshakes.reap_during(listener.accept()).await {
            Ok(Accepted { stream, from, local }) => {
                let Some(socket) = handshakes.make_room(&capacity).await else { break };
                let handshake = Arc::clone(&handshaker).run(id, stream, local, socket);
                handshakes.start(id, handshake.instrument(info_span!("connection", id, %from)));
            }
            Err(error) if socket::has_client_gone(&error) => {}
            // The connection stays queued, so retrying at once would spin.
            Err(error) => {
                if warnings.spend(Instant::now()) {
                    warn!(%error, "cannot accept connections; matches go on");
                }
                if socket::is_out_of_files(&error) {
                    handshakes.drop_oldest();
                }
                sleep(RETRY_ACCEPT).await;
            }
        }
    }
}

/// The unfinished handshakes, by age.
struct Handshakes {
    tasks: JoinSet<u64>,
    by_age: BTreeMap<u64, AbortHandle>,
    refusals: Arc<Refusals>,
}

impl Handshakes {
    fn start(&mut self, id: u64, handshake: impl Future<Output = ()> + Send + 'static) {
        // Unboxed, the task would have room for this future twice: as a capture, and while awaited.
        let handshake = Box::pin(handshake);
        let task = self.tasks.spawn(async move {
            handshake.await;
            id
        });
        self.by_age.insert(id, task);
    }

    /// Awaits `wait`, and meanwhile forgets the handshakes that finish.
    async fn reap_during<T>(&mut self, wait: impl Future<Output = T>) -> T {
        tokio::pin!(wait);
        loop {
            tokio::select! {
                biased;
                Some(done) = self.tasks.join_next() => {
                    if let Ok(id) = done {
                        self.by_age.remove(&id);
                    }
                }
                outcome = &mut wait => return outcome,
            }
        }
    }

    /// At a limit, the oldest handshake is dropped. Real players finish quickly, so it is the one
    /// most likely to be idle.
    async fn make_room(&mut self, capacity: &Capacity) -> Option<Permit> {
        if self.by_age.len() >= limits::HANDSHAKES || !capacity.has_free_socket() {
            self.drop_oldest();
        }
        capacity.take_socket().await
    }

    fn drop_oldest(&mut self) {
        if let Some((id, oldest)) = self.by_age.pop_first() {
            oldest.abort();
            if self.refusals.note() {
                info!(connection = id, "dropped the oldest unfinished handshake to make room");
            }
        }
    }
}
