//! What can be put on a canvas, and how each is taken apart into rows.

use std::iter::once;

use ratatui_core::{
    style::Style,
    text::{Line, Span, Text},
};

use super::art::LargeMark;
use crate::screen::frame::Ink;

pub(crate) trait Drawable {
    fn into_rows(self) -> impl Iterator<Item = Ink>;
}

impl Drawable for Span<'static> {
    fn into_rows(self) -> impl Iterator<Item = Ink> {
        once(Ink::Span(self))
    }
}

impl Drawable for Line<'_> {
    fn into_rows(self) -> impl Iterator<Item = Ink> {
        once(owned(self))
    }
}

impl Drawable for Text<'_> {
    fn into_rows(self) -> impl Iterator<Item = Ink> {
        self.lines.into_iter().map(move |mut line| {
            line.style = self.style.patch(line.style);
            line.alignment = line.alignment.or(self.alignment);
            owned(line)
        })
    }
}

impl Drawable for (LargeMark, Style) {
    fn into_rows(self) -> impl Iterator<Item = Ink> {
        let (mark, style) = self;
        (0..mark.height()).map(move |row| Ink::Mark(mark, row, style))
    }
}

fn owned(Line { style, alignment, spans }: Line<'_>) -> Ink {
    let spans = spans.into_iter().map(|span| Span::styled(span.content.into_owned(), span.style));
    Ink::Line(Line { style, alignment, spans: spans.collect() })
}
