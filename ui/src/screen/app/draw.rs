//! Makes a frame of the app: its page, the popup and the hint bar.

use ratatui_core::{layout::Rect, text::Line};
use tokio::time::Instant;

use super::{App, popup};
use crate::{
    platform::{LATIN_LAYOUT, Theme},
    screen::{
        frame::Frame,
        keys::Targets,
        pages::Page,
        widgets::{
            TooSmall, bar,
            canvas::{Canvas, row, wrapped},
        },
    },
};

const MIN_WIDTH: u16 = 24;
const MIN_HEIGHT: u16 = 9;

pub(crate) fn draw(app: &App, window: Rect, theme: Theme, now: Instant) -> (Frame, Targets) {
    let mut frame = Frame::new(window, theme.unicode);
    frame.takes_clicks = app.page.takes_clicks();
    let mut canvas = Canvas::new(&mut frame, theme, now);
    let painted = paint(&mut canvas, window, app);
    let too_small = painted.is_err();
    if too_small {
        canvas.clear(window);
        let notice = "Window too small. It needs 24x12 or 50x9. Ctrl-C quits.";
        canvas.centred(window, wrapped(notice, Theme::STRONG, window.width));
    }
    let hotspots = canvas.finish();
    (frame, Targets { hotspots, is_page_hidden: too_small, most_scroll: painted.unwrap_or(0) })
}

/// Returns by how many lines the popup can be scrolled.
fn paint(canvas: &mut Canvas<'_>, window: Rect, app: &App) -> Result<usize, TooSmall> {
    if window.width < MIN_WIDTH || window.height < MIN_HEIGHT {
        return Err(TooSmall);
    }
    let page = Rect { x: 1, width: window.width - 2, height: window.height - 1, ..window };
    match &app.page {
        Page::Blank => {}
        Page::Menu(menu) => menu.draw(canvas, page, app.final_lines.as_ref()),
        Page::Form(form) => form.draw(canvas, page),
        Page::Table(table) => table.draw(canvas, page),
        Page::Lobby(lobby) => lobby.draw(canvas, page),
        Page::Play(play) => play.draw(canvas, page)?,
        Page::Projector(projector) => projector.draw(canvas, page),
        Page::Entrant(entrant) => entrant.draw(canvas, page)?,
    }
    let above_hints = Rect { height: page.height, ..window };
    let most_scroll =
        app.popup.as_ref().map_or(0, |popup| popup::draw(canvas, above_hints, popup, app));
    if app.has_wrong_layout {
        let notice = Line::styled(LATIN_LAYOUT, canvas.theme.highlight()).centered();
        canvas.put(row(page, 0), notice);
    }
    bar::hints(canvas, Rect { y: page.bottom(), height: 1, ..page }, &app.bindings());
    Ok(most_scroll)
}
