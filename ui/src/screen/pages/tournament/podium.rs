//! The end of a tournament: the first three places on their steps, and under them everyone.

use std::collections::VecDeque;

use ratatui_core::{
    layout::Rect,
    text::{Line, Text},
};
use tictactoe_protocol::{
    text::Name,
    wire::{Placing, in_points},
};
use tokio::time::Instant;
use unicode_width::UnicodeWidthStr;

use super::roll::{Roll, headline};
use crate::{
    platform::Theme,
    screen::widgets::{
        canvas::{Canvas, cells, middle},
        poster::{self, Scale},
    },
    text::cut,
};

const MAX_STEP_WIDTH: u16 = 66;
/// With fewer rows or columns than these, names and places are in ordinary letters.
const LARGE_HEIGHT: u16 = 13;
const LARGE_WIDTH: u16 = 16;
const LEAST_HEIGHT: u16 = 8;
/// Under the steps, the list needs a gap, a name and its page number.
const LEAST_LIST_HEIGHT: u16 = 3;

/// `you` is marked in the list.
pub(super) fn draw(
    canvas: &mut Canvas<'_>,
    area: Rect,
    standings: &[Placing],
    you: Option<&Name>,
    since: Instant,
) {
    let style = |placing: &Placing| {
        if Some(&placing.name) == you { canvas.theme.accent() } else { Theme::PLAIN }
    };
    let rows = standings.iter().map(|placing| (placing, style(placing))).collect();
    let roll = Roll { rows, has_points: true, may_be_large: true, cursor: None, since };

    // Those with equal points share a step, and nobody stands on one for nothing.
    let places = standings.chunk_by(|one, other| one.rank == other.rank);
    let places = Vec::from_iter(places.filter(|place| place[0].rank <= 3 && place[0].points > 0));
    let mut list = area;
    if !places.is_empty() && area.height >= LEAST_HEIGHT + LEAST_LIST_HEIGHT {
        let height = (area.height * 2 / 3).max(LEAST_HEIGHT);
        draw_steps(canvas, Rect { height, ..area }, &places);
        let used = height + 1;
        list = Rect { y: area.y + used, height: area.height - used, ..area };
    }
    let width = roll.width(canvas.theme, list);
    roll.draw(canvas, middle(list, width.into(), list.height.into()));
}

fn draw_steps(canvas: &mut Canvas<'_>, area: Rect, places: &[&[Placing]]) {
    let width = (area.width / 3).min(MAX_STEP_WIDTH);
    let is_large = canvas.theme.unicode && area.height >= LARGE_HEIGHT && width >= LARGE_WIDTH;
    let all = middle(area, usize::from(width) * places.len(), area.height.into());
    // The winner stands in the middle, and the runner-up on the left.
    let columns = if places.len() == 1 { [0, 1, 2] } else { [1, 0, 2] };
    let lowest = if is_large { 6 } else { 4 };
    // Half of the spare rows go to the steps, and half to the winner's name.
    let rise = (area.height.saturating_sub(lowest) / 4).max(1);
    // A size that one step cannot have is not offered to those below it.
    let mut sizes = VecDeque::new();
    if is_large {
        sizes.extend(poster::SCALES.map(Lettering::Poster));
        sizes.push_back(Lettering::Headline);
    }
    for (column, place) in columns.into_iter().zip(places) {
        let Placing { rank, points, .. } = place[0];
        let height = (lowest + rise * 3u16.saturating_sub(rank as u16)).min(area.height - 1);
        let step = Rect::new(all.x + column * width, area.bottom() - height, width - 1, height);
        let mut face = match poster::rows(&rank.to_string(), width, height - 2).filter(|_| is_large)
        {
            Some(rows) => Text::from_iter(rows),
            None => Text::from(rank.to_string()),
        };
        let in_full = in_points(points);
        face.push_line(if cells(in_full.len()) > step.width {
            format!("{points} pt")
        } else {
            in_full
        });
        let style = canvas.theme.medal(rank);
        let blank = Line::styled(" ".repeat(step.width.into()), style);
        canvas.put(step, Text::from(vec![blank; step.height.into()]));
        canvas.put(middle(step, step.width.into(), face.height()), face.centered().style(style));

        let above = Rect { y: area.y, height: area.height - height, ..step };
        let names = Text::from_iter(names(place, above, &mut sizes));
        let height = cells(names.height());
        let own = Rect { y: above.bottom() - height, height, ..above };
        canvas.put(own, names.style(Theme::STRONG).centered());
    }
}

#[derive(Clone, Copy)]
enum Lettering {
    Poster(Scale),
    Headline,
}

impl Lettering {
    fn rows(self, name: &str, width: u16, height: u16) -> Option<Vec<String>> {
        match self {
            Self::Poster(scale) => poster::rows_at(scale, name, width, height),
            Self::Headline => headline(name)
                .filter(|rows| rows[0].width() < width.into() && rows.len() <= height.into())
                .map(Vec::from),
        }
    }
}

/// The names in the first of `sizes` that fits them all. Those that do not fit are taken out.
fn names(place: &[Placing], area: Rect, sizes: &mut VecDeque<Lettering>) -> Vec<String> {
    let shown = || place.iter().map(|placing| placing.name.shown());
    let each = area.height / cells(place.len());
    while let Some(size) = sizes.front() {
        match shown().map(|name| size.rows(name, area.width, each)).collect::<Option<Vec<_>>>() {
            Some(names) => return names.concat(),
            None => sizes.pop_front(),
        };
    }
    let mut lines = Vec::from_iter(shown().map(|name| cut(name, usize::from(area.width) - 1)));
    if lines.len() > area.height.into() {
        lines.truncate(usize::from(area.height) - 1);
        lines.push(format!("and {} more", place.len() - lines.len()));
    }
    lines
}
