//! Text large enough to read from the back of a room. Unlike a headline, it keeps its small
//! letters, which a command needs.

use font8x8::legacy::{BASIC_LEGACY, LATIN_LEGACY};
use textwrap::{Options, WordSplitter};

/// The font's letters are this many pixels each way.
const PIXELS: usize = 8;
/// The largest first.
pub(crate) const SCALES: [Scale; 4] = [Scale(4, 2), Scale(3, 2), Scale(2, 1), Scale(1, 1)];
/// By which quarters of a cell are set: upper left 1, upper right 2, lower left 4, lower right 8.
const QUARTERS: [char; 16] =
    [' ', '▘', '▝', '▀', '▖', '▌', '▞', '▛', '▗', '▚', '▐', '▜', '▄', '▙', '▟', '█'];

const FIRST_LATIN: usize = 0xA0;

/// The half columns and half rows of a pixel.
#[derive(Clone, Copy)]
pub(crate) struct Scale(usize, usize);

/// A byte for each row, with the leftmost pixel in the lowest bit.
type Glyph = [u8; PIXELS];

/// The rows of `text` at the largest size that fits, broken only between words. There are none if
/// the font lacks a letter.
pub(crate) fn rows(text: &str, width: u16, height: u16) -> Option<Vec<String>> {
    SCALES.into_iter().find_map(|scale| rows_at(scale, text, width, height))
}

/// The same at one size.
pub(crate) fn rows_at(scale: Scale, text: &str, width: u16, height: u16) -> Option<Vec<String>> {
    let Scale(across, down) = scale;
    let letters = usize::from(width) / (PIXELS * across / 2);
    let options =
        Options::new(letters).break_words(false).word_splitter(WordSplitter::NoHyphenation);
    let mut blocks = Vec::new();
    for line in textwrap::wrap(text, options) {
        let glyphs: Vec<_> = line.chars().map(glyph).collect::<Option<_>>()?;
        if glyphs.len() > letters {
            return None;
        }
        blocks.push(Vec::from_iter(enlarged(&glyphs, across, down)));
    }
    Some(blocks.join(&String::new())).filter(|rows| rows.len() <= height.into())
}

fn glyph(letter: char) -> Option<Glyph> {
    let code = letter as usize;
    BASIC_LEGACY.get(code).or_else(|| LATIN_LEGACY.get(code.checked_sub(FIRST_LATIN)?)).copied()
}

fn enlarged(line: &[Glyph], across: usize, down: usize) -> impl Iterator<Item = String> {
    let is_set = move |x: usize, y: usize| {
        let (x, y) = (x / across, y / down);
        usize::from(line[x / PIXELS][y] >> (x % PIXELS) & 1)
    };
    let cell = move |x, y| {
        QUARTERS
            [is_set(x, y) + 2 * is_set(x + 1, y) + 4 * is_set(x, y + 1) + 8 * is_set(x + 1, y + 1)]
    };
    let columns = (0..line.len() * PIXELS * across).step_by(2);
    (0..PIXELS * down).step_by(2).map(move |y| columns.clone().map(|x| cell(x, y)).collect())
}
