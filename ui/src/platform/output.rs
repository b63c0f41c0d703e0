//! Output that never blocks the ui, so that a full pipe or a stopped terminal cannot keep the
//! player from leaving.

use std::{io, time::Duration};

use bytes::BytesMut;
use futures_util::future::OptionFuture;
use tokio::{
    io::{AsyncWrite, AsyncWriteExt},
    sync::mpsc,
    time::{Instant, sleep_until},
};

use super::Signal;
use crate::error::Error;

/// How long the last output may take, counted from an interrupt.
const TIME_AFTER_INTERRUPT: Duration = Duration::from_millis(1500);
/// The least time that the last output gets, even if leaving the match was slow.
const LEAST_TIME: Duration = Duration::from_millis(300);
/// The most bytes that are queued after an interrupt, when the ui no longer waits for its output.
const MAX_UNSENT_AFTER_INTERRUPT: usize = 64 * 1024;

/// The two output streams, and the signals that end a wait for them.
pub(crate) struct Output {
    out: Outbox,
    errors: Outbox,
    signals: mpsc::Receiver<Signal>,
    is_terminal: bool,
    interrupted_at: Option<Instant>,
}

type Sink = Box<dyn AsyncWrite + Send + Unpin>;

impl Output {
    pub(crate) fn new(
        out: Sink,
        errors: Sink,
        signals: mpsc::Receiver<Signal>,
        is_terminal: bool,
    ) -> Self {
        let out = Outbox::new(out);
        let errors = Outbox::new(errors);
        Self { out, errors, signals, is_terminal, interrupted_at: None }
    }

    /// Queues text for standard output. The caller waits for the text to leave before making much more.
    pub(crate) fn write(&mut self, text: &str) {
        if !self.was_interrupted() || self.out.unsent.len() < MAX_UNSENT_AFTER_INTERRUPT {
            self.out.push(text);
        }
    }

    /// Queues a line for standard error.
    pub(crate) fn warn(&mut self, line: &str) {
        self.errors.push(&format!("{line}\n"));
    }

    pub(crate) const fn is_terminal(&self) -> bool {
        self.is_terminal
    }

    pub(crate) const fn is_idle(&self) -> bool {
        self.out.is_idle && self.errors.is_idle
    }

    /// Notes that the player wants out, after which blocked output is given up.
    pub(crate) fn interrupt(&mut self) {
        self.interrupted_at.get_or_insert_with(Instant::now);
    }

    pub(crate) const fn was_interrupted(&self) -> bool {
        self.interrupted_at.is_some()
    }

    /// Writes what is queued, and returns `None` when that is done. A signal is returned at once.
    /// With nothing queued, this waits only for a signal. Cancel safe.
    pub(crate) async fn next(&mut self) -> Result<Option<Signal>, Error> {
        let is_idle = self.is_idle();
        let flush = async {
            self.out.flush().await?;
            // There is nowhere to report that the error stream has failed.
            let _ = self.errors.flush().await;
            Ok(())
        };
        let signal = tokio::select! {
            biased;
            Some(signal) = self.signals.recv() => signal,
            flushed = flush, if !is_idle => return match flushed {
                Ok(()) => Ok(None),
                // A terminal refuses output only once it has closed.
                Err(_) if self.is_terminal => Err(Error::TerminalClosed),
                Err(error) => Err(Error::of_output(error)),
            },
            else => std::future::pending().await,
        };
        if !matches!(signal, Signal::Redraw | Signal::Suspend) {
            self.interrupt();
        }
        match signal {
            Signal::Hangup => Err(Error::TerminalClosed),
            Signal::PipeClosed => Err(Error::OutputClosed),
            Signal::Quit | Signal::Redraw | Signal::Suspend => Ok(Some(signal)),
        }
    }

    /// Waits until all is written, for as long as that takes unless there has been an interrupt.
    pub(crate) async fn finish(&mut self) -> Result<(), Error> {
        let earliest = Instant::now() + LEAST_TIME;
        while !self.is_idle() {
            let deadline = self.interrupted_at.map(|at| earliest.max(at + TIME_AFTER_INTERRUPT));
            tokio::select! {
                biased;
                outcome = self.next() => drop(outcome?),
                Some(()) = OptionFuture::from(deadline.map(sleep_until)) => {
                    self.out.discard();
                    self.errors.discard();
                }
            }
        }
        Ok(())
    }
}

struct Outbox {
    writer: Sink,
    unsent: BytesMut,
    is_idle: bool,
}

impl Outbox {
    fn new(writer: Sink) -> Self {
        Self { writer, unsent: BytesMut::new(), is_idle: true }
    }

    fn push(&mut self, text: &str) {
        self.unsent.extend_from_slice(text.as_bytes());
        self.is_idle &= text.is_empty();
    }

    async fn flush(&mut self) -> io::Result<()> {
        if self.is_idle {
            return Ok(());
        }
        let mut outcome = self.writer.write_all_buf(&mut self.unsent).await;
        if outcome.is_ok() {
            outcome = self.writer.flush().await;
        }
        self.discard();
        outcome
    }

    fn discard(&mut self) {
        self.unsent = BytesMut::new();
        self.is_idle = true;
    }
}
