//! Runs the server, and now and then restarts it or lets it crash.

use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use fastrand::Rng;
use rusqlite::Connection;
use tictactoe_protocol::tls::Acceptor;
use tictactoe_server::{Config, simulation};
use tokio::{
    sync::{mpsc, oneshot, watch},
    task::JoinHandle,
    time::{Instant, sleep},
};

use crate::{
    network::{Faults, Listener, Port, millis},
    usage::Usage,
};

pub(crate) struct Operator {
    config: Config,
    tls: Acceptor,
    uri: String,
    /// Keeps the database in memory alive from one server to the next.
    store: Connection,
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

impl Operator {
    pub(crate) fn start(config: Config, tls: Acceptor) -> Self {
        static STORES: AtomicUsize = AtomicUsize::new(0);
        let uri = format!("file:/store-{}?vfs=memdb", STORES.fetch_add(1, Relaxed));
        let store = Connection::open(&uri).unwrap();
        simulation::create_schema(&store).unwrap();
        let port = watch::Sender::new(mpsc::channel(1).0);
        let mut operator =
            Self { config, tls, uri, store, port, server: None, report: Report::default() };
        operator.start_server();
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
    pub(crate) async fn finish(mut self) -> Report {
        let matches = self.store.query_row("SELECT count(*) FROM matches", [], |row| row.get(0));
        assert_eq!(matches, Ok(0), "a stored match is left behind");
        let usage = Usage::default();
        let _listening = usage.listen();
        self.stop().await;
        assert_eq!(usage.latest(), "message=in use sockets=0 places=0 entries=0");
        let totals = "SELECT coalesce(sum(wins), 0), coalesce(sum(draws), 0), coalesce(sum(losses), 0) FROM players";
        self.report.totals = self.store.query_row(totals, [], |row| row.try_into()).unwrap();
        self.report
    }

    fn start_server(&mut self) {
        let ((listener, incoming), (stop, stopped)) = (mpsc::channel(16), oneshot::channel());
        let (config, tls, uri) = (self.config.clone(), self.tls.clone(), self.uri.clone());
        let serving =
            simulation::serve(config, tls, uri, incoming, async { stopped.await.unwrap_or(()) });
        self.server = Some((stop, tokio::spawn(async { serving.await.unwrap() })));
        self.port.send_replace(listener);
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
