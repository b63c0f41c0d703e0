use ratatui::{
    layout::Rect,
    text::{Line, Span},
};
use tictactoe_protocol::rules::Mark;

use super::{
    board::Size,
    canvas::{Canvas, middle, row},
};
use crate::{
    columns::fitted,
    screen::{keys::Action, theme::Theme},
    setup::Kind,
};

const WIDE: usize = 57;
const NARROW: usize = 22;

pub(super) fn draw(
    canvas: &mut Canvas<'_>,
    area: Rect,
    at: usize,
    last_match: Option<&[String; 3]>,
) {
    let theme = canvas.theme;
    let width = if usize::from(area.width) >= WIDE { WIDE } else { NARROW };
    let mut lines = Vec::new();
    if area.height >= 16 && width == WIDE {
        lines.extend(logo(theme));
        lines.push(Line::default());
    }
    lines.extend([Line::styled("Tic-tac-toe", Theme::STRONG).centered(), Line::default()]);
    let first_entry = lines.len();
    for (index, kind) in Kind::ALL.into_iter().enumerate() {
        let (cursor, style) =
            if index == at { ('›', theme.accent()) } else { (' ', Theme::PLAIN) };
        let title = format!("{cursor} {}  {:<19}", index + 1, kind.title());
        lines.push(Line::from(vec![
            Span::styled(title, style),
            Span::styled(kind.summary(), Theme::FAINT),
        ]));
    }
    if let Some([score, ..]) = last_match {
        lines.extend([
            Line::default(),
            Line::from(fitted(score, width).trim_end().to_owned()).centered(),
        ]);
    }
    let block = middle(area, width, lines.len());
    for (index, line) in lines.into_iter().enumerate() {
        canvas.put(row(block, index), line);
    }
    let entry = |(index, kind)| (row(block, first_entry + index), Action::Open(kind));
    canvas.hotspots.extend(Kind::ALL.into_iter().enumerate().map(entry));
}

fn logo(theme: Theme) -> impl Iterator<Item = Line<'static>> {
    (0..3).map(move |index| {
        let part = |mark| {
            let art = Size::Large.art(mark, theme.unicode)[index];
            Span::styled(format!(" {art} "), theme.mark(mark))
        };
        Line::from_iter([Mark::X, Mark::O, Mark::X].map(part)).centered()
    })
}
