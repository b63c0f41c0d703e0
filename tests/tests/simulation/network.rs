//! One player's way to the server, and what goes wrong with it.

use std::{
    sync::{Arc, Mutex},
    time::Duration,
};

use fastrand::Rng;
use futures_util::future::BoxFuture;
use tictactoe_protocol::{text::Address, tls::Fingerprint, wire::HANDSHAKE_TIME};
use tictactoe_server::simulation::hold_back;
use tictactoe_ui::{ConnectError, Error, KeyCheck, Network, Secured};
use tokio::{
    io::{
        AsyncRead, AsyncReadExt, AsyncWrite, AsyncWriteExt, DuplexStream, copy, duplex, sink, split,
    },
    sync::oneshot,
    time::{Instant, sleep, sleep_until, timeout},
};
use tokio_util::sync::CancellationToken;

use crate::{port::Port, tap::Traffic, transcript::Run};

const PIPE_SIZE: usize = 1 << 16;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Faults {
    /// The faults fit well within the grace time, so they must cost no one anything.
    Mild,
    Harsh,
    /// For a host's own client, which is on loopback.
    None,
}

#[derive(Clone)]
pub(crate) struct Link {
    run: Run,
    port: Port,
    traffic: Traffic,
    state: Arc<Mutex<State>>,
    /// What each crossing takes, beyond a few random milliseconds.
    pub(crate) delay: Duration,
    /// Cancelled once the server has noticed that an SSH player's connection has closed.
    ssh_closed: CancellationToken,
}

struct State {
    rng: Rng,
    /// Until then, nothing gets through.
    stalled_until: Instant,
    /// Each takes how long the client and the server go on before they notice the cut.
    cuts: Vec<oneshot::Sender<[Duration; 2]>>,
}

impl Link {
    pub(crate) fn new(run: Run, port: Port, traffic: Traffic, rng: Rng) -> Self {
        let state = State { rng, stalled_until: Instant::now(), cuts: vec![] };
        Self {
            run,
            port,
            traffic,
            state: Arc::new(Mutex::new(state)),
            delay: Duration::ZERO,
            ssh_closed: CancellationToken::new(),
        }
    }

    /// The client's process has died, so nothing more comes from it. The server may not notice at once.
    pub(crate) fn kill(&self) {
        let state = &mut *self.state.lock().unwrap();
        let unnoticed = time_to_notice(&mut state.rng);
        for cut in state.cuts.drain(..) {
            let _ = cut.send([Duration::ZERO, unnoticed]);
        }
        self.ssh_closed.cancel();
    }

    /// Returns how many faults it caused.
    pub(crate) async fn misbehave(self, kind: Faults, mut rng: Rng) -> usize {
        let (faults, longest) = match kind {
            Faults::Mild => (3, 12_000),
            Faults::Harsh => (7, 50_000),
            Faults::None => return 0,
        };
        let faults = rng.usize(..=faults);
        for _ in 0..faults {
            let span = rng.choice([300, 3_000, 10_000]).unwrap();
            sleep(millis(&mut rng, span)).await;
            let state = &mut *self.state.lock().unwrap();
            if rng.bool() {
                state.stalled_until = Instant::now() + millis(&mut rng, longest);
                self.traffic.note_stall(self.run, Instant::now()..state.stalled_until);
            }
            if rng.u8(..4) > 0 {
                let unnoticed = [(); 2].map(|()| time_to_notice(&mut rng));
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
        sleep(self.delay + delay).await;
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
        let close = |mut end: DuplexStream, after| async move {
            let _ = timeout(after, copy(&mut end, &mut sink())).await;
        };
        tokio::join!(biased; close(near, unnoticed[0]), close(far, unnoticed[1]));
    }

    /// TLS ends at the server's side of the link, so that the tap sees even what the link loses.
    async fn dial(&self, dial_time: Duration) -> Result<DuplexStream, ConnectError> {
        timeout(dial_time, self.travel()).await.map_err(|_| ConnectError::TimedOut)?;
        let socket = self.port.connect()?;
        timeout(HANDSHAKE_TIME, self.travel()).await.map_err(|_| ConnectError::NoAnswer)?;
        let server = self.port.secure(socket, self.run.player).await?;
        let (client, near) = duplex(PIPE_SIZE);
        let (far, tapped) = duplex(PIPE_SIZE);
        tokio::spawn(self.clone().carry(near, far));
        tokio::spawn(self.traffic.clone().tap(self.run, Box::new(tapped), server));
        Ok(client)
    }

    /// An SSH player's ui is beside the server, and only the server's pings cross the link.
    async fn dial_beside_server(&self) -> Result<DuplexStream, ConnectError> {
        self.clone().round_trip().await;
        let server = self.port.secure(self.port.connect()?, self.run.player).await?;
        let (ui, from_ui) = duplex(PIPE_SIZE);
        let link = self.clone();
        let held = hold_back(from_ui, move || link.clone().round_trip(), self.ssh_closed.clone());
        tokio::spawn(self.traffic.clone().tap(self.run, held, server));
        Ok(ui)
    }

    async fn round_trip(self) {
        self.travel().await;
        self.travel().await;
    }
}

impl Network for Link {
    fn name_seed(&self) -> Result<u32, Error> {
        Ok(0)
    }

    fn player_id(&self) -> Result<Fingerprint, Error> {
        Ok(Fingerprint([0; 32]))
    }

    fn connect<'a>(
        &'a self,
        address: &'a Address,
        dial_time: Duration,
        _: KeyCheck,
    ) -> BoxFuture<'a, Result<Secured, Error>> {
        Box::pin(async move {
            let dialled = if self.run.is_ssh {
                self.dial_beside_server().await
            } else {
                self.dial(dial_time).await
            };
            let stream = dialled.map_err(|error| Error::Connect(address.clone(), error))?;
            Ok((Box::new(stream) as _, self.port.key))
        })
    }
}

/// How long the system takes to report a cut. If it never does, only the silence shows it.
fn time_to_notice(rng: &mut Rng) -> Duration {
    match rng.u8(..8) {
        0..4 => Duration::ZERO,
        4..7 => millis(rng, 12_000),
        _ => Duration::MAX,
    }
}

pub(crate) fn millis(rng: &mut Rng, at_most: u64) -> Duration {
    Duration::from_millis(rng.u64(..=at_most))
}
