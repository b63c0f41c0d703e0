//! The server's disk, which can be slow or full.

use std::{
    ops::RangeInclusive,
    sync::{Arc, Mutex},
    time::Duration,
};

use rusqlite::Connection;
use tokio::{sync::watch, time::Instant};

/// How long the store may gather writes before it commits them.
const GATHER_TIME: Duration = Duration::from_millis(5);

#[derive(Default)]
pub(crate) struct Disk {
    slow_since: Option<Instant>,
    is_slow: watch::Sender<bool>,
    state: Arc<Mutex<State>>,
}

#[derive(Default)]
struct State {
    is_full: bool,
    busy: Vec<RangeInclusive<Instant>>,
}

impl Disk {
    /// Puts `writer` on this disk, and returns what tells it when to wait.
    pub(crate) fn mount(&self, writer: &mut Connection) -> watch::Receiver<bool> {
        let state = Arc::clone(&self.state);
        let must_fail = move || {
            let mut state = state.lock().unwrap();
            state.busy.push(Instant::now() - GATHER_TIME..=Instant::now());
            state.is_full
        };
        writer.commit_hook(Some(must_fail)).unwrap();
        self.is_slow.subscribe()
    }

    pub(crate) fn fill(&self) {
        self.state.lock().unwrap().is_full = true;
    }

    pub(crate) fn slow_down(&mut self) {
        self.slow_since = Some(Instant::now());
        self.is_slow.send_replace(true);
    }

    pub(crate) fn mend(&mut self) {
        let mut state = self.state.lock().unwrap();
        state.is_full = false;
        state.busy.extend(self.slow_since.take().map(|since| since - GATHER_TIME..=Instant::now()));
        self.is_slow.send_replace(false);
    }

    /// The times at which a result may have been waiting to be saved.
    pub(crate) fn busy_times(&self) -> Vec<RangeInclusive<Instant>> {
        self.state.lock().unwrap().busy.clone()
    }
}
