//! A command in letters large enough to read from the back of a room. Unlike a headline, it keeps
//! its small letters, since it has to be typed exactly.

use font8x8::legacy::BASIC_LEGACY;

/// The font's letters are this many pixels each way.
const PIXELS: usize = 8;
/// The half columns and half rows of a pixel, the largest first.
const SCALES: [(usize, usize); 4] = [(4, 2), (3, 2), (2, 1), (1, 1)];
/// By which quarters of a cell are set: upper left 1, upper right 2, lower left 4, lower right 8.
const QUARTERS: [char; 16] =
    [' ', '▘', '▝', '▀', '▖', '▌', '▞', '▛', '▗', '▚', '▐', '▜', '▄', '▙', '▟', '█'];

/// The rows of `text` at the largest size that fits, broken only between words.
pub(crate) fn rows(text: &str, width: u16, height: u16) -> Option<Vec<String>> {
    if !text.is_ascii() {
        return None;
    }
    SCALES.into_iter().find_map(|(across, down)| {
        let letters = usize::from(width) / (PIXELS * across / 2);
        let options = textwrap::Options::new(letters).break_words(false);
        let lines =
            textwrap::wrap(text, options.word_splitter(textwrap::WordSplitter::NoHyphenation));
        let fits = lines.iter().all(|line| line.len() <= letters)
            && lines.len() * (PIXELS * down / 2) <= height.into();
        fits.then(|| {
            lines.iter().flat_map(|line| enlarged(line.as_bytes(), across, down)).collect()
        })
    })
}

fn enlarged(line: &[u8], across: usize, down: usize) -> impl Iterator<Item = String> {
    let is_set = move |x: usize, y: usize| {
        let (x, y) = (x / across, y / down);
        usize::from(BASIC_LEGACY[usize::from(line[x / PIXELS])][y] >> (x % PIXELS) & 1)
    };
    let cell = move |x, y| {
        QUARTERS
            [is_set(x, y) + 2 * is_set(x + 1, y) + 4 * is_set(x, y + 1) + 8 * is_set(x + 1, y + 1)]
    };
    let columns = (0..line.len() * PIXELS * across).step_by(2);
    (0..PIXELS * down).step_by(2).map(move |y| columns.clone().map(|x| cell(x, y)).collect())
}
