//! What pages are drawn with, beyond ratatui's widgets. These have no state, and know no page.

mod banner;
pub(crate) mod bar;
mod board;
pub(crate) mod card;
mod controls;
mod large;
mod mark;
pub(crate) mod scoreboard;

use ratatui_core::text::Line;

use super::layout::wrapped;
use crate::{
    online::{Invitation, JoinCommands},
    platform::Theme,
    text::sentence,
};
pub(crate) use banner::Banner;
pub(crate) use board::{BoardSize, BoardView};
pub(crate) use controls::{CURSOR_WIDTH, Item, LIST_MARGINS, button_width, buttons, list};
pub(crate) use large::{Large, under_wordmark};

/// The page has no room in this window.
pub(crate) struct TooSmall;

/// An invitation, with each command on a line of its own so that it can be selected whole.
pub(crate) fn invitation(invitation: &Invitation, width: u16) -> Option<Vec<Line<'static>>> {
    invitation.best_line()?;
    let mut parts = vec![wrapped(invitation.heading(), Theme::PLAIN, width)];
    for JoinCommands { ssh, join, reach } in invitation.commands() {
        let label = reach.map(|reach| format!("{}:", sentence(reach).trim_end_matches('.')));
        let mut lines = label.map_or(vec![], |label| wrapped(&label, Theme::FAINT, width));
        for command in ssh.into_iter().chain([join]) {
            lines.extend(wrapped(&format!("  {command}"), Theme::STRONG, width));
        }
        parts.push(lines);
    }
    parts.extend(invitation.footnote().map(|note| wrapped(&note, Theme::PLAIN, width)));
    Some(parts.join(&Line::default()))
}
