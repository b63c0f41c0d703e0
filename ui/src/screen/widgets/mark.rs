//! Large marks, made of characters.

use tictactoe_protocol::rules::Mark;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Fill {
    /// Half blocks, which give two square pixels to a cell.
    Solid,
    Character(char),
}

/// The character for a cell whose halves are set like this.
pub(super) const fn pixels(top: bool, bottom: bool) -> char {
    match (top, bottom) {
        (true, true) => '█',
        (true, false) => '▀',
        (false, true) => '▄',
        (false, false) => ' ',
    }
}

pub(super) const fn letter(mark: Mark) -> char {
    match mark {
        Mark::X => 'X',
        Mark::O => 'O',
    }
}

/// A mark that is made of several rows of characters.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct LargeMark {
    pub(super) mark: Mark,
    /// The rows of the square that it is for.
    pub(super) square_rows: u16,
    pub(super) fill: Fill,
}

impl LargeMark {
    pub(super) const fn height(self) -> u16 {
        if self.square_rows <= 5 { 3 } else { self.square_rows - 2 - self.square_rows / 8 * 2 }
    }

    /// The mark's columns. The number is odd, so that there is a middle one.
    pub(super) const fn width(self) -> u16 {
        if self.square_rows == 3 { 5 } else { 2 * self.height() + 1 }
    }

    /// One row of the mark. Small marks are drawn by hand, since every pixel shows.
    pub(super) fn row(self, row: u16) -> String {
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
        by_hand[usize::from(row)].replace('#', &filler.to_string())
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
