use ratatui::{
    layout::Rect,
    text::{Line, Span, Text},
    widgets::Paragraph,
};
use unicode_width::UnicodeWidthStr;

use super::canvas::{Canvas, cells, middle, row, wrapped};
use crate::screen::{
    form::{Entry, Form},
    keys::Action,
    theme::Theme,
};

const WIDTH: u16 = 52;
/// Kept free for a problem, so that the fields stay put when one appears.
const PROBLEM_ROWS: usize = 3;

pub(super) fn draw(canvas: &mut Canvas<'_>, area: Rect, form: &Form) {
    let width = WIDTH.min(area.width);
    let problem = form.problem.iter().flat_map(|text| wrapped(text, canvas.theme.warning(), width));
    let problem = Text::from_iter(problem);
    let height =
        |gap: usize| 1 + gap + form.entries.len() * (2 + gap) + problem.height().max(PROBLEM_ROWS);
    let gap = usize::from(height(1) <= area.height.into());
    let block = middle(area, width.into(), height(gap));
    canvas.put(row(block, 0), Line::styled(form.setup.plan.kind().title(), Theme::STRONG));
    let mut top = 1 + gap;
    for (index, entry) in form.entries.iter().enumerate() {
        let focused = index == form.focus;
        let style = if focused { canvas.theme.accent() } else { Theme::PLAIN };
        canvas.put(row(block, top), Line::styled(entry.field.label(), style));
        let line = row(block, top + 1);
        canvas.put(line, Line::styled(if focused { "›" } else { "" }, style));
        let value = Rect { x: line.x + 2, width: line.width.saturating_sub(2), ..line };
        if entry.field.options().is_empty() {
            draw_text(canvas, value, entry, focused);
        } else {
            draw_options(canvas, value, index, entry);
        }
        canvas.hotspots.push((row(block, top).union(line), Action::Focus(index)));
        top += 2 + gap;
    }
    let rest = Rect { y: block.y + cells(top), ..block }.intersection(block);
    canvas.put(rest, problem);
}

fn draw_text(canvas: &mut Canvas<'_>, area: Rect, entry: &Entry, focused: bool) {
    let text = match entry.input.value() {
        "" => Span::styled(entry.field.when_empty().unwrap_or_default(), Theme::FAINT),
        text if focused && entry.offered => Span::styled(text, Theme::SELECTED),
        text => Span::raw(text),
    };
    let scroll = entry.input.visual_scroll(area.width.saturating_sub(1).into());
    canvas.put(area, Paragraph::new(text).scroll((0, cells(scroll))));
    if focused && !area.is_empty() {
        let column = cells(entry.input.visual_cursor().saturating_sub(scroll));
        canvas.caret = Some((area.x + column, area.y).into());
    }
}

fn draw_options(canvas: &mut Canvas<'_>, area: Rect, field: usize, entry: &Entry) {
    let mut x = area.x;
    for (index, option) in entry.field.options().into_iter().enumerate() {
        let text = match option == entry.input.value() {
            true => Span::styled(format!("[{option}]"), Theme::STRONG),
            false => Span::raw(format!(" {option} ")),
        };
        let own = Rect { x, width: cells(option.width() + 2), ..area }.intersection(area);
        canvas.put(own, text);
        canvas.hotspots.push((own, Action::Choose { field, option: index }));
        x += cells(option.width() + 2);
    }
}
