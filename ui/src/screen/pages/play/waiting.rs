//! The card that is up until an opponent comes, with the invitation if there is one.

use ratatui_core::{
    layout::Rect,
    text::{Line, Text},
};

use super::{Play, panel};
use crate::{
    platform::Theme,
    play::Notice,
    screen::widgets::{
        canvas::{Canvas, squeeze, wrapped},
        card, invitation, wordmark,
    },
};

/// The columns inside the card, as in the menu and the forms, unless a line needs more.
const LEAST_WIDTH: usize = 58;

pub(super) fn draw(canvas: &mut Canvas<'_>, area: Rect, play: &Play) {
    let frame = card::frame(canvas);
    let inner = lines(canvas, area.width - frame.width, play);
    let mut inner = [vec![Line::default()], inner, vec![Line::default()]].concat();
    squeeze(&mut inner, area.height - frame.height);
    let text = Text::from(inner);
    let height = text.height() + usize::from(frame.height);
    // The invitation matters more than its card.
    if height > area.height.into() {
        let mut bare = lines(canvas, area.width, play);
        squeeze(&mut bare, area.height);
        canvas.centred(area, bare);
        return;
    }
    let width = text.width().max(LEAST_WIDTH) + usize::from(frame.width);
    let block = wordmark::above(canvas, area, width, height);
    let has_line = play.is_waiting() && play.line_to_copy().is_some();
    let inside =
        card::draw(canvas, block, if has_line { "Invite a friend" } else { "Next match" }, "");
    if has_line {
        card::open_sides(canvas, block);
    }
    canvas.put(inside, text);
}

fn lines(canvas: &Canvas<'_>, width: u16, play: &Play) -> Vec<Line<'static>> {
    let session = play.session();
    let said = |notice: Notice| notice.line(None).unwrap_or_default();
    let status = if play.is_waiting() { said(Notice::Waiting) } else { "Connecting…".into() };
    let mut lines = wrapped(
        &panel::reconnecting(canvas, session).unwrap_or(status),
        canvas.theme.accent(),
        width,
    );
    if let Some(status) = session.status()
        && !status.is_host
    {
        lines.extend(wrapped(&said(Notice::Headcount(status.players)), Theme::PLAIN, width));
    }
    for &warning in &play.news.warnings {
        lines.extend(wrapped(&said(warning), canvas.theme.warning(), width));
    }
    if let Some(trouble) = play.relay_trouble() {
        lines.push(Line::default());
        lines.extend(wrapped(trouble, canvas.theme.warning(), width));
    }
    if let Some(invitation) = &play.invitation
        && play.is_waiting()
    {
        lines.extend(invitation::lines(invitation, play.copied.as_deref(), width));
    }
    lines
}
