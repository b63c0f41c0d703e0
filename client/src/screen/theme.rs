//! Styles by role. Colour only ever repeats what the characters say.

use std::env;

use ratatui::style::{Color, Style};
use tictactoe_protocol::rules::Mark;

use crate::platform;

#[derive(Clone, Copy, Debug)]
pub(super) struct Theme {
    pub(super) colour: bool,
    pub(super) unicode: bool,
}

impl Theme {
    pub(super) const PLAIN: Style = Style::new();
    pub(super) const STRONG: Style = Style::new().bold();
    pub(super) const FAINT: Style = Style::new().dim();
    pub(super) const SELECTED: Style = Style::new().reversed();

    pub(super) fn from_environment() -> Self {
        // Left to crossterm, `NO_COLOR` would turn each colour into a reset that erases bold too.
        let colour = env::var_os("NO_COLOR").is_none_or(|value| value.is_empty());
        Self { colour, unicode: platform::has_unicode() }
    }

    pub(super) const fn mark(self, mark: Mark) -> Style {
        self.strong(match mark {
            Mark::X => Color::LightRed,
            Mark::O => Color::LightBlue,
        })
    }

    pub(super) const fn accent(self) -> Style {
        self.strong(Color::Magenta)
    }

    pub(super) const fn warning(self) -> Style {
        self.strong(Color::LightRed)
    }

    /// Of the 16 standard colours, only reds, magenta and bright blue read on both black and white.
    const fn strong(self, colour: Color) -> Style {
        if self.colour { Self::STRONG.fg(colour) } else { Self::STRONG }
    }
}
