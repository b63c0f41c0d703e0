//! Runs the server, and now and then restarts it or lets it crash.

use std::time::Duration;

use fastrand::Rng;
use tictactoe_server::{Config, simulation};
use tokio::{
    runtime::Handle,
    sync::{mpsc, oneshot, watch},
    task::JoinHandle,
    time::{Instant, sleep},
};

use crate::{
    database::Database,
    keys,
    network::{Faults, Listener, Port, millis},
    usage::Usage,
};

/// Long enough for a server to do whatever it is about to.
const MOMENT: Duration = Duration::from_millis(10);

pub(crate) struct Operator<'a> {
    config: Config,
    database: &'a Database,
    /// How many tasks a server has when no one is there.
    idle_tasks: usize,
    port: watch::Sender<Listener>,
    server: Option<(oneshot::Sender<()>, JoinHandle<()>)>,
    report: Report,
}

/// The servers' side of a run.
#[derive(Default)]
pub(crate) struct Report {
    /// The stored wins, draws and losses of all players together.
    pub(crate) totals: (u64, u64, u64),
    pub(crate) restarts: usize,
    pub(crate) crashes: usize,
    /// When each restart or crash began.
    pub(crate) stops: Vec<Instant>,
}

impl<'a> Operator<'a> {
    pub(crate) async fn start(config: Config, has_tls: bool, database: &'a Database) -> Self {
        database.clear();
        let port = watch::Sender::new(Listener { streams: mpsc::channel(1).0, has_tls });
        let report = Report::default();
        let mut operator = Self { config, database, idle_tasks: 0, port, server: None, report };
        operator.start_server();
        sleep(MOMENT).await;
        operator.idle_tasks = tasks();
        operator
    }

    pub(crate) fn port(&self) -> Port {
        self.port.subscribe()
    }

    pub(crate) async fn meddle(&mut self, faults: Faults, mut rng: Rng) {
        for _ in 0..rng.choice([0, 0, 1, 2]).unwrap() {
            sleep(millis(&mut rng, 12_000)).await;
            self.report.stops.push(Instant::now());
            if faults == Faults::Harsh && rng.bool() {
                self.report.crashes += 1;
                self.crash().await;
            } else {
                self.report.restarts += 1;
                self.stop().await;
            }
            sleep(millis(&mut rng, 5_000)).await;
            self.start_server();
        }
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
        let matches = self.database.rows::<(u64,)>("SELECT id FROM matches");
        assert_eq!(matches, [], "a stored match is left behind");
        self.stop().await;
        assert_eq!(usage.take(), "message=in use sockets=0 places=0 entries=0");
        assert_eq!(tasks(), 0, "tasks are left behind");
        let totals = "SELECT coalesce(sum(wins), 0), coalesce(sum(draws), 0), coalesce(sum(losses), 0) FROM players";
        self.report.totals = self.database.rows(totals)[0];
        self.report
    }

    fn start_server(&mut self) {
        let ((streams, incoming), (stop, stopped)) = (mpsc::channel(16), oneshot::channel());
        let tls = self.port.borrow().has_tls.then(|| keys::SERVER.clone());
        let (config, store) = (self.config.clone(), self.database.connect());
        let serving =
            simulation::serve(config, tls, store, incoming, async { stopped.await.unwrap_or(()) });
        self.server = Some((stop, tokio::spawn(async { serving.await.unwrap() })));
        self.port.send_modify(|listener| listener.streams = streams);
    }

    async fn stop(&mut self) {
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
