//! Takes over the terminal, keeps it showing the app, and gives it back.

use std::{future::pending, mem, time::Duration};

use futures_util::future::{BoxFuture, OptionFuture};
use ratatui_core::layout::Rect;
use tokio::time::{Instant, sleep_until, timeout};

use super::App;
use crate::{
    error::Error,
    platform::{Output, Signal, Theme, Window},
    screen::{canvas::Canvas, layout::middle, painter},
};

/// The columns and rows of a terminal that does not say.
const ASSUMED_SIZE: (u16, u16) = (80, 24);
/// The least time between two frames, so that a flood of keys piles up no work.
const FRAME_TIME: Duration = Duration::from_millis(10);
/// The least time before a frame for a resize, which repaints the whole window.
const RESIZE_TIME: Duration = Duration::from_millis(50);
/// How long a signal that is on its way may take to arrive.
const SIGNAL_TIME: Duration = Duration::from_millis(100);

pub(super) struct Tui<'a> {
    pub(super) output: &'a mut Output,
    window: Box<dyn Window>,
    theme: Theme,
    /// What the terminal shows, if that is known.
    shown: Option<Canvas>,
    drawn_at: Instant,
    /// When the next frame is due, and why.
    due: Option<(Instant, FrameCause)>,
    pub(super) has_terminal: bool,
    wants_size: bool,
    correction: Option<Correction>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum FrameCause {
    /// The game or the time has moved on. Such a frame never waits behind other players' frames.
    News,
    /// A key or a click.
    Player,
    Resize,
}

/// The size that the terminal has given in its own words. It holds until the window reports a change.
struct Correction {
    reported: (u16, u16),
    actual: (u16, u16),
}

impl<'a> Tui<'a> {
    pub(super) fn new(output: &'a mut Output, window: Box<dyn Window>, theme: Theme) -> Self {
        Self {
            output,
            window,
            theme,
            shown: None,
            drawn_at: Instant::now(),
            due: None,
            has_terminal: false,
            wants_size: false,
            correction: None,
        }
    }

    pub(super) fn enter(&mut self) -> Result<(), Error> {
        self.reset()?;
        self.output.write(painter::ENTER);
        self.has_terminal = true;
        Ok(())
    }

    /// Assumes that another program has had the terminal, so the next frame is painted in full.
    fn reset(&mut self) -> Result<(), Error> {
        self.shown = None;
        // This fails only on a terminal that has closed.
        self.window.set_raw(true).map_err(|_| Error::TerminalClosed)
    }

    /// Paints the next frame in full, and asks the terminal for its size, since some ssh clients
    /// never pass a resize on. The answer comes as input.
    pub(super) fn redraw(&mut self) -> Result<(), Error> {
        self.wants_size = true;
        self.request_frame(FrameCause::Player);
        self.reset()
    }

    /// Repaints after a resize. `actual` is the size, if the terminal itself has said it.
    pub(super) fn resize(&mut self, actual: Option<(u16, u16)>) -> Result<(), Error> {
        if let Some(actual) = actual {
            self.correction = Some(Correction { reported: self.window.size(), actual });
        }
        self.request_frame(FrameCause::Resize);
        self.reset()
    }

    /// The part of the window that is drawn on.
    fn area(&mut self) -> Rect {
        let reported = self.window.size();
        self.correction.take_if(|correction| correction.reported != reported);
        let (columns, rows) =
            match self.correction.as_ref().map_or(reported, |correction| correction.actual) {
                (0, _) | (_, 0) => ASSUMED_SIZE,
                size => size,
            };
        let (most_columns, most_rows) = self.window.largest();
        middle(Rect::new(0, 0, columns, rows), most_columns, most_rows)
    }

    pub(super) fn request_frame(&mut self, cause: FrameCause) {
        let at = self.drawn_at + if cause == FrameCause::Resize { RESIZE_TIME } else { FRAME_TIME };
        if cause == FrameCause::News || self.due.is_none_or(|(due, _)| at < due) {
            self.due = Some((at, cause));
        }
    }

    /// Writes the last frame out, and waits until the next is due, which a slow terminal puts off.
    /// A signal ends the wait early. Cancel safe.
    pub(super) async fn until_frame_or_signal(&mut self) -> Result<Option<Signal>, Error> {
        while !self.output.is_idle() {
            if let Some(signal) = self.output.next().await? {
                return Ok(Some(signal));
            }
        }
        let due = self.due;
        let frame = async {
            match due {
                None => pending().await,
                Some((at, _)) if at > Instant::now() => sleep_until(at).await,
                // A timer would round the time up to its next millisecond.
                Some(_) => {}
            }
        };
        tokio::select! {
            biased;
            signal = self.output.next() => signal,
            () = frame => Ok(None),
        }
    }

    /// Resolves when the frame that is due may be drawn.
    pub(super) fn turn(&self) -> OptionFuture<BoxFuture<'static, ()>> {
        let takes_turns = self.due.is_some_and(|(_, cause)| cause != FrameCause::News);
        takes_turns.then(|| self.window.turn_to_draw()).into()
    }

    pub(super) fn draw(&mut self, app: &mut App) {
        let canvas = app.draw(self.area(), self.theme);
        app.note_frame(&canvas);
        if mem::take(&mut self.wants_size) {
            self.output.write(painter::ASK_FOR_SIZE);
        }
        if mem::take(&mut app.bell) {
            self.output.write(painter::BELL);
        }
        if let Some(text) = app.clipboard.take() {
            self.output.write(&painter::copy(&text));
        }
        self.window.take_mouse(canvas.takes_clicks);
        self.output.write(&painter::paint(self.shown.take(), &canvas));
        self.drawn_at = canvas.now;
        self.due = canvas.expires.map(|at| (at, FrameCause::News));
        self.shown = Some(canvas);
    }

    /// Gives the shell a normal terminal until the player comes back, or until an interrupt.
    pub(super) async fn suspend(&mut self) -> Result<(), Error> {
        self.leave();
        self.output.finish().await?;
        while !self.output.was_interrupted() {
            if self.window.suspend() {
                return self.enter();
            }
            // Woken in the background. If that was to end the process, the signal is on its way.
            while let Ok(signal) = timeout(SIGNAL_TIME, self.output.next()).await {
                signal?;
            }
        }
        Ok(())
    }

    pub(super) fn leave(&mut self) {
        if mem::take(&mut self.has_terminal) {
            self.output.write(painter::LEAVE);
            let _ = self.window.set_raw(false);
        }
    }
}
