//! Keeps input that was meant for one screen from acting on the next.
//!
//! The rule is that a key or a click does nothing for a moment after its meaning has changed.
//! Input that means what it meant, or that meant nothing, acts at once.

use std::{mem, time::Duration};

use ratatui_core::layout::Rect;
use termina::event::KeyCode::{self, Char, Enter};
use tokio::time::Instant;

use crate::{
    platform::Event,
    screen::keys::{Action, Binding, code_of},
};

/// How long input is held back: too short to read a new screen, and long enough for a double-click.
const MOMENT: Duration = Duration::from_millis(500);
/// The most old meanings that are kept, so that a server cannot pile them up.
const MAX_LINGERING: usize = 256;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Trigger {
    Key(KeyCode),
    Click(Rect),
}

type Meaning = (Trigger, Action);

#[derive(Default)]
pub(super) struct InputGuard {
    keys: Vec<Meaning>,
    clicks: Vec<Meaning>,
    /// The meanings that have gone, and until when the player may still have each in mind.
    lingering: Vec<(Meaning, Instant)>,
}

impl InputGuard {
    pub(super) fn set_keys(&mut self, bindings: &[Binding]) {
        let keys = bindings.iter().flat_map(|binding| &binding.keys);
        let keys = keys.map(|&(code, action)| (Trigger::Key(code), action)).collect();
        let old = mem::replace(&mut self.keys, keys);
        self.let_linger(old);
    }

    pub(super) fn set_clicks(&mut self, hotspots: &[(Rect, Action)]) {
        let clicks =
            hotspots.iter().map(|&(area, action)| (Trigger::Click(area), action)).collect();
        let old = mem::replace(&mut self.clicks, clicks);
        self.let_linger(old);
    }

    fn let_linger(&mut self, old: Vec<Meaning>) {
        let now = Instant::now();
        self.lingering.retain(|&(_, until)| now < until);
        let gone =
            old.into_iter().filter(|old| !self.keys.contains(old) && !self.clicks.contains(old));
        self.lingering.extend(gone.map(|meaning| (meaning, now + MOMENT)));
        self.lingering.drain(..self.lingering.len().saturating_sub(MAX_LINGERING));
    }

    /// Whether `event`, which would now do `action`, may have been meant for something else. If so,
    /// its moment starts again, so that a key that is held down never gets through.
    pub(super) fn holds_back(&mut self, event: &Event, action: Option<Action>) -> bool {
        let now = Instant::now();
        let mut is_held = false;
        for ((input, meant), until) in &mut self.lingering {
            if input.matches(event) && Some(*meant) != action && now < *until {
                (*until, is_held) = (now + MOMENT, true);
            }
        }
        is_held
    }

    /// The keys that are bound but held back, each with the time from which it works.
    pub(super) fn held_keys(&self, now: Instant) -> impl Iterator<Item = (KeyCode, Instant)> {
        self.lingering.iter().filter_map(move |&((input, meant), until)| {
            let Trigger::Key(code) = input else { return None };
            let &(_, action) = self.keys.iter().find(|(own, _)| *own == input)?;
            (action != meant && now < until).then_some((code, until))
        })
    }

    /// Forgets the old meanings, since a player who has acted has seen the screen. Only an `event`
    /// that may come twice by accident keeps its meaning: a letter or a digit names what it does.
    pub(super) fn start_afresh(&mut self, event: Option<&Event>) {
        let may_come_twice = |&(input, _): &Meaning| {
            matches!(input, Trigger::Click(_) | Trigger::Key(Enter | Char(' ')))
                && event.is_some_and(|event| input.matches(event))
        };
        self.keys.retain(may_come_twice);
        self.clicks.retain(may_come_twice);
        self.lingering.clear();
    }
}

impl Trigger {
    fn matches(self, event: &Event) -> bool {
        match (self, event) {
            (Self::Key(code), &Event::Key(key)) => code_of(key) == Some(code),
            (Self::Click(area), &Event::Click(column, row)) => area.contains((column, row).into()),
            _ => false,
        }
    }
}
