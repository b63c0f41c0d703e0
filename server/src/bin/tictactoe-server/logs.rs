//! Logs on stderr. A reader that stalls loses lines, and never holds up a match.

use std::{
    env,
    io::{self, IsTerminal, Write},
    mem,
    sync::mpsc,
    thread,
    time::Duration,
};

use tokio::time::sleep;
use tracing::{level_filters::LevelFilter, warn};
use tracing_appender::non_blocking::{ErrorCounter, NonBlockingBuilder, WorkerGuard};
use tracing_subscriber::EnvFilter;

use crate::cli::LogFormat;

const QUEUED_LINES: usize = 16_384;
const FLUSH_TIME: Duration = Duration::from_secs(2);
const LOSS_REPORT_INTERVAL: Duration = Duration::from_secs(5);

pub(crate) struct Logs {
    /// Dropping the guard writes what is queued.
    guard: WorkerGuard,
    lost: ErrorCounter,
}

impl Logs {
    pub(crate) fn start(format: LogFormat) -> Self {
        let (writer, guard) =
            NonBlockingBuilder::default().buffered_lines_limit(QUEUED_LINES).finish(io::stderr());
        let lost = writer.error_counter();
        tokio::spawn(keep_reporting(lost.clone()));

        let wanted = env::var_os("RUST_LOG").unwrap_or_default();
        let (filter, problem) = filter(&wanted.to_string_lossy());
        let colour =
            io::stderr().is_terminal() && env::var_os("NO_COLOR").is_none_or(|v| v.is_empty());
        let subscriber = tracing_subscriber::fmt()
            // russh would log, with no throttle, whatever a client names its requests.
            .with_env_filter("russh=off".parse().into_iter().fold(filter, EnvFilter::add_directive))
            .with_writer(writer)
            .with_target(false);
        match format {
            LogFormat::Text => subscriber.with_ansi(colour).init(),
            LogFormat::Json => subscriber.with_ansi(false).json().with_span_list(false).init(),
        }
        if let Some(problem) = problem {
            warn!(
                "RUST_LOG {problem}, so the level is info. Use off, error, warn, info, debug or trace"
            );
        }
        Self { guard, lost }
    }

    /// Writes the queued lines and then the `error`, but waits only briefly for a stalled reader.
    pub(crate) fn finish(self, error: Option<String>) {
        let Self { guard, lost } = self;
        let is_queue_full = report_losses(&lost, 0) < lost.dropped_lines();
        let (done, flushed) = mpsc::sync_channel::<()>(0);
        thread::spawn(move || {
            // With a full queue, the guard would complain on stdout.
            if is_queue_full {
                mem::forget(guard)
            } else {
                drop(guard)
            }
            if let Some(error) = error {
                let _ = writeln!(io::stderr(), "error: {error}");
            }
            drop(done);
        });
        let _ = flushed.recv_timeout(FLUSH_TIME);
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
    if directives.is_empty() {
        return (default(), None);
    }
    match EnvFilter::try_new(directives.join(",")) {
        Ok(filter) if directives.iter().any(concerns_us) => (filter, None),
        Ok(filter) => (
            filter.add_directive(LevelFilter::INFO.into()),
            Some("names no level for this program"),
        ),
        Err(_) => (default(), Some("is not understood")),
    }
}

async fn keep_reporting(lost: ErrorCounter) {
    let mut reported = 0;
    loop {
        sleep(LOSS_REPORT_INTERVAL).await;
        reported = report_losses(&lost, reported);
    }
}

/// A report that finds the queue still full is itself lost, so each report gives the total.
/// Returns that total.
fn report_losses(lost: &ErrorCounter, reported: usize) -> usize {
    let lines = lost.dropped_lines();
    if lines > reported {
        warn!(lines, "the log's reader was too slow; this many lines are lost so far");
    }
    lines
}
