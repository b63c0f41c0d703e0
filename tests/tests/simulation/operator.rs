//! Runs the server, and now and then restarts it or lets it crash.

use std::collections::BTreeMap;

use fastrand::Rng;
use tictactoe_protocol::{rules::Match, tls::Acceptor, wire::Standing};
use tictactoe_server::{
    Config,
    simulation::{Disk, Simulated},
};
use tokio::{
    io::DuplexStream,
    sync::{mpsc, watch},
    time::sleep,
};

use super::network::{Faults, millis};

/// The way in to whichever server is running.
pub(super) type Door = watch::Receiver<mpsc::Sender<DuplexStream>>;

pub(super) struct Operator {
    config: Config,
    tls: Acceptor,
    disk: Disk,
    door: watch::Sender<mpsc::Sender<DuplexStream>>,
    server: Simulated,
    report: Report,
}

/// The servers' side of a run.
#[derive(Default)]
pub(super) struct Report {
    /// Every state that clients were sent, by match.
    pub(super) history: BTreeMap<u64, Vec<Match>>,
    pub(super) leaderboard: Vec<Standing>,
    pub(super) restarts: usize,
    pub(super) crashes: usize,
}

impl Operator {
    pub(super) fn start(config: Config, tls: Acceptor) -> Self {
        let (disk, (door, incoming)) = (Disk::new().unwrap(), mpsc::channel(16));
        let server = Simulated::start(config.clone(), tls.clone(), &disk, incoming).unwrap();
        Self {
            config,
            tls,
            disk,
            door: watch::Sender::new(door),
            server,
            report: Report::default(),
        }
    }

    pub(super) fn door(&self) -> Door {
        self.door.subscribe()
    }

    pub(super) async fn meddle(&mut self, severity: Faults, mut rng: Rng) {
        for _ in 0..rng.choice([0, 0, 1, 2]).unwrap() {
            sleep(millis(&mut rng, 12_000)).await;
            if severity == Faults::Harsh && rng.bool() {
                self.report.crashes += 1;
                self.server.crash().await;
            } else {
                self.report.restarts += 1;
                self.server.stop().await;
            }
            self.note_history();
            sleep(millis(&mut rng, 5_000)).await;
            let (door, incoming) = mpsc::channel(16);
            self.server =
                Simulated::start(self.config.clone(), self.tls.clone(), &self.disk, incoming)
                    .unwrap();
            self.door.send_replace(door);
        }
    }

    pub(super) async fn finish(mut self) -> Report {
        assert_eq!(
            self.server.in_use(),
            [0; 3],
            "sockets, places or lobby entries are left behind"
        );
        assert_eq!(self.disk.matches().unwrap(), 0, "a stored match is left behind");
        self.report.leaderboard = self.server.leaderboard().await.unwrap();
        self.server.stop().await;
        self.note_history();
        self.report
    }

    fn note_history(&mut self) {
        for (id, states) in self.server.history() {
            self.report.history.entry(id).or_default().extend(states);
        }
    }
}
