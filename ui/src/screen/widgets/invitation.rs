//! An invitation, with each command on a line of its own so that it can be selected whole.

use ratatui_core::text::Line;

use super::canvas::wrapped;
use crate::{
    online::{Commands, Invitation},
    platform::Theme,
    text::sentence,
};

/// `copied` is the line that was last sent to the clipboard.
pub(crate) fn lines(
    invitation: &Invitation,
    copied: Option<&str>,
    width: u16,
) -> Vec<Line<'static>> {
    let Some(best) = invitation.best_line() else { return vec![] };
    let mut lines = vec![Line::default()];
    lines.extend(wrapped(invitation.heading(), Theme::PLAIN, width));
    for Commands { ssh, join, reach } in invitation.commands() {
        lines.push(Line::default());
        if let Some(reach) = reach {
            let label = sentence(reach);
            lines.extend(wrapped(
                &format!("{}:", label.trim_end_matches('.')),
                Theme::FAINT,
                width,
            ));
        }
        for command in ssh.into_iter().chain([join]) {
            lines.extend(wrapped(&format!("  {command}"), Theme::STRONG, width));
        }
    }
    if let Some(footnote) = invitation.footnote() {
        lines.push(Line::default());
        lines.extend(wrapped(&footnote, Theme::PLAIN, width));
    }
    if copied == Some(&best) {
        // A terminal does not say whether it has taken the text.
        let note = "Copied, if this terminal allows it. Else select the line with the mouse.";
        lines.push(Line::default());
        lines.extend(wrapped(note, Theme::FAINT, width));
    }
    lines
}
