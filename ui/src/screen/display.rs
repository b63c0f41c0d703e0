//! Takes over the terminal, keeps it showing the app, and gives it back.

use std::{future::ready, mem, time::Duration};

use futures_util::future::BoxFuture;
use ratatui_core::layout::Rect;
use tokio::time::{Instant, timeout};

use super::{
    app::{App, draw},
    frame::Frame,
    painter,
};
use crate::{
    error::Error,
    platform::{Output, Theme, Window},
};

/// The columns and rows of a terminal that does not say.
const ASSUMED_SIZE: (u16, u16) = (80, 24);

const SIGNAL_TIME: Duration = Duration::from_millis(100);

pub(super) struct Display<'a> {
    pub(super) output: &'a mut Output,
    window: Box<dyn Window>,
    theme: Theme,
    /// What the terminal shows, if that is known.
    shown: Option<Frame>,
    drawn_at: Instant,
    has_terminal: bool,
    wants_size: bool,
    correction: Option<Correction>,
}

/// Why a new frame is needed.
#[derive(Clone, Copy)]
pub(super) enum Cause {
    /// A key, a click or a resize.
    Player,
    /// The game or the time has moved on.
    News,
}

/// The size that the terminal has given in its own words. It holds until the window reports a change.
struct Correction {
    reported: (u16, u16),
    actual: (u16, u16),
}

impl<'a> Display<'a> {
    pub(super) fn new(output: &'a mut Output, window: Box<dyn Window>, theme: Theme) -> Self {
        Self {
            output,
            window,
            theme,
            shown: None,
            drawn_at: Instant::now(),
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

    /// Assumes that another program has had the terminal, so the next frame is drawn in full.
    pub(super) fn reset(&mut self) -> Result<(), Error> {
        self.shown = None;
        // This fails only on a terminal that has closed.
        self.window.set_raw(true).map_err(|_| Error::TerminalClosed)
    }

    /// Some ssh clients never pass a resize on. The question goes with the next frame, and the
    /// terminal's answer comes as input.
    pub(super) const fn ask_for_size(&mut self) {
        self.wants_size = true;
    }

    pub(super) fn correct_size(&mut self, columns: u16, rows: u16) {
        self.correction =
            Some(Correction { reported: self.window.size(), actual: (columns, rows) });
    }

    fn area(&mut self) -> Rect {
        let reported = self.window.size();
        self.correction.take_if(|correction| correction.reported != reported);
        let (columns, rows) =
            match self.correction.as_ref().map_or(reported, |correction| correction.actual) {
                (0, _) | (_, 0) => ASSUMED_SIZE,
                size => size,
            };
        let (most_columns, most_rows) = self.window.largest();
        Rect::new(0, 0, columns.min(most_columns), rows.min(most_rows))
    }

    /// Resolves when the next frame may be drawn. News never waits behind other players' frames.
    pub(super) fn turn(&self, cause: Cause) -> BoxFuture<'static, ()> {
        match cause {
            Cause::Player => self.window.turn_to_draw(),
            Cause::News => Box::pin(ready(())),
        }
    }

    /// The time that the countdowns on the terminal show.
    pub(super) const fn drawn_at(&self) -> Instant {
        self.drawn_at
    }

    /// Brings the turn clocks up to date. Returns false if that takes a whole frame.
    pub(super) fn tick(&mut self) -> bool {
        self.drawn_at = Instant::now();
        let shown = self.shown.as_mut().filter(|_| self.output.is_idle());
        let changes = shown.map(|shown| shown.tick(self.drawn_at)).unwrap_or_default();
        self.output.write(&painter::paint_over(&changes));
        !changes.is_empty()
    }

    pub(super) fn draw(&mut self, app: &mut App) {
        self.drawn_at = Instant::now();
        let (frame, targets) = draw(app, self.area(), self.theme, self.drawn_at);
        if mem::take(&mut self.wants_size) {
            self.output.write(painter::ASK_FOR_SIZE);
        }
        if mem::take(&mut app.bell) {
            self.output.write(painter::BELL);
        }
        if let Some(text) = app.clipboard.take() {
            self.output.write(&painter::copy(&text));
        }
        self.output.write(&painter::paint(self.shown.as_ref(), &frame));
        self.shown = Some(frame);
        app.set_targets(targets);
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

    pub(super) const fn has_terminal(&self) -> bool {
        self.has_terminal
    }

    pub(super) fn leave(&mut self) {
        if mem::take(&mut self.has_terminal) {
            self.output.write(painter::LEAVE);
            let _ = self.window.set_raw(false);
        }
    }
}
