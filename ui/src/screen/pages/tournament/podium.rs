//! The end of a tournament: the first three places on their steps, and under them everyone.

use ratatui::{layout::Rect, text::Text, widgets::Block};
use tictactoe_protocol::{text::Name, wire::Placing};
use tokio::time::Instant;

use super::roll::{Roll, large};
use crate::{
    platform::Theme,
    screen::widgets::{
        canvas::{Canvas, cells, middle},
        poster,
    },
    text::cut,
};

const MAX_STEP_WIDTH: u16 = 66;
/// With fewer rows or columns than these, names and places are in ordinary letters.
const LARGE_HEIGHT: u16 = 13;
const LARGE_WIDTH: u16 = 16;
const LEAST_HEIGHT: u16 = 8;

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
    let roll = Roll { rows, has_points: true, cursor: None, since };

    // Those with equal points share a step, and nobody stands on one for nothing.
    let places = standings.chunk_by(|one, other| one.rank == other.rank);
    let places = Vec::from_iter(places.filter(|place| place[0].rank <= 3 && place[0].points > 0));
    let mut list = area;
    if !places.is_empty() && area.height >= LEAST_HEIGHT {
        let height = (area.height * 2 / 3).max(LEAST_HEIGHT);
        draw_steps(canvas, Rect { height, ..area }, &places);
        let used = (height + 1).min(area.height);
        list = Rect { y: area.y + used, height: area.height - used, ..area };
    }
    let width = roll.width(canvas.theme, list);
    roll.draw(canvas, middle(list, width.into(), list.height.into()));
}

fn draw_steps(canvas: &mut Canvas<'_>, area: Rect, places: &[&[Placing]]) {
    let width = (area.width / 3).min(MAX_STEP_WIDTH);
    let is_large = canvas.theme.unicode && area.height >= LARGE_HEIGHT && width >= LARGE_WIDTH;
    // The winner stands in the middle, and the runner-up on the left.
    let order = Vec::from_iter([1, 0, 2].into_iter().filter_map(|index| places.get(index)));
    let all = middle(area, usize::from(width) * order.len(), area.height.into());
    let lowest = if is_large { 6 } else { 4 };
    // Half of the spare rows go to the steps, and half to the winner's name.
    let rise = (area.height.saturating_sub(lowest) / 4).max(1);
    for (x, place) in (all.x..).step_by(width.into()).zip(order) {
        let Placing { rank, points, .. } = place[0];
        let height = (lowest + rise * 3u16.saturating_sub(rank as u16)).min(area.height - 1);
        let step = Rect::new(x, area.bottom() - height, width - 1, height);
        let mut face = match poster::rows(&rank.to_string(), width, height - 2).filter(|_| is_large)
        {
            Some(rows) => Text::from_iter(rows),
            None => Text::from(rank.to_string()),
        };
        face.push_line(format!("{points} {}", if points == 1 { "point" } else { "points" }));
        let style = canvas.theme.medal(rank);
        canvas.put(step, Block::new().style(style));
        canvas.put(middle(step, step.width.into(), face.height()), face.centered().style(style));

        let above = Rect { y: area.y, height: area.height - height, ..step };
        let names = names(place, above, is_large).style(Theme::STRONG).centered();
        let height = cells(names.height());
        canvas.put(Rect { y: above.bottom() - height, height, ..above }, names);
    }
}

fn names(place: &[Placing], area: Rect, may_be_large: bool) -> Text<'static> {
    let shown = || place.iter().map(|placing| placing.name.shown());
    let each = area.height / cells(place.len());
    let posters =
        shown().map(|name| poster::rows(name, area.width, each)).collect::<Option<Vec<_>>>();
    if may_be_large && let Some(posters) = posters {
        return Text::from_iter(posters.concat());
    }
    let headlines = Text::from_iter(shown().flat_map(|name| large(name).lines));
    if may_be_large
        && headlines.width() < area.width.into()
        && headlines.height() <= area.height.into()
    {
        return headlines;
    }
    let mut lines = Vec::from_iter(shown().map(|name| cut(name, usize::from(area.width) - 1)));
    if lines.len() > area.height.into() {
        lines.truncate(usize::from(area.height) - 1);
        lines.push(format!("and {} more", place.len() - lines.len()));
    }
    Text::from_iter(lines)
}
