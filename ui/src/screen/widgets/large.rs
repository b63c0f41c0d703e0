//! Text that is large enough to read from the back of a room.

use ratatui_core::{
    layout::{Rect, Size},
    style::Style,
    text::{Line, Span},
};
use tictactoe_protocol::rules::Mark;
use tui_big_text::{BigText, PixelSize};

use crate::{
    platform::Theme,
    screen::{
        canvas::Canvas,
        layout::{cells, middle, take_top},
    },
    text::wrap,
};

/// The font's sizes, with the columns and rows of a letter, the largest first. Smaller sizes need
/// characters that many terminals' fonts lack.
const SIZES: [(PixelSize, Size); 3] = [
    (PixelSize::Full, Size::new(8, 8)),
    (PixelSize::HalfHeight, Size::new(8, 4)),
    (PixelSize::Quadrant, Size::new(4, 4)),
];
const WORDMARK: Size = Size::new(72, 4);

pub(crate) struct Large {
    lines: Vec<Line<'static>>,
    pixels: PixelSize,
    pub(crate) size: Size,
}

impl Large {
    /// `text` at the largest size that fits in `room`, broken only between words. There is none if
    /// the font cannot spell it.
    pub(crate) fn fit(theme: Theme, text: &str, room: Size) -> Option<Self> {
        if !theme.unicode || !text.chars().all(|letter| matches!(letter, ' '..='~' | '¡'..='ÿ')) {
            return None;
        }
        SIZES.into_iter().find_map(|(pixels, letter)| {
            let lines = textwrap::wrap(text, wrap(room.width / letter.width));
            let lines = Vec::from_iter(lines.into_iter().map(|line| Line::raw(line.into_owned())));
            let width = usize::from(letter.width) * lines.iter().map(Line::width).max()?;
            let size = Size::new(cells(width), cells(usize::from(letter.height) * lines.len()));
            let fits = size.width <= room.width && size.height <= room.height;
            fits.then_some(Self { lines, pixels, size })
        })
    }

    /// Draws in the middle of `area`.
    pub(crate) fn draw(self, canvas: &mut Canvas, style: Style, area: Rect) {
        // In xterm, bold blocks spill over into the next cell, and leave slivers behind.
        let mut text = BigText::builder();
        text.lines(self.lines).pixel_size(self.pixels).style(style.not_bold()).centered();
        canvas.render(text.build(), middle(area, self.size.width, self.size.height));
    }
}

/// Returns the place for a card of this size in the middle of `area`, and draws the game's name
/// above it if there is room.
pub(crate) fn under_wordmark(canvas: &mut Canvas, area: Rect, width: u16, height: u16) -> Rect {
    let theme = canvas.theme;
    if !theme.unicode || area.width < WORDMARK.width || area.height < height + WORDMARK.height {
        return middle(area, width, height);
    }
    let words =
        [("Tic", theme.mark(Mark::X)), ("Tac", theme.accent()), ("Toe", theme.mark(Mark::O))];
    let lines =
        vec![Line::from_iter(words.map(|(word, style)| Span::styled(word, style.not_bold())))];
    let mut both = middle(area, area.width, WORDMARK.height + height);
    let name = Large { lines, pixels: PixelSize::HalfHeight, size: WORDMARK };
    name.draw(canvas, Theme::PLAIN, take_top(&mut both, WORDMARK.height));
    middle(both, width, height)
}
