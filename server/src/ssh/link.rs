//! Whether an SSH player can be reached.
//!
//! Their ui runs on the server, so it would go on pinging and answering probes over a dead link. To
//! prevent that, all that the ui says is held back until the player's ssh has been heard from. A dead
//! link then looks to the match, and to the ui, just as it does for an installed client.

use std::{
    future::pending,
    sync::{
        Arc,
        atomic::{AtomicBool, Ordering},
    },
    time::Duration,
};

use futures_util::StreamExt;
use russh::server::Handle;
use tictactoe_protocol::wire::{PING_INTERVAL, SILENCE_LIMIT, Transport};
use tokio::{
    io::{join, split},
    sync::watch,
    time::{Instant, sleep_until, timeout_at},
};
use tokio_util::{
    io::{ReaderStream, StreamReader},
    sync::CancellationToken,
};

/// A sign of life counts for this long, so a move does not wait for a round trip after its key.
const FRESH: Duration = Duration::from_millis(100);
const READ_SIZE: usize = 128;

#[derive(Clone)]
pub(super) struct Liveness {
    handle: Handle,
    typed_at: watch::Receiver<Instant>,
    answered_at: watch::Sender<Instant>,
    /// Set by a probe, and cleared by the client's next answer. Until then no sign of life is fresh,
    /// because the link may have died since.
    pub(super) is_probed: Arc<AtomicBool>,
}

impl Liveness {
    pub(super) fn new(handle: Handle, typed_at: watch::Receiver<Instant>) -> Self {
        let answered_at = watch::Sender::new(Instant::now());
        Self { handle, typed_at, answered_at, is_probed: Arc::default() }
    }

    /// Resolves once the client is known to be there. It also resolves if the connection has closed,
    /// so that the ui's Leave still arrives, but not after a probe, since the ui's Present must not.
    pub(super) async fn confirm(&self) {
        if self.is_probed.load(Ordering::Relaxed) {
            if !self.ask().await {
                pending().await
            }
        } else if self.heard_at().elapsed() > FRESH {
            self.ask().await;
        }
    }

    /// Returns true once the client has answered, or false once the connection has closed.
    pub(super) async fn ask(&self) -> bool {
        // russh has no plain ping once a connection runs. So this asks the client to cancel a
        // forwarding that never existed, which every client answers with a no.
        let _ = self.handle.cancel_forward_tcpip(String::new(), 0).await;
        // russh gives the same error for that no and for a closed connection. But by then a closed one
        // has dropped its handler, and with it the sender of `typed_at`.
        let is_open = self.typed_at.has_changed().is_ok();
        if is_open {
            self.answered_at.send_replace(Instant::now());
            self.is_probed.store(false, Ordering::Relaxed);
        }
        is_open
    }

    /// Waits until a ping is due, and returns whether the client answers it in time.
    pub(super) async fn check(&self) -> bool {
        sleep_until(self.heard_at() + PING_INTERVAL).await;
        if self.heard_at().elapsed() < PING_INTERVAL {
            return true;
        }
        let deadline = Instant::now() + (SILENCE_LIMIT - PING_INTERVAL);
        timeout_at(deadline, self.confirm()).await.is_ok()
    }

    fn heard_at(&self) -> Instant {
        Instant::max(*self.typed_at.borrow(), *self.answered_at.borrow())
    }
}

/// The server's end of a connection from the ui, on which input waits for `confirm`. After `cut`,
/// the input ends as that of a lost connection does.
#[cfg_attr(
    not(feature = "simulation"),
    expect(unreachable_pub, reason = "the simulation exports it")
)]
pub fn hold_back<F: Future<Output = ()> + Send + 'static>(
    stream: impl Transport,
    confirm: impl Fn() -> F + Send + 'static,
    cut: CancellationToken,
) -> Box<dyn Transport> {
    let (from_ui, to_ui) = split(stream);
    let confirmed = ReaderStream::with_capacity(from_ui, READ_SIZE).then(move |bytes| {
        let confirmation = confirm();
        async move {
            confirmation.await;
            bytes
        }
    });
    let input = Box::pin(confirmed.take_until(cut.cancelled_owned()));
    Box::new(join(StreamReader::new(input), to_ui))
}

#[cfg(test)]
mod tests {
    use futures_util::FutureExt;
    use russh::server::{Handler, start_stream};
    use tictactoe_protocol::tls::Identity;
    use tokio::io::{AsyncWriteExt, DuplexStream, duplex};

    use super::*;
    use crate::ssh::{HostKey, handler::config};

    /// Owns the sender of `typed_at`, as the real handler does.
    struct Typist {
        _typed_at: watch::Sender<Instant>,
    }

    impl Handler for Typist {
        type Error = russh::Error;
    }

    /// A link whose client has just typed, and will answer nothing. Dropping the stream closes it.
    async fn just_died() -> (Liveness, DuplexStream) {
        let (mut near, far) = duplex(4096);
        near.write_all(b"SSH-2.0-test\r\n").await.unwrap();
        let config = config(HostKey::of(&Identity::generate().unwrap()).unwrap().0);
        let (sender, typed_at) = watch::channel(Instant::now());
        let typist = Typist { _typed_at: sender };
        let (handle, protocol) = start_stream(Arc::new(config), far, typist).await.unwrap();
        tokio::spawn(protocol);
        (Liveness::new(handle, typed_at), near)
    }

    async fn is_confirmed(link: &Liveness) -> bool {
        timeout_at(Instant::now() + SILENCE_LIMIT, link.confirm()).await.is_ok()
    }

    #[tokio::test(start_paused = true)]
    async fn a_key_just_typed_confirms_a_move_but_answers_no_later_question() {
        let (link, _client) = just_died().await;
        assert!(link.confirm().now_or_never().is_some());
        assert!(link.ask().now_or_never().is_none());
        link.is_probed.store(true, Ordering::Relaxed);
        assert!(!is_confirmed(&link).await);
    }

    #[tokio::test(start_paused = true)]
    async fn a_closed_connection_lets_a_leave_through_but_answers_no_probe() {
        let (link, client) = just_died().await;
        tokio::time::advance(2 * FRESH).await;
        assert!(!is_confirmed(&link).await);
        drop(client);
        assert!(is_confirmed(&link).await);
        link.is_probed.store(true, Ordering::Relaxed);
        assert!(!link.ask().await);
        assert!(!is_confirmed(&link).await);
    }
}
