//! The limit on a client's requests.
//!
//! russh answers many requests itself, and key exchanges too, so a handler cannot count them. The
//! meter counts the connection's bytes instead, and the handler takes keys and resizes off again,
//! since those have a limit of their own.

use std::{sync::Arc, time::Duration};

use futures_util::StreamExt;
use parking_lot::Mutex;
use tictactoe_protocol::wire::Transport;
use tokio::{
    io::{join, split},
    time::{Instant, sleep},
};
use tokio_util::{
    io::{ReaderStream, StreamReader},
    sync::CancellationToken,
};

use crate::limits::{Allowance, ssh::REQUEST_BYTES};

const READ_SIZE: usize = 1024;
/// The most that SSH adds to a packet's content: its header, padding and checksum.
const PACKET_OVERHEAD: usize = 128;
/// How long a client that is past the limit waits for each read.
const PAUSE: Duration = Duration::from_millis(300);

#[derive(Clone)]
pub(super) struct Meter {
    allowance: Arc<Mutex<Allowance>>,
    /// Cancelled once the client has gone past the limit.
    pub(super) exceeded: CancellationToken,
}

impl Meter {
    pub(super) fn new() -> Self {
        Self { allowance: Arc::new(Mutex::new(REQUEST_BYTES)), exceeded: CancellationToken::new() }
    }

    /// Past the limit, reading is slowed and not stopped, so that the session can end in order.
    pub(super) fn attach(&self, stream: Box<dyn Transport>) -> impl Transport + use<> {
        let (reader, writer) = split(stream);
        let meter = self.clone();
        let metered = ReaderStream::with_capacity(reader, READ_SIZE).then(move |read| {
            let count = read.as_ref().map_or(0, |bytes| bytes.len() as u32);
            let is_allowed = meter.allowance.lock().spend_many(count, Instant::now());
            if !is_allowed {
                meter.exceeded.cancel();
            }
            async move {
                if !is_allowed {
                    sleep(PAUSE).await;
                }
                read
            }
        });
        join(StreamReader::new(Box::pin(metered)), writer)
    }

    /// Takes a packet with this much content off the count.
    pub(super) fn exempt(&self, bytes: usize) {
        self.allowance.lock().refund((bytes + PACKET_OVERHEAD) as u32);
    }
}
