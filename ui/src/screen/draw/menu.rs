use ratatui::{
    layout::Rect,
    text::{Line, Span},
};
use tictactoe_protocol::rules::Mark;

use super::{
    art::{self, Fill},
    canvas::{Canvas, cells, middle, row, wrapped},
};
use crate::{
    online::Search,
    screen::{keys::Action, menu::Menu, theme::Theme},
    text::{cut, fitted},
};

const WIDE: usize = 57;
const NARROW: usize = 22;
const TITLE: usize = 18;
const SUMMARY: usize = 33;

/// A line, and what a click on it does.
type Row = (Line<'static>, Option<Action>);

pub(super) fn draw(
    canvas: &mut Canvas<'_>,
    area: Rect,
    menu: &Menu,
    last_match: Option<&[String; 3]>,
) {
    let theme = canvas.theme;
    let width = if usize::from(area.width) >= WIDE { WIDE } else { NARROW };
    let mut lines = Vec::new();
    if area.height >= 18 && width == WIDE {
        lines.extend(logo(theme));
        lines.push(Line::default());
    }
    lines.extend([Line::styled("Tic-tac-toe", Theme::STRONG).centered(), Line::default()]);
    if menu.refused.is_some() {
        lines.extend(wrapped(Search::INSTEAD, Theme::PLAIN, cells(width)));
    }
    let mut rows: Vec<Row> = lines.into_iter().map(|line| (line, None)).collect();
    let choice = |action, key: String, title: &str, summary: String| {
        let (cursor, style) =
            if menu.cursor == Some(action) { ('›', theme.accent()) } else { (' ', Theme::PLAIN) };
        let title = Span::styled(format!("{cursor} {key:1}  {} ", fitted(title, TITLE)), style);
        (Line::from(vec![title, Span::styled(summary, Theme::FAINT)]), Some(action))
    };
    for (number, &kind) in (1..).zip(menu.entries) {
        rows.push(choice(
            Action::Open(kind),
            format!("{number}"),
            kind.title(),
            kind.summary().into(),
        ));
    }
    if let Some([score, ..]) = last_match {
        rows.extend([(Line::default(), None), (Line::from(cut(score, width)).centered(), None)]);
    }
    // While there is room below, the entries stay put as games come and go, so no click goes astray.
    let mut block = middle(area, width, rows.len());
    if !menu.games.is_empty() {
        rows.extend([(Line::default(), None), (Line::styled("  Nearby", Theme::STRONG), None)]);
    }
    for game in &menu.games {
        let summary = cut(&game.summary(), SUMMARY);
        rows.push(choice(Action::Pick(game.id), String::new(), &game.title(), summary));
    }
    block.height = cells(rows.len()).min(area.height);
    block.y = block.y.min(area.bottom() - block.height);

    let at = rows.iter().position(|(_, action)| action.is_some() && *action == menu.cursor);
    let scrolled = at.map_or(0, |at| (at + 1).saturating_sub(block.height.into()));
    for (index, (line, action)) in rows.into_iter().skip(scrolled).enumerate() {
        canvas.put(row(block, index), line);
        canvas.hotspots.extend(action.map(|action| (row(block, index), action)));
    }
}

fn logo(theme: Theme) -> impl Iterator<Item = Line<'static>> {
    (0..3).map(move |index| {
        let part = |mark| {
            let fill = if theme.unicode { Fill::Solid } else { Fill::Character(art::letter(mark)) };
            let art = &art::mark(mark, 5, fill)[index];
            Span::styled(format!(" {art} "), theme.mark(mark))
        };
        Line::from_iter([Mark::X, Mark::O, Mark::X].map(part)).centered()
    })
}
