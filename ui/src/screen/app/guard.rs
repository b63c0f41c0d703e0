//! Keeps input that was meant for one screen from acting on the screen that has replaced it.
//!
//! People need a moment to notice a change that they did not ask for. So for that moment the guard
//! remembers what each key and each spot meant before, and holds back input whose meaning has
//! changed. Input that means the same as before, or that meant nothing, acts at once.

use std::{collections::VecDeque, mem::Discriminant};

use tokio::time::Instant;

use super::Popup;
use crate::{
    platform::{Event, REACTION_TIME},
    screen::keys::{self, Action, Binding, Targets},
};

/// Far more screens than anyone takes in within the reaction time.
const MAX_REPLACED: usize = 32;

/// What a screen is about. The same action has another meaning in another scene.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct Scene {
    /// How many pages came before this page.
    pub(super) page: u64,
    pub(super) match_id: Option<u64>,
    pub(super) popup: Option<Discriminant<Popup>>,
}

/// What input means on one screen.
#[derive(PartialEq, Eq)]
pub(super) struct Meanings {
    pub(super) scene: Scene,
    pub(super) bindings: Vec<Binding>,
    pub(super) targets: Targets,
}

impl Meanings {
    pub(super) fn of(&self, event: &Event) -> Option<Action> {
        match *event {
            Event::Key(key) => keys::action(&self.bindings, key),
            Event::Click(column, row) => self.targets.action_at(column, row),
            _ => None,
        }
    }
}

#[derive(Default)]
pub(super) struct Guard {
    /// The screens that the player may still have in mind, with when each was replaced.
    replaced: VecDeque<(Meanings, Instant)>,
}

impl Guard {
    /// `screen` is about to change, and the player has not asked for that.
    pub(super) fn note(&mut self, screen: Meanings, now: Instant) {
        self.replaced.retain(|(old, at)| *old != screen && now < *at + REACTION_TIME);
        if self.replaced.len() == MAX_REPLACED {
            self.replaced.pop_front();
        }
        self.replaced.push_back((screen, now));
    }

    /// Whether `event` may have been meant for something other than what it would do on `screen`.
    pub(super) fn holds_back(&self, event: &Event, screen: &Meanings, now: Instant) -> bool {
        let action = screen.of(event);
        let recent = self.replaced.iter().filter(|(_, at)| now < *at + REACTION_TIME);
        recent.map(|(old, _)| (old.scene, old.of(event))).any(|(scene, meant)| match meant {
            None => false,
            // These mean the same in every scene.
            Some(Action::Quit | Action::Help) => meant != action,
            Some(_) => meant != action || scene != screen.scene,
        })
    }

    /// The player has turned the screen `before` into `after` with `event`, and expects that change.
    pub(super) fn follow(&mut self, event: &Event, before: &Meanings, after: &Meanings) {
        // Input that an old screen would have taken too does not show that the player has seen it go.
        self.replaced.retain(|(old, _)| before.scene == after.scene && old.of(event).is_some());
        for (old, _) in &mut self.replaced {
            if old.bindings == before.bindings {
                old.bindings.clone_from(&after.bindings);
            }
        }
    }
}
