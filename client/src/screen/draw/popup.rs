use ratatui::{
    layout::{Margin, Rect},
    text::{Line, Span},
    widgets::{Block, BorderType, Clear, Padding, Paragraph},
};

use super::canvas::{Canvas, middle, squeeze, wrapped};
use crate::screen::{
    app::{App, Popup},
    keys::Binding,
    theme::Theme,
};

const WIDTH: u16 = 56;
/// The border and the padding, on both sides.
const FRAME: u16 = 4;

const RULES: &str = "Take turns to mark a free square. Three in a row, a column or a diagonal win \
    the round. X opens. ( ) marks the last move, and * * a winning line.";

pub(super) fn draw(canvas: &mut Canvas<'_>, area: Rect, popup: &Popup, app: &App) {
    let width = WIDTH.min(area.width - FRAME);
    let (title, mut lines) = match popup {
        Popup::Help => (" Help ", help(&app.page_bindings(), width)),
        Popup::ConfirmForfeit(_) => (
            " Leave? ",
            wrapped("If you leave now, you lose this round. Leave? (y/n)", Theme::PLAIN, width),
        ),
        Popup::Warning(text) => (" Note ", wrapped(text, Theme::PLAIN, width)),
    };
    lines.insert(0, Line::default());
    lines.push(Line::default());
    squeeze(&mut lines, area.height - 2);
    let outer = middle(area, (width + FRAME).into(), lines.len() + 2);
    let block = Block::bordered()
        .border_type(BorderType::Rounded)
        .padding(Padding::horizontal(1))
        .title(Span::styled(title, canvas.theme.accent()));
    canvas.recede();
    // The margin keeps a double-width character of the page from covering the border.
    canvas.put(outer.outer(Margin::new(1, 0)), Clear);
    canvas.put(outer, Paragraph::new(lines).block(block));
}

fn help(bindings: &[Binding], width: u16) -> Vec<Line<'static>> {
    let column = bindings.iter().map(|binding| binding.label.len()).max().unwrap_or(0);
    let fits = |binding: &Binding| column + 2 + binding.full.len() <= width.into();
    let roomy = bindings.iter().all(fits);
    let line = |binding: &Binding| {
        let key = Span::styled(format!("{:column$}  ", binding.label), Theme::STRONG);
        Line::from(vec![key, if roomy { binding.full } else { binding.brief }.into()])
    };
    let keys = bindings.iter().map(line);
    keys.chain([Line::default()]).chain(wrapped(RULES, Theme::PLAIN, width)).collect()
}
