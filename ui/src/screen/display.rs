//! Takes over the terminal, keeps it showing the app, and gives it back.

use std::{mem, time::Duration};

use ratatui::layout::Rect;
use tokio::time::{Instant, timeout};

use super::{
    app::{App, draw},
    painter::{self, Frame},
};
use crate::{
    error::Error,
    platform::{Output, Theme, Window},
};

/// The columns and rows of a terminal that does not say.
const ASSUMED_SIZE: (u16, u16) = (80, 24);
/// Each cell costs memory, so only this much of a larger window is used.
const LARGEST_SIZE: (u16, u16) = (400, 150);

const SIGNAL_TIME: Duration = Duration::from_millis(100);

pub(super) struct Display<'a> {
    pub(super) output: &'a mut Output,
    window: Box<dyn Window>,
    theme: Theme,
    /// What the terminal shows, if that is known.
    shown: Option<Frame>,
    has_terminal: bool,
}

impl<'a> Display<'a> {
    pub(super) fn new(output: &'a mut Output, window: Box<dyn Window>, theme: Theme) -> Self {
        Self { output, window, theme, shown: None, has_terminal: false }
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

    pub(super) fn draw(&mut self, app: &mut App) {
        let (columns, rows) = match self.window.size() {
            (0, _) | (_, 0) => ASSUMED_SIZE,
            size => size,
        };
        let area = Rect::new(0, 0, columns.min(LARGEST_SIZE.0), rows.min(LARGEST_SIZE.1));
        let (frame, targets) = draw(app, area, self.theme, Instant::now());
        if mem::take(&mut app.bell) {
            self.output.write(painter::BELL);
        }
        self.output.write(&painter::paint(self.shown.as_ref(), &frame));
        self.shown = Some(frame);
        app.targets = targets;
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
