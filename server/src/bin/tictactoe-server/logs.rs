//! Logs on stderr. A reader that stalls loses lines, and never holds up a match.

use std::{
    env,
    io::{self, IsTerminal, Write},
    sync::{
        Arc,
        atomic::{AtomicU64, Ordering::Relaxed},
        mpsc::{self, Receiver, SyncSender},
    },
    thread,
    time::{Duration, Instant},
};

use tracing::level_filters::LevelFilter;
use tracing_subscriber::EnvFilter;

use crate::cli::LogFormat;

const QUEUED_LINES: usize = 16_384;
const FLUSH_TIME: Duration = Duration::from_secs(1);

enum Entry {
    Line(Vec<u8>),
    /// Answered once all before it is written.
    Flush(SyncSender<()>),
}

#[derive(Clone)]
pub(crate) struct Logs {
    queue: SyncSender<Entry>,
    lost: Arc<AtomicU64>,
}

impl Logs {
    pub(crate) fn start(format: LogFormat) -> Self {
        let (queue, entries) = mpsc::sync_channel(QUEUED_LINES);
        let logs = Self { queue, lost: Arc::default() };
        let (writer, lost) = (logs.clone(), Arc::clone(&logs.lost));
        thread::spawn(move || write_out(&entries, &lost));
        let filter = EnvFilter::builder().with_default_directive(LevelFilter::INFO.into());
        let colour =
            io::stderr().is_terminal() && env::var_os("NO_COLOR").is_none_or(|v| v.is_empty());
        let subscriber = tracing_subscriber::fmt()
            .with_env_filter(filter.from_env_lossy())
            .with_writer(move || writer.clone())
            .with_target(false);
        match format {
            LogFormat::Text => subscriber.with_ansi(colour).init(),
            LogFormat::Json => subscriber.with_ansi(false).json().with_span_list(false).init(),
        }
        logs
    }

    /// Waits briefly for the queued lines to be written.
    pub(crate) fn finish(self) {
        let (done, flushed) = mpsc::sync_channel(1);
        if self.queue.try_send(Entry::Flush(done)).is_ok() {
            let _ = flushed.recv_timeout(FLUSH_TIME);
        }
    }
}

impl Write for Logs {
    fn write(&mut self, line: &[u8]) -> io::Result<usize> {
        if self.queue.try_send(Entry::Line(line.to_vec())).is_err() {
            self.lost.fetch_add(1, Relaxed);
        }
        Ok(line.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

fn write_out(entries: &Receiver<Entry>, lost: &AtomicU64) {
    let mut reported = Instant::now();
    for entry in entries {
        match entry {
            Entry::Line(line) => drop(io::stderr().write_all(&line)),
            Entry::Flush(done) => drop(done.send(())),
        }
        if lost.load(Relaxed) > 0 && reported.elapsed() > FLUSH_TIME {
            reported = Instant::now();
            tracing::warn!(
                lines = lost.swap(0, Relaxed),
                "the log's reader was too slow; lines are lost"
            );
        }
    }
}
