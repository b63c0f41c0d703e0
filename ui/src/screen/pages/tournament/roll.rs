//! The list of entrants: in large letters if there are few, else in columns, and in pages that turn
//! by themselves if there are very many.

use std::{ops::RangeInclusive, time::Duration};

use ratatui_core::{
    layout::Rect,
    style::Style,
    text::{Line, Text},
};
use tictactoe_protocol::wire::Placing;
use tokio::time::Instant;
use unicode_normalization::{UnicodeNormalization, char::is_combining_mark};
use unicode_width::UnicodeWidthStr;

use crate::{
    platform::Theme,
    screen::widgets::{
        art,
        canvas::{Canvas, cells, row},
    },
    text::{cut, fitted},
};

const PAGE_TIME: Duration = Duration::from_secs(5);
const GAP: u16 = 4;
/// A longer name is cut, so that one name cannot push the rest off the page.
const NAME_WIDTH: usize = 20;
/// The rows of a headline, and the columns for a rank or points in such letters.
const LARGE_HEIGHT: u16 = 3;
const LARGE_NUMBER: u16 = 15;
/// How many leaders are worth setting above the rest.
const LEADERS: RangeInclusive<u16> = 3..=10;

pub(super) struct Roll<'a> {
    pub(super) rows: Vec<(&'a Placing, Style)>,
    /// Before the start there are only names.
    pub(super) has_points: bool,
    pub(super) may_be_large: bool,
    /// The row that must be in sight, and is marked.
    pub(super) cursor: Option<usize>,
    /// When the first page was first shown.
    pub(super) since: Instant,
}

/// When a roll that has been shown `since` then next turns its page, if it has several.
pub(super) fn next_page(since: Instant, now: Instant) -> Instant {
    since + PAGE_TIME * (turns(since, now) + 1)
}

fn turns(since: Instant, now: Instant) -> u32 {
    (now - since).div_duration_f32(PAGE_TIME) as u32
}

impl Roll<'_> {
    /// The columns that [`draw`](Self::draw) uses of `area`.
    pub(super) fn width(&self, theme: Theme, area: Rect) -> u16 {
        let (size, columns, _) = self.arrange(theme, area);
        (columns * (size.0 + GAP)).saturating_sub(GAP).min(area.width)
    }

    pub(super) fn draw(&self, canvas: &mut Canvas<'_>, area: Rect) {
        let ((width, height), columns, per_column) = self.arrange(canvas.theme, area);
        let per_page = usize::from(columns * per_column).max(1);
        let pages = self.rows.len().div_ceil(per_page).max(1);
        let page = match self.cursor {
            Some(cursor) => cursor / per_page,
            None => turns(self.since, canvas.now()) as usize % pages,
        };
        let shown = self.rows.iter().enumerate().skip(page * per_page).take(per_page);
        for (place, (index, &(placing, style))) in (0..).zip(shown) {
            let x = area.x + place / per_column * (width + GAP);
            let own = Rect::new(x, area.y + place % per_column * height, width, height)
                .intersection(area);
            let style = if self.cursor == Some(index) { canvas.theme.highlight() } else { style };
            if height == LARGE_HEIGHT {
                self.draw_large(canvas, own, placing, style);
            } else {
                canvas.put(own, Line::styled(self.line(placing, width), style));
            }
        }
        if pages > 1 {
            let last = row(area, usize::from(area.height).saturating_sub(1));
            canvas.put(last, Line::styled(format!("page {} of {pages}", page + 1), Theme::FAINT));
        }
    }

    /// Draws as many leaders in large letters as leave room for all the rest below them, unless
    /// everyone fits in large letters or too few do. Returns the columns used.
    pub(super) fn draw_with_leaders(mut self, canvas: &mut Canvas<'_>, area: Rect) -> u16 {
        let width = self.large_width();
        let count = cells(self.rows.len());
        let columns = (width + GAP) / (self.small_width() + GAP);
        let leaves_room = |&leaders: &u16| {
            let rest = count.saturating_sub(leaders).div_ceil(columns.max(1));
            rest > 0 && leaders * LARGE_HEIGHT + 1 + rest <= area.height
        };
        let ((_, height), ..) = self.arrange(canvas.theme, area);
        let has_choice = height < LARGE_HEIGHT && self.allows_large(canvas.theme, area);
        let Some(leaders) = LEADERS.rev().find(leaves_room).filter(|_| has_choice) else {
            self.draw(canvas, area);
            return self.width(canvas.theme, area);
        };
        let mut rest = Rect { width, ..area };
        for (placing, style) in Vec::from_iter(self.rows.drain(..usize::from(leaders))) {
            self.draw_large(canvas, Rect { height: LARGE_HEIGHT, ..rest }, placing, style);
            rest = Rect { y: rest.y + LARGE_HEIGHT, height: rest.height - LARGE_HEIGHT, ..rest };
        }
        self.may_be_large = false;
        self.draw(canvas, Rect { y: rest.y + 1, height: rest.height - 1, ..rest });
        width
    }

    fn allows_large(&self, theme: Theme, area: Rect) -> bool {
        self.may_be_large
            && theme.unicode
            && self.cursor.is_none()
            && self.large_width() <= area.width
    }

    /// The size of a row, how many columns are used, and how many rows each has.
    fn arrange(&self, theme: Theme, area: Rect) -> ((u16, u16), u16, u16) {
        let count = cells(self.rows.len()).max(1);
        let columns_for = |width: u16| ((area.width + GAP) / (width + GAP)).max(1);
        let balanced = |size: (u16, u16)| {
            let columns = count.div_ceil((area.height / size.1).max(1));
            let fits = columns <= columns_for(size.0) && size.1 <= area.height;
            fits.then(|| (size, columns, count.div_ceil(columns)))
        };
        let large = (self.large_width(), LARGE_HEIGHT);
        let may_be_large = self.allows_large(theme, area);
        let small = (self.small_width().min(area.width), 1);
        let whole = may_be_large.then(|| balanced(large)).flatten().or_else(|| balanced(small));
        whole.unwrap_or((small, columns_for(small.0), area.height.saturating_sub(1).max(1)))
    }

    fn small_width(&self) -> u16 {
        let names = self.rows.iter().map(|(placing, _)| placing.name.shown().width());
        cells(names.max().unwrap_or(0).clamp(4, NAME_WIDTH) + self.numbers_width())
    }

    fn numbers_width(&self) -> usize {
        if self.has_points { self.rank_width() + 6 } else { 0 }
    }

    fn rank_width(&self) -> usize {
        self.rows.last().map_or(1, |(placing, _)| placing.rank.to_string().len()).max(2)
    }

    fn line(&self, placing: &Placing, width: u16) -> String {
        let name =
            fitted(placing.name.shown(), usize::from(width).saturating_sub(self.numbers_width()));
        if !self.has_points {
            return name;
        }
        format!("{:>2$}  {name} {:>3}", placing.rank, placing.points, self.rank_width())
    }

    fn large_width(&self) -> u16 {
        let names = self.rows.iter().map(|(placing, _)| large(placing.name.shown()).width());
        cells(names.max().unwrap_or(0)) + if self.has_points { 2 * LARGE_NUMBER - GAP } else { GAP }
    }

    fn draw_large(&self, canvas: &mut Canvas<'_>, mut area: Rect, placing: &Placing, style: Style) {
        if self.has_points {
            let rank = Rect { width: LARGE_NUMBER - 2 * GAP, ..area };
            canvas.put(area, large(&placing.points.to_string()).style(style).right_aligned());
            canvas.put(rank, large(&placing.rank.to_string()).style(Theme::FAINT).right_aligned());
            area.x += LARGE_NUMBER - GAP;
            area.width = area.width.saturating_sub(2 * LARGE_NUMBER - GAP);
        }
        canvas.put(area, large(placing.name.shown()).style(style));
    }
}

/// `text` as a headline, or in the middle of three rows if it has no large form.
pub(super) fn large(text: &str) -> Text<'static> {
    let plain = || [String::new(), cut(text, NAME_WIDTH), String::new()];
    Text::from_iter(headline(text).unwrap_or_else(plain))
}

/// A headline's letters have no room for accents, so a name goes without them.
pub(super) fn headline(text: &str) -> Option<[String; 3]> {
    let mut bare = String::new();
    for letter in text.to_uppercase().nfd().filter(|&letter| !is_combining_mark(letter)) {
        match letter {
            'Æ' => bare += "AE",
            'Œ' => bare += "OE",
            'Þ' => bare += "TH",
            'Ð' | 'Đ' => bare += "D",
            'Ł' => bare += "L",
            'Ø' => bare += "O",
            _ => bare.push(letter),
        }
    }
    art::headline(&bare)
}
