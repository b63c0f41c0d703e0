//! The card that is up until an opponent comes, with the invitation if there is one.

use ratatui_core::{layout::Rect, text::Line};

use super::{Play, panel};
use crate::{
    online::Invitation,
    platform::Theme,
    play::Notice,
    screen::{
        canvas::Canvas,
        layout::wrapped,
        widgets::{card, invitation},
    },
};

pub(super) fn draw(canvas: &mut Canvas, area: Rect, play: &Play) {
    let width = card::room(canvas, area).width;
    let lines = lines(canvas, width, play);
    if play.is_waiting() && play.invitation.as_ref().and_then(Invitation::best_line).is_some() {
        let inside = card::with_text(canvas, area, "Invite a friend", lines);
        card::free_for_selecting(canvas, inside);
    } else {
        card::with_text(canvas, area, "Next match", lines);
    }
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
    let invited = play.invitation.as_ref().filter(|_| play.is_waiting());
    parts.extend(invited.and_then(|invited| invitation(invited, width)));
    parts.join(&Line::default())
}
