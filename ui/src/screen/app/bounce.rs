//! Keeps a double-click, or an Enter that comes twice, from acting on what the first has brought up.

use std::time::Duration;

use termina::event::{
    KeyCode::{Char, Enter},
    KeyEvent,
};
use tokio::time::Instant;

use super::guard::{Meanings, Scene};
use crate::{platform::Event, screen::keys::Action};

/// Too short to read a new screen and decide on it.
const BOUNCE_TIME: Duration = Duration::from_millis(350);

/// An Enter, a Space or a click, and what it meant.
pub(super) struct Press {
    event: Event,
    meaning: (Scene, Option<Action>),
    at: Instant,
}

impl Press {
    /// Other keys name what they do, so a quick second one is meant.
    pub(super) fn new(event: Event, screen: &Meanings, now: Instant) -> Option<Self> {
        let may_bounce = matches!(
            event,
            Event::Click(..) | Event::Key(KeyEvent { code: Enter | Char(' '), .. })
        );
        may_bounce.then(|| Self { meaning: (screen.scene, screen.of(&event)), event, at: now })
    }

    /// Whether `event` repeats this press, but would do something else on `screen`. Each bounce
    /// starts the time again, so a run of them is held back to its end.
    pub(super) fn bounces(&mut self, event: &Event, screen: &Meanings, now: Instant) -> bool {
        let is_repeat = match (&self.event, event) {
            // A hand slips a little between two clicks.
            (&Event::Click(x, y), &Event::Click(column, row)) => {
                x.abs_diff(column) <= 1 && y.abs_diff(row) <= 1
            }
            (first, second) => first == second,
        };
        let bounces = is_repeat
            && now < self.at + BOUNCE_TIME
            && self.meaning != (screen.scene, screen.of(event));
        if bounces {
            self.at = now;
        }
        bounces
    }
}
