//! Makes a frame of the app: its page, the popup and the hint bar.

use ratatui_core::{
    layout::{Margin, Rect},
    text::Line,
};
use termina::event::KeyCode::Char;

use super::{App, Page};
use crate::{
    platform::Theme,
    screen::{
        canvas::Canvas,
        layout::{row, take_bottom, wrapped},
        widgets::{TooSmall, bar},
    },
};

const MIN_WIDTH: u16 = 24;
const MIN_HEIGHT: u16 = 9;
const TOO_SMALL: &str = "Window too small. It needs 24x12 or 50x9. Ctrl-C quits.";
/// The note after a copy. A terminal does not say whether it has taken the text.
const COPIED: &str = "Copied, if this terminal allows it.";

impl App {
    pub(crate) fn draw(&self, window: Rect, theme: Theme) -> Canvas {
        let mut canvas = Canvas::new(window, theme);
        for (key, until) in self.guard.held_keys(canvas.now) {
            canvas.held_keys.push(key);
            canvas.expire_at(until);
        }
        if let Err(TooSmall) = self.draw_on(&mut canvas, window) {
            canvas = Canvas::new(window, theme);
            canvas.targets.is_page_hidden = true;
            canvas.centred(wrapped(TOO_SMALL, Theme::STRONG, window.width), window);
        }
        if !theme.unicode {
            canvas.keep_to_ascii();
        }
        canvas
    }

    fn draw_on(&self, canvas: &mut Canvas, mut window: Rect) -> Result<(), TooSmall> {
        if window.width < MIN_WIDTH || window.height < MIN_HEIGHT {
            return Err(TooSmall);
        }
        let margin = Margin::new(1, 0);
        let hint_bar = take_bottom(&mut window, 1).inner(margin);
        let area = window.inner(margin);
        match &self.page {
            Page::Blank => {}
            Page::Menu(menu) => menu.draw(canvas, area, self.final_lines.as_ref()),
            Page::Form(form) => form.draw(canvas, area),
            Page::Table(table) => table.draw(canvas, area),
            Page::Lobby(lobby) => lobby.draw(canvas, area),
            Page::Play(play) => play.draw(canvas, area)?,
            Page::Projector(projector) => projector.draw(canvas, area),
            Page::Entrant(entrant) => entrant.draw(canvas, area)?,
        }
        if let Some(popup) = &self.popup {
            // A question is shown only once it takes both answers.
            if canvas.held_keys.iter().any(|key| matches!(key, Char('y' | 'n'))) {
                return Ok(());
            }
            self.draw_popup(popup, canvas, window);
        }
        if let Some(until) = self.copied_until.filter(|&until| canvas.now < until) {
            canvas.expire_at(until);
            canvas.put(Line::styled(COPIED, canvas.theme.highlight()).centered(), row(area, 0));
        }
        bar::hints(canvas, hint_bar, &self.bindings());
        Ok(())
    }
}
