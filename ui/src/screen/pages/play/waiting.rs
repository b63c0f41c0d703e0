//! The card that is up until an opponent comes, with the invitation if there is one.

use ratatui_core::{
    layout::{Margin, Rect},
    text::{Line, Text},
};
use ratatui_widgets::clear::Clear;

use super::{Play, panel};
use crate::{
    online::Commands,
    platform::Theme,
    play::Notice,
    screen::{
        canvas::Canvas,
        layout::{cells, padded, squeeze, wrapped},
        widgets::{card, large::under_wordmark},
    },
    text::sentence,
};

/// A terminal does not say whether it has taken the text.
const COPIED: &str = "Copied, if this terminal allows it. Else select the line with the mouse.";

pub(super) fn draw(canvas: &mut Canvas, area: Rect, play: &Play) {
    canvas.takes_clicks = false;
    let frame = card::frame(canvas);
    let inner = lines(canvas, area.width - frame.width, play);
    let text = Text::from(padded(inner, area.height - frame.height));
    let height = cells(text.height()) + frame.height;
    // The invitation matters more than its card.
    if height > area.height {
        let mut bare = lines(canvas, area.width, play);
        squeeze(&mut bare, area.height);
        return canvas.centred(bare, area);
    }
    let width = cells(text.width()).max(card::WIDTH) + frame.width;
    let block = under_wordmark(canvas, area, width, height);
    let has_line = play.is_waiting() && play.line_to_copy().is_some();
    let inside =
        card::draw(canvas, block, if has_line { "Invite a friend" } else { "Next match" }, "");
    // Without the card's sides, selecting a whole line copies only its text.
    if has_line {
        canvas.render(Clear, block.inner(Margin::new(0, 1)));
    }
    canvas.put(text, inside);
}

fn lines(canvas: &mut Canvas, width: u16, play: &Play) -> Vec<Line<'static>> {
    let (session, theme) = (play.session(), canvas.theme);
    let said = |notice: Notice| notice.line(None).unwrap_or_default();
    let status = if play.is_waiting() { said(Notice::Waiting) } else { "Connecting…".into() };
    let status = panel::reconnecting(canvas, session).unwrap_or(status);
    let mut lines = wrapped(&status, theme.accent(), width);
    if let Some(status) = session.status()
        && !status.is_host
    {
        lines.extend(wrapped(&said(Notice::Headcount(status.players)), Theme::PLAIN, width));
    }
    for &warning in &play.news.warnings {
        lines.extend(wrapped(&said(warning), theme.warning(), width));
    }
    let mut parts = vec![lines];
    parts.extend(play.relay_trouble().map(|trouble| wrapped(trouble, theme.warning(), width)));
    parts.extend(play.invitation_lines(width).filter(|_| play.is_waiting()));
    parts.join(&Line::default())
}

impl Play {
    /// The invitation, with each command on a line of its own so that it can be selected whole.
    pub(crate) fn invitation_lines(&self, width: u16) -> Option<Vec<Line<'static>>> {
        let invitation = self.invitation.as_ref()?;
        let is_copied = self.copied == Some(invitation.best_line()?);
        let mut parts = vec![wrapped(invitation.heading(), Theme::PLAIN, width)];
        for Commands { ssh, join, reach } in invitation.commands() {
            let mut lines = Vec::new();
            if let Some(reach) = reach {
                let label = format!("{}:", sentence(reach).trim_end_matches('.'));
                lines.extend(wrapped(&label, Theme::FAINT, width));
            }
            for command in ssh.into_iter().chain([join]) {
                lines.extend(wrapped(&format!("  {command}"), Theme::STRONG, width));
            }
            parts.push(lines);
        }
        parts.extend(invitation.footnote().map(|note| wrapped(&note, Theme::PLAIN, width)));
        parts.extend(is_copied.then(|| wrapped(COPIED, Theme::FAINT, width)));
        Some(parts.join(&Line::default()))
    }
}
