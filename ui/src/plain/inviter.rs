//! Tells a host or an organiser what others must type, and again when that changes.

use super::console::Console;
use crate::online::{Invitation, JoinCommands};

#[derive(Default)]
pub(crate) struct Inviter {
    shown: Option<Invitation>,
}

impl Inviter {
    pub(crate) const fn shown(&self) -> Option<&Invitation> {
        self.shown.as_ref()
    }

    /// Says what is new in an invitation. A lost relay is reported once, and not at each retry.
    pub(crate) fn show(&mut self, console: &mut Console<'_>, new: &Invitation) {
        // There is nothing to type while the relay is first being opened.
        if new.best_line().is_none() && new.trouble.is_none() {
            return;
        }
        if let Some(old) = &self.shown {
            if new == old || (new.trouble.is_some() && old.trouble.is_some()) {
                return;
            }
            if new.trouble.is_none() {
                console.say(if old.trouble.is_some() {
                    "The relay is back."
                } else {
                    "The ways to reach you have changed."
                });
            }
        } else if let Some(address) = new.listening {
            console.say(format!("Listening on {address}"));
        }
        match &new.trouble {
            Some(trouble) => console.warn(trouble),
            None => console.say(text_of(new)),
        }
        self.shown = Some(new.clone());
    }
}

fn text_of(invitation: &Invitation) -> String {
    let mut lines = vec![invitation.heading().into()];
    for JoinCommands { ssh, join, reach } in invitation.commands() {
        lines.extend(ssh.into_iter().chain([join]).map(|command| format!("  {command}")));
        // The note has its own line, so that the command can be copied whole.
        lines.extend(reach.map(|reach| format!("    ({reach})")));
    }
    lines.extend(invitation.footnote());
    lines.join("\n")
}
