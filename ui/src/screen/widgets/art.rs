//! Large marks and letters, made of characters.

use std::iter::repeat_n;

use tictactoe_protocol::rules::Mark;

/// How a mark is filled in.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Fill {
    /// Half blocks, which give two square pixels to a cell.
    Solid,
    Character(char),
}

/// The character for a cell whose halves are set like this.
pub(crate) const fn pixels(top: bool, bottom: bool) -> char {
    match (top, bottom) {
        (true, true) => '█',
        (true, false) => '▀',
        (false, true) => '▄',
        (false, false) => ' ',
    }
}

pub(crate) const fn letter(mark: Mark) -> char {
    match mark {
        Mark::X => 'X',
        Mark::O => 'O',
    }
}

/// A mark that is made of several rows of characters.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct LargeMark {
    pub(crate) mark: Mark,
    /// The rows of the square that it is for.
    pub(crate) square_rows: u16,
    pub(crate) fill: Fill,
}

impl LargeMark {
    pub(crate) const fn height(self) -> u16 {
        if self.square_rows <= 5 { 3 } else { self.square_rows - 2 - self.square_rows / 8 * 2 }
    }

    /// An odd number, so that there is a middle column.
    pub(crate) const fn width(self) -> u16 {
        if self.square_rows == 3 { 5 } else { 2 * self.height() + 1 }
    }

    /// Small marks are drawn by hand, since every pixel shows.
    pub(crate) fn row(self, row: u16) -> Vec<char> {
        let by_hand = match (self.square_rows, self.mark, self.fill) {
            (5, Mark::X, Fill::Solid) => ["▀█▄ ▄█▀", "  ███  ", "▄█▀ ▀█▄"],
            (5, Mark::O, Fill::Solid) => ["▄█▀▀▀█▄", "██   ██", "▀█▄▄▄█▀"],
            (5, Mark::X, _) => ["##   ##", "  ###  ", "##   ##"],
            (5, Mark::O, _) => [" ##### ", "##   ##", " ##### "],
            (3, Mark::X, Fill::Solid) => ["▄   ▄", " ▀▄▀ ", "▄▀ ▀▄"],
            (3, Mark::O, Fill::Solid) => [" ▄▄▄ ", "█   █", "▀▄▄▄▀"],
            (3, Mark::X, _) => ["#   #", "  #  ", "#   #"],
            (3, Mark::O, _) => [" ### ", "#   #", " ### "],
            _ => return (0..self.width()).map(|column| self.computed(column, row)).collect(),
        };
        let filler = if let Fill::Character(filler) = self.fill { filler } else { '#' };
        let characters = by_hand[usize::from(row)].chars();
        characters.map(|character| if character == '#' { filler } else { character }).collect()
    }

    fn computed(self, column: u16, row: u16) -> char {
        let radius = f32::from(self.height());
        let stroke = radius * 0.25 + 0.8;
        let x = (f32::from(column) - radius).abs() * 0.95;
        let is_set = |half_row: f32| {
            let y = (half_row + 0.5 - radius).abs();
            match self.mark {
                Mark::X => (x - y).abs() < stroke * 0.75 && x + y < 2.0 * radius - stroke * 0.6,
                Mark::O => (radius - stroke..radius + 0.1).contains(&x.hypot(y)),
            }
        };
        let top = f32::from(2 * row);
        match self.fill {
            Fill::Solid => pixels(is_set(top), is_set(top + 1.0)),
            Fill::Character(filler) if is_set(top + 0.5) => filler,
            Fill::Character(_) => ' ',
        }
    }
}

/// `text` in three rows of capitals, if there is a large form of each of its characters.
pub(crate) fn headline(text: &str) -> Option<[String; 3]> {
    let glyphs: Vec<_> = text.chars().map(glyph).collect::<Option<_>>()?;
    Some([0, 1, 2].map(|row| Vec::from_iter(glyphs.iter().map(|glyph| glyph[row])).join(" ")))
}

/// Rows of half blocks, with each pixel `scale` times as wide and as high.
pub(crate) fn enlarged(rows: &[String], scale: usize) -> Vec<String> {
    let pixel_row = |y: usize| {
        let half = if (y / scale).is_multiple_of(2) { '▀' } else { '▄' };
        let cells = rows[y / scale / 2].chars();
        cells.flat_map(move |cell| repeat_n(cell == '█' || cell == half, scale))
    };
    let row = |index: usize| {
        pixel_row(2 * index)
            .zip(pixel_row(2 * index + 1))
            .map(|(top, bottom)| pixels(top, bottom))
            .collect()
    };
    (0..rows.len() * scale).map(row).collect()
}

/// Letters are round where digits are square, so that `O` and `S` do not read as `0` and `5`.
const fn glyph(character: char) -> Option<[&'static str; 3]> {
    Some(match character.to_ascii_uppercase() {
        '0' => ["█▀█", "█ █", "▀▀▀"],
        '1' => ["▄█ ", " █ ", "▀▀▀"],
        '2' => ["▀▀█", "█▀▀", "▀▀▀"],
        '3' => ["▀▀█", " ▀█", "▀▀▀"],
        '4' => ["█ █", "▀▀█", "  ▀"],
        '5' => ["█▀▀", "▀▀█", "▀▀▀"],
        '6' => ["█▀▀", "█▀█", "▀▀▀"],
        '7' => ["▀▀█", "  █", "  ▀"],
        '8' => ["█▀█", "█▀█", "▀▀▀"],
        '9' => ["█▀█", "▀▀█", "▀▀▀"],
        'A' => ["▄▀▄", "█▀█", "▀ ▀"],
        'B' => ["█▀▄", "█▀▄", "▀▀ "],
        'C' => ["▄▀▀", "█  ", " ▀▀"],
        'D' => ["█▀▄", "█ █", "▀▀ "],
        'E' => ["█▀▀", "█▀ ", "▀▀▀"],
        'F' => ["█▀▀", "█▀ ", "▀  "],
        'G' => ["▄▀▀ ", "█ ▀█", " ▀▀ "],
        'H' => ["█ █", "█▀█", "▀ ▀"],
        'I' => ["█", "█", "▀"],
        'J' => ["  █", "▄ █", " ▀ "],
        'K' => ["█ █", "█▀▄", "▀ ▀"],
        'L' => ["█  ", "█  ", "▀▀▀"],
        'M' => ["█▄ ▄█", "█ ▀ █", "▀   ▀"],
        'N' => ["█▄ █", "█ ▀█", "▀  ▀"],
        'O' => ["▄▀▀▄", "█  █", " ▀▀ "],
        'P' => ["█▀▄", "█▀ ", "▀  "],
        'Q' => ["▄▀▀▄", "█ ▄▀", " ▀ ▀"],
        'R' => ["█▀▄", "█▀▄", "▀ ▀"],
        'S' => ["▄▀▀", " ▀▄", "▀▀ "],
        'T' => ["▀█▀", " █ ", " ▀ "],
        'U' => ["█ █", "█ █", "▀▀▀"],
        'V' => ["█ █", "█ █", " ▀ "],
        'W' => ["█   █", "█ █ █", " ▀ ▀ "],
        'X' => ["█ █", "▄▀▄", "▀ ▀"],
        'Y' => ["█ █", "▀█▀", " ▀ "],
        'Z' => ["▀▀█", "▄▀ ", "▀▀▀"],
        '-' => ["  ", "▀▀", "  "],
        '!' => ["█", "▀", "▀"],
        '.' => [" ", " ", "▀"],
        '_' => ["   ", "   ", "▀▀▀"],
        '\'' | '’' => ["█", " ", " "],
        ' ' => [" "; 3],
        _ => return None,
    })
}
