//! The server's disk, which can be slow or full.

use std::{
    ops::RangeInclusive,
    sync::{Arc, Mutex},
};

use rusqlite::Connection;
use tokio::{sync::watch, time::Instant};

#[derive(Default)]
pub(crate) struct Disk {
    slow_since: Option<Instant>,
    pub(crate) slow_spells: Vec<RangeInclusive<Instant>>,
    is_slow: watch::Sender<bool>,
    state: Arc<Mutex<State>>,
}

#[derive(Default)]
struct State {
    is_full: bool,
    commits: Vec<Instant>,
}

impl Disk {
    /// Puts `writer` on this disk, and returns what tells it when to wait.
    pub(crate) fn mount(&self, writer: &mut Connection) -> watch::Receiver<bool> {
        let state = Arc::clone(&self.state);
        let must_fail = move || {
            let mut state = state.lock().unwrap();
            state.commits.push(Instant::now());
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
        self.state.lock().unwrap().is_full = false;
        self.slow_spells.extend(self.slow_since.take().map(|since| since..=Instant::now()));
        self.is_slow.send_replace(false);
    }

    /// When a commit was tried.
    pub(crate) fn commits(&self) -> Vec<Instant> {
        self.state.lock().unwrap().commits.clone()
    }
}
