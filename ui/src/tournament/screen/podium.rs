//! The end of a tournament: the winner, the first three places on their steps, and under them everyone.

use ratatui_core::{
    layout::{Rect, Size},
    text::{Line, Text},
};
use ratatui_widgets::block::Block;
use tictactoe_protocol::{
    text::Name,
    tournament::{Placing, in_points},
};
use tokio::time::Instant;

use super::standings::Standings;
use crate::{
    platform::Theme,
    screen::{
        canvas::Canvas,
        layout::{cells, middle, take_bottom, take_top},
        widgets::Large,
    },
};

const MAX_STEP_WIDTH: u16 = 40;
/// The rows of the three steps, and of a name on the highest.
const LEAST_HEIGHT: u16 = 6;
/// The rows that the list needs under the steps: a gap, a name and its page number.
const LEAST_LIST_HEIGHT: u16 = 3;

/// Draws the podium, and the list in which `you` is marked.
pub(super) fn draw(
    canvas: &mut Canvas,
    mut area: Rect,
    standings: &[Placing],
    you: Option<&Name>,
    since: Instant,
) {
    // Those with equal points share a step, and nobody stands on one for nothing.
    let places = standings.chunk_by(|one, other| one.rank == other.rank);
    let places = Vec::from_iter(places.filter(|place| place[0].rank <= 3 && place[0].points > 0));
    if !places.is_empty() && area.height >= LEAST_HEIGHT + LEAST_LIST_HEIGHT {
        let height = (area.height * 2 / 3).max(LEAST_HEIGHT);
        let mut stage = take_top(&mut area, height);
        draw_winners(canvas, &mut stage, places[0]);
        draw_steps(canvas, stage, (height / 7).max(1), &places);
        take_top(&mut area, 1);
    }
    let accent = canvas.theme.accent();
    let style = |placing: &Placing| if Some(&placing.name) == you { accent } else { Theme::PLAIN };
    let rows = standings.iter().map(|placing| (placing, style(placing))).collect();
    Standings { rows, has_points: true, cursor: None, since }.draw(canvas, area);
}

/// Takes the top of `area` for the winners' names, if they can be had in large letters.
fn draw_winners(canvas: &mut Canvas, area: &mut Rect, winners: &[Placing]) {
    let names = Vec::from_iter(winners.iter().map(|winner| winner.name.shown())).join(" & ");
    let room = Size::new(area.width, area.height / 3);
    if let Some(names) = Large::fit(canvas.theme, &names, room) {
        names.draw(canvas, canvas.theme.accent(), take_top(area, room.height));
    }
}

/// Draws a step for each of the `places`, `rise` rows higher than the one below it.
fn draw_steps(canvas: &mut Canvas, area: Rect, rise: u16, places: &[&[Placing]]) {
    let width = (area.width / 3).min(MAX_STEP_WIDTH);
    let all = middle(area, width * cells(places.len()), area.height);
    // The winner stands in the middle, and the runner-up on the left.
    let columns = if places.len() == 1 { [0, 1, 2] } else { [1, 0, 2] };
    for (column, place) in columns.into_iter().zip(places) {
        let Placing { rank, points, .. } = place[0];
        let mut above = Rect { x: all.x + column * width, width: width - 1, ..all };
        let height = 1 + rise * 4u16.saturating_sub(rank as u16);
        let step = take_bottom(&mut above, height);
        let mut points_line = in_points(points);
        if cells(points_line.len()) > step.width {
            points_line = format!("{points} pt");
        }
        let face = Text::from_iter([rank.to_string(), points_line]).centered();
        canvas.render(Block::new().style(canvas.theme.medal(rank)), step);
        canvas.render(face, middle(step, step.width, 2));

        let mut names = Vec::from_iter(place.iter().map(|placing| Line::raw(placing.name.shown())));
        if names.len() > above.height.into() {
            names.truncate(above.height.saturating_sub(1).into());
            names.push(format!("and {} more", place.len() - names.len()).into());
        }
        let own = take_bottom(&mut above, cells(names.len()));
        canvas.put(Text::from(names).style(Theme::STRONG).centered(), own);
    }
}
