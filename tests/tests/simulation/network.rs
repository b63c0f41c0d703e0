//! One player's way to the server, and what goes wrong with it.

use std::{
    sync::{Arc, Mutex},
    time::Duration,
};

use fastrand::Rng;
use tictactoe_protocol::text::Address;
use tokio::{
    io::{AsyncRead, AsyncReadExt, AsyncWrite, AsyncWriteExt, DuplexStream, duplex, split},
    sync::oneshot,
    time::{Instant, sleep, sleep_until},
};

use super::operator::Door;
use crate::{error::ConnectError, net::Dial};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Faults {
    /// The faults fit well within the grace time, so they must cost no one anything.
    Mild,
    Harsh,
}

#[derive(Clone)]
pub(super) struct Network {
    door: Door,
    state: Arc<Mutex<State>>,
}

struct State {
    rng: Rng,
    /// Until then, nothing gets through.
    stalled_until: Instant,
    /// Each takes how long the client and the server go on before they notice the cut.
    cuts: Vec<oneshot::Sender<[Duration; 2]>>,
}

impl Network {
    pub(super) fn new(door: Door, rng: Rng) -> Self {
        let state = State { rng, stalled_until: Instant::now(), cuts: vec![] };
        Self { door, state: Arc::new(Mutex::new(state)) }
    }

    /// Returns how many faults it caused.
    pub(super) async fn misbehave(self, severity: Faults, mut rng: Rng) -> usize {
        let (faults, longest) = if severity == Faults::Mild { (3, 12_000) } else { (7, 50_000) };
        let faults = rng.usize(..=faults);
        for _ in 0..faults {
            let span = rng.choice([300, 3_000, 10_000]).unwrap();
            sleep(millis(&mut rng, span)).await;
            let state = &mut *self.state.lock().unwrap();
            if rng.bool() {
                state.stalled_until = Instant::now() + millis(&mut rng, longest);
            }
            if rng.u8(..4) > 0 {
                let unnoticed = [(); 2].map(|()| millis(&mut rng, 12_000) * rng.u32(..2));
                for cut in state.cuts.drain(..) {
                    let _ = cut.send(unnoticed);
                }
            }
        }
        faults
    }

    /// The time that anything takes to get across.
    async fn travel(&self) {
        let delay = millis(&mut self.state.lock().unwrap().rng, 60);
        sleep(delay).await;
        while let until = self.stalled_until()
            && until > Instant::now()
        {
            sleep_until(until).await;
        }
    }

    fn stalled_until(&self) -> Instant {
        self.state.lock().unwrap().stalled_until
    }

    async fn pump(&self, mut from: impl AsyncRead + Unpin, mut to: impl AsyncWrite + Unpin) {
        let mut bytes = vec![0; 4096];
        loop {
            let count = from.read(&mut bytes).await.unwrap_or(0);
            self.travel().await;
            if count == 0 || to.write_all(&bytes[..count]).await.is_err() {
                let _ = to.shutdown().await;
                return;
            }
        }
    }

    async fn carry(self, mut near: DuplexStream, mut far: DuplexStream) {
        let (cut, was_cut) = oneshot::channel();
        self.state.lock().unwrap().cuts.push(cut);
        let ((near_in, near_out), (far_in, far_out)) = (split(&mut near), split(&mut far));
        let both_ways = async {
            tokio::join!(biased; self.pump(near_in, far_out), self.pump(far_in, near_out))
        };
        let unnoticed = tokio::select! {
            biased;
            Ok(unnoticed) = was_cut => unnoticed,
            _ = both_ways => return,
        };
        let close = |end: DuplexStream, after| async move {
            sleep(after).await;
            drop(end);
        };
        tokio::join!(biased; close(near, unnoticed[0]), close(far, unnoticed[1]));
    }
}

impl Dial for Network {
    type Stream = DuplexStream;

    async fn dial(&self, _: &Address) -> Result<DuplexStream, ConnectError> {
        self.travel().await;
        let ((client, near), (far, server)) = (duplex(1 << 16), duplex(1 << 16));
        self.door.borrow().try_send(server).map_err(|_| ConnectError::Refused)?;
        tokio::spawn(self.clone().carry(near, far));
        Ok(client)
    }
}

pub(super) fn millis(rng: &mut Rng, at_most: u64) -> Duration {
    Duration::from_millis(rng.u64(..=at_most))
}
