//! Accepts connections, and passes those that finish a handshake to the lobby.

mod handshake;
mod listener;
mod pace;

use std::{collections::BTreeMap, sync::Arc, time::Duration};

use tictactoe_protocol::tls::Acceptor;
use tokio::{
    sync::{OwnedSemaphorePermit, mpsc},
    task::{AbortHandle, JoinSet},
    time::{Instant, sleep},
};
use tracing::{Instrument, info, info_span, warn};

use crate::{
    arrival::Arrival,
    limits::{self, Allowance},
    shared::Shared,
};
use handshake::Handshaker;
pub(crate) use listener::{Listener, listen};

const RETRY_ACCEPT: Duration = Duration::from_millis(50);

pub(crate) async fn run(
    mut listener: impl Listener,
    tls: Acceptor,
    lobby: mpsc::Sender<Box<Arrival>>,
    shared: Arc<Shared>,
) {
    let handshaker = Arc::new(Handshaker::new(tls, lobby, Arc::clone(&shared)));
    let mut handshakes = Handshakes::default();
    let mut complaints = Allowance::new(1, Duration::from_secs(60));
    let accepting = async {
        for id in 1_u64.. {
            match handshakes.reap_during(listener.accept()).await {
                Ok((stream, from)) => {
                    let Some(socket) = handshakes.make_room(&shared).await else { break };
                    let handshake = Arc::clone(&handshaker).run(id, stream, socket);
                    handshakes.start(id, handshake.instrument(info_span!("connection", id, %from)));
                }
                // Most likely the files have run out, and the waiting connection stays ready.
                Err(error) => {
                    if complaints.spend(Instant::now()) {
                        warn!(%error, "cannot accept connections; matches go on");
                    }
                    handshakes.drop_oldest(&shared);
                    sleep(RETRY_ACCEPT).await;
                }
            }
        }
    };
    shared.stop.run_until_cancelled(accepting).await;
}

/// The unfinished handshakes, by age.
#[derive(Default)]
struct Handshakes {
    tasks: JoinSet<u64>,
    by_age: BTreeMap<u64, AbortHandle>,
}

impl Handshakes {
    fn start(&mut self, id: u64, handshake: impl Future<Output = ()> + Send + 'static) {
        // Boxed, or the task would hold the future twice.
        let handshake = Box::pin(handshake);
        let task = self.tasks.spawn(async move {
            handshake.await;
            id
        });
        self.by_age.insert(id, task);
    }

    async fn reap_during<T>(&mut self, wait: impl Future<Output = T>) -> T {
        tokio::pin!(wait);
        loop {
            tokio::select! {
                biased;
                Some(done) = self.tasks.join_next() => drop(done.map(|id| self.by_age.remove(&id))),
                outcome = &mut wait => return outcome,
            }
        }
    }

    /// At a limit, the oldest gives way: a real player needs moments, so it is the likeliest idler.
    async fn make_room(&mut self, shared: &Shared) -> Option<OwnedSemaphorePermit> {
        if self.by_age.len() >= limits::HANDSHAKES || shared.sockets.available_permits() == 0 {
            self.drop_oldest(shared);
        }
        Arc::clone(&shared.sockets).acquire_owned().await.ok()
    }

    fn drop_oldest(&mut self, shared: &Shared) {
        if let Some((id, oldest)) = self.by_age.pop_first() {
            oldest.abort();
            if shared.note_refusal() {
                info!(connection = id, "dropped the oldest unfinished handshake to make room");
            }
        }
    }
}
