//! The lobby: the list, and beside or below it the top of the leaderboard.

use ratatui::{
    layout::Rect,
    text::{Line, Span, Text},
};
use tictactoe_protocol::{rules::Seat, wire::Standing};
use unicode_width::UnicodeWidthStr;

use super::{
    bar,
    canvas::{Canvas, cells, minutes, row, wrapped},
};
use crate::{
    online::{Listing, Row},
    play::distinct,
    screen::{keys::Action, lobby::Lobby, theme::Theme},
    text::{cut, fitted},
};

const MAX_WIDTH: u16 = 100;
const TOP_WIDTH: u16 = 32;
const LIST_MIN_WIDTH: u16 = 38;
const GAP: u16 = 3;

pub(super) fn draw(canvas: &mut Canvas<'_>, area: Rect, lobby: &Lobby) {
    let server = lobby.launcher.plan.server().unwrap_or_default();
    let Some(listing) = &lobby.listing else {
        let body = bar::header(canvas, area, "Lobby", &server.to_string());
        canvas.centred(body, wrapped("Connecting…", canvas.theme.accent(), body.width));
        return;
    };
    let body =
        bar::header(canvas, area, "Lobby", &format!("{} here · {server}", listing.status.players));
    let width = MAX_WIDTH.min(body.width);
    let mut body = Rect {
        x: body.x + (body.width - width) / 2,
        y: body.y + 1,
        width,
        height: body.height - 1,
    };

    let note = if lobby.is_reconnecting { Some("Reconnecting.") } else { lobby.note.as_deref() };
    let note =
        Text::from_iter(note.iter().flat_map(|note| wrapped(note, canvas.theme.warning(), width)));
    let note_height = cells(note.height()).min(body.height / 2);
    body.height -= note_height;
    canvas.put(Rect { y: body.bottom(), height: note_height, ..body }, note);

    let is_wide = width >= LIST_MIN_WIDTH + GAP + TOP_WIDTH;
    let list = if is_wide { Rect { width: width - GAP - TOP_WIDTH, ..body } } else { body };
    let used = cells(draw_list(canvas, list, listing, lobby.selected)) + 1;
    let top = if is_wide {
        Rect { x: list.right() + GAP, width: TOP_WIDTH, ..body }
    } else {
        Rect { y: body.y + used, width: TOP_WIDTH, ..body }.intersection(body)
    };
    if top.height > 1 {
        canvas.put(top, leaderboard(&listing.top, top.width.into()));
    }
}

/// Scrolls to keep the selected row in sight. Returns how many lines the whole list has.
fn draw_list(canvas: &mut Canvas<'_>, area: Rect, listing: &Listing, selected: usize) -> usize {
    let mut lines: Vec<(Line<'_>, Option<usize>)> = Vec::new();
    if let Some([state, advice]) = listing.vacancy() {
        lines.push((Line::styled(state, Theme::STRONG), None));
        lines.push((Line::styled(advice, Theme::FAINT), None));
    }
    for (index, entry) in listing.rows.iter().enumerate() {
        if index == 0 || listing.rows[index - 1].heading() != entry.heading() {
            if !lines.is_empty() {
                lines.push((Line::default(), None));
            }
            lines.push((Line::styled(entry.heading(), Theme::STRONG), None));
        }
        lines.push((
            list_row(canvas, entry, listing, index == selected, area.width.into()),
            Some(index),
        ));
    }
    let (count, height) = (lines.len(), usize::from(area.height));
    let at = lines.iter().position(|(_, index)| *index == Some(selected)).unwrap_or(0);
    let first = at.saturating_sub(height / 2).min(count.saturating_sub(height));
    for (y, (line, index)) in lines.into_iter().skip(first).take(height).enumerate() {
        canvas.put(row(area, y), line);
        canvas
            .hotspots
            .extend(index.map(|index| (row(area, y), Action::Row(listing.rows[index].key()))));
    }
    if count > first + height && height > 2 {
        let last = row(area, height - 1);
        canvas.hotspots.retain(|(spot, _)| *spot != last);
        canvas.put(last, Line::styled("  … more below", Theme::FAINT));
    }
    count
}

fn list_row(
    canvas: &Canvas<'_>,
    entry: &Row,
    listing: &Listing,
    is_selected: bool,
    width: usize,
) -> Line<'static> {
    const DETAIL: usize = 10;
    const SCORE: usize = 9;

    let widest =
        |names: fn(&Row) -> Option<usize>| listing.rows.iter().filter_map(names).max().unwrap_or(0);
    let mut detail = entry.detail();
    let main = match entry {
        Row::Own(seat) => cut(&format!("Return to {}", seat.opponent.shown()), width - 2),
        Row::Open(seat, _) => {
            let column = widest(|row| {
                if let Row::Open(seat, _) = row { Some(seat.name.shown().width()) } else { None }
            });
            let waited = entry.waited(canvas.now).unwrap_or_default().as_secs();
            detail = format!("{detail:DETAIL$}{}", minutes(waited.try_into().unwrap_or(u32::MAX)));
            fitted(seat.name.shown(), column.min(width.saturating_sub(DETAIL + 9).max(10)))
        }
        Row::Live(live) => {
            let column = widest(|row| {
                if let Row::Live(live) = row {
                    distinct(&live.names).0.iter().map(|name| name.width()).max()
                } else {
                    None
                }
            });
            let [one, two] = distinct(&live.names).0.map(|name| {
                fitted(&name, column.min((width.saturating_sub(SCORE + DETAIL + 4) / 2).max(5)))
            });
            format!(
                "{one} {:>2} – {:<2} {two}",
                live.score.wins[Seat::One],
                live.score.wins[Seat::Two]
            )
        }
    };
    let (cursor, style) =
        if is_selected { ('›', canvas.theme.accent()) } else { (' ', Theme::PLAIN) };
    Line::from(vec![
        Span::styled(format!("{cursor} {main}  "), style),
        Span::styled(detail, Theme::FAINT),
    ])
}

fn leaderboard(top: &[Standing], width: usize) -> Text<'static> {
    const FIGURES: &str = "  won drawn  lost";

    let name_width = width.saturating_sub(FIGURES.len() + 2).max(5);
    let mut lines = vec![Line::from(Span::styled(
        fitted("Leaderboard", (name_width + 2).max(11)),
        Theme::STRONG,
    ))];
    if top.is_empty() {
        lines.push(Line::styled("No rounds yet.", Theme::FAINT));
    } else {
        lines[0].push_span(Span::styled(FIGURES, Theme::FAINT));
    }
    for Standing { rank, name, wins, draws, losses, .. } in top {
        lines.push(
            format!("{rank} {} {wins:>4} {draws:>5} {losses:>5}", fitted(name.shown(), name_width))
                .into(),
        );
    }
    lines.into()
}
