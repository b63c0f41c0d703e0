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
        let wanted = env::var_os("RUST_LOG").unwrap_or_default();
        let (filter, problem) = filter(&wanted.to_string_lossy());
        let colour =
            io::stderr().is_terminal() && env::var_os("NO_COLOR").is_none_or(|v| v.is_empty());
        let subscriber = tracing_subscriber::fmt()
            // russh would log, with no throttle, whatever a client names its requests.
            .with_env_filter("russh=off".parse().into_iter().fold(filter, EnvFilter::add_directive))
            .with_writer(move || writer.clone())
            .with_target(false);
        match format {
            LogFormat::Text => subscriber.with_ansi(colour).init(),
            LogFormat::Json => subscriber.with_ansi(false).json().with_span_list(false).init(),
        }
        if let Some(problem) = problem {
            tracing::warn!(
                "RUST_LOG {problem}, so the level is info. Use off, error, warn, info, debug or trace"
            );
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

/// The filter that `wanted` describes, or else the default and what is wrong.
fn filter(wanted: &str) -> (EnvFilter, Option<&'static str>) {
    let directives: Vec<_> = wanted.split(',').map(str::trim).filter(|d| !d.is_empty()).collect();
    // Any other word is read as the name of some other crate, which would turn our log off.
    let concerns_us = |directive: &&str| {
        directive.parse::<LevelFilter>().is_ok()
            || directive.starts_with("tictactoe")
            || directive.starts_with('[')
    };
    let default = || EnvFilter::new("info");
    match EnvFilter::try_new(directives.join(",")) {
        _ if directives.is_empty() => (default(), None),
        Ok(filter) if directives.iter().any(concerns_us) => (filter, None),
        Ok(filter) => (
            filter.add_directive(LevelFilter::INFO.into()),
            Some("names no level for this program"),
        ),
        Err(_) => (default(), Some("is not understood")),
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
