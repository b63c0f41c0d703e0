//! Runs the server, and now and then restarts it, lets it crash or troubles its disk.

use std::time::Duration;

use fastrand::Rng;
use tictactoe_protocol::tournament::{Controls, Placing};
use tictactoe_server::{Config, simulation};
use tokio::{
    runtime::Handle,
    sync::{oneshot, watch},
    task::{JoinHandle, yield_now},
    time::{Instant, sleep},
};

use crate::{
    database::Database,
    disk::Disk,
    keys,
    network::{Faults, millis},
    port::{Port, Security},
    report::{Report, Stop},
    usage::Usage,
};

/// Long enough for a server to do whatever it is about to.
const MOMENT: Duration = Duration::from_millis(10);

/// Shorter than a result waits for the disk, so none is told unsaved and then lost in a crash.
const SLOW_DISK_MS: u64 = 4_000;
/// Long enough for the store to try a failed write again.
const RETRY_TIME: Duration = Duration::from_millis(1_100);

pub(crate) struct Operator<'a> {
    config: Config,
    database: &'a Database,
    /// How many tasks a server has when no one is there.
    idle_tasks: usize,
    port: Port,
    controls: watch::Sender<Option<Controls>>,
    server: Option<(oneshot::Sender<()>, JoinHandle<()>)>,
    disk: Disk,
    stops: Vec<Stop>,
}

impl<'a> Operator<'a> {
    pub(crate) async fn start(config: Config, security: Security, database: &'a Database) -> Self {
        database.clear();
        let port = Port::new(security);
        let (controls, disk, stops) = Default::default();
        let mut operator =
            Self { config, database, idle_tasks: 0, port, controls, server: None, disk, stops };
        operator.start_server(vec![]);
        sleep(MOMENT).await;
        operator.idle_tasks = tasks();
        operator
    }

    pub(crate) fn port(&self) -> Port {
        self.port.clone()
    }

    /// The organiser's hold on the latest server's tournament.
    pub(crate) fn controls(&self) -> Controls {
        self.controls.borrow().clone().unwrap()
    }

    /// Lets a tournament crash, and after `pause` resumes from the last standings that were shown.
    pub(crate) async fn crash_and_resume(&mut self, pause: Duration) {
        self.crash().await;
        let standings = self.controls().overview.borrow().placings();
        sleep(MOMENT + pause).await;
        self.start_server(standings);
        yield_now().await;
    }

    pub(crate) async fn meddle(&mut self, faults: Faults, mut rng: Rng) {
        let is_harsh = faults == Faults::Harsh;
        for _ in 0..rng.choice([0, 0, 1, 2]).unwrap() + u8::from(is_harsh) {
            sleep(millis(&mut rng, 12_000)).await;
            match if is_harsh { rng.u8(..7) } else { 0 } {
                0 => self.restart(false, None, &mut rng).await,
                1 => self.restart(true, None, &mut rng).await,
                2 => self.restart(false, Some(rng.usize(..2)), &mut rng).await,
                3 | 4 => {
                    self.disk.slow_down();
                    sleep(millis(&mut rng, SLOW_DISK_MS)).await;
                    if rng.bool() {
                        self.restart(true, None, &mut rng).await;
                    }
                    self.disk.mend();
                }
                _ => {
                    self.disk.fill();
                    sleep(millis(&mut rng, 8_000)).await;
                    self.disk.mend();
                    sleep(RETRY_TIME).await;
                }
            }
        }
    }

    async fn restart(&mut self, is_crash: bool, forgotten: Option<usize>, rng: &mut Rng) {
        let at = Instant::now();
        if is_crash {
            self.crash().await;
        } else {
            self.stop().await;
        }
        self.disk.mend();
        self.stops.push(Stop { at, is_crash, last_id: self.database.last_id(), forgotten });
        if let Some(player) = forgotten {
            simulation::forget(self.database.connect(), keys::PLAYERS[player].id).await.unwrap();
        }
        // The checks tell one server's doings from the next one's by their time.
        sleep(MOMENT + millis(rng, 5_000)).await;
        self.start_server(vec![]);
        // It opens its store before anything more can happen to the disk.
        yield_now().await;
    }

    /// Stops the server once everyone has gone, and checks that it had kept nothing of them.
    pub(crate) async fn finish(mut self, usage: &Usage) -> Report {
        // A server that has only just been started has yet to start its tasks.
        sleep(MOMENT).await;
        let deadline = Instant::now() + self.config.terms.grace() + Duration::from_secs(120);
        while tasks() > self.idle_tasks && Instant::now() < deadline {
            sleep(Duration::from_secs(5)).await;
        }
        sleep(MOMENT).await;
        assert_eq!(self.database.live_matches(), 0, "a stored match is left behind");
        self.stop().await;
        assert_eq!(usage.take(), "message=in use sockets=0 slots=0 entries=0");
        assert_eq!(tasks(), 0, "tasks are left behind");
        Report {
            stops: self.stops,
            commits: self.disk.commits(),
            slow_spells: self.disk.slow_spells,
            records: self.database.records(),
            rivalries: self.database.rivalries(),
        }
    }

    fn start_server(&mut self, standings: Vec<Placing>) {
        let mut store = self.database.connect();
        let is_disk_slow = self.disk.mount(&mut store[0]);
        let (stop, stopped) = oneshot::channel();
        let stopped = async { stopped.await.unwrap_or(()) };
        let config = self.config.clone();
        let incoming = self.port.listen();
        let serving = simulation::serve(
            config,
            (standings, self.controls.clone()),
            incoming,
            self.port.security,
            store,
            is_disk_slow,
            stopped,
        );
        self.server = Some((stop, tokio::spawn(async { serving.await.unwrap() })));
    }

    pub(crate) async fn stop(&mut self) {
        let (stop, task) = self.server.take().unwrap();
        drop(stop);
        task.await.unwrap();
    }

    async fn crash(&mut self) {
        let (_stop, task) = self.server.take().unwrap();
        task.abort();
        assert!(task.await.unwrap_err().is_cancelled());
    }
}

fn tasks() -> usize {
    Handle::current().metrics().num_alive_tasks()
}
