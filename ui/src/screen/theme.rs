//! Styles by role. Colour only ever repeats what the characters say.

use ratatui_core::style::{Color, Style};
use tictactoe_protocol::rules::Mark;

use crate::platform::Theme;

impl Theme {
    pub(crate) const PLAIN: Style = Style::new();
    pub(crate) const STRONG: Style = Style::new().bold();
    pub(crate) const FAINT: Style = Style::new().dim();
    pub(crate) const SELECTED: Style = Style::new().reversed();

    pub(crate) const fn mark(self, mark: Mark) -> Style {
        self.strong(match mark {
            Mark::X => Color::LightRed,
            Mark::O => Color::LightBlue,
        })
    }

    pub(crate) const fn accent(self) -> Style {
        self.strong(Color::Magenta)
    }

    /// The style of the selected row, and of the button that Enter presses. In bold, the colour
    /// would glare.
    pub(crate) const fn highlight(self) -> Style {
        self.accent().not_bold().reversed()
    }

    /// The style of a winner's banner, which is drawn reversed. White letters would not read on
    /// green, and bold green glares.
    pub(crate) const fn success(self) -> Style {
        if self.colour { Self::PLAIN.fg(Color::Green).bg(Color::Black) } else { Self::PLAIN }
    }

    /// Gold, silver and bronze. No standard colour comes near bronze.
    pub(crate) const fn medal(self, rank: u32) -> Style {
        let colour = match rank {
            1 => Color::Yellow,
            2 => Color::Gray,
            _ => Color::Indexed(173),
        };
        if self.colour { Self::SELECTED.fg(colour).bg(Color::Black) } else { Self::SELECTED }
    }

    pub(crate) const fn warning(self) -> Style {
        self.strong(Color::LightRed)
    }

    /// Bold, in `colour` if there are colours. Of the 16 standard colours, only reds, magenta and
    /// bright blue read on both black and white.
    const fn strong(self, colour: Color) -> Style {
        if self.colour { Self::STRONG.fg(colour) } else { Self::STRONG }
    }
}
