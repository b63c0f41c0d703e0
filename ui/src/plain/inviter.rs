//! Tells a host or an organiser what others must type, and again when that changes.

use super::{console::Console, figures};
use crate::online::Invitation;

#[derive(Default)]
pub(super) struct Inviter {
    shown: Option<Invitation>,
    /// The line that others were given, which a lost relay may or may not give back.
    line: Option<String>,
}

impl Inviter {
    /// The invitation that was shown last.
    pub(super) const fn shown(&self) -> Option<&Invitation> {
        self.shown.as_ref()
    }

    /// A lost relay is reported once, and not at each attempt to get it back.
    pub(super) fn show(&mut self, console: &mut Console<'_>, new: &Invitation) {
        if let Some(old) = &self.shown {
            if new == old || (new.trouble.is_some() && old.trouble.is_some()) {
                return;
            }
            if new.trouble.is_none() {
                console.say(match (old.trouble.is_some(), new.best_line() == self.line) {
                    (true, true) => "The relay is back.",
                    (true, false) => "The relay is back, with a new line.",
                    (false, _) => "The ways to reach you have changed.",
                });
            }
        }
        match &new.trouble {
            Some(trouble) => console.warn(trouble),
            None => {
                console.say(figures::invitation(new));
                self.line = new.best_line();
            }
        }
        self.shown = Some(new.clone());
    }
}
