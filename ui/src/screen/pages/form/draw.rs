//! A form's card: a box for each field, a word of advice or the problem, and the button.

use ratatui_core::{
    layout::{Rect, Size},
    text::Span,
};
use ratatui_widgets::paragraph::Paragraph;
use unicode_width::UnicodeWidthStr;

use super::{FieldInput, Form};
use crate::{
    platform::Theme,
    screen::{
        canvas::Canvas,
        keys::Action,
        layout::{cells, take_left, take_top, wrapped},
        widgets::{
            card,
            controls::{button_width, buttons},
        },
    },
    text::sentence,
};

/// Kept free below the fields, so that they stay put when a short problem appears.
const MESSAGE_ROWS: u16 = 2;
const BOXED_ROWS: u16 = 3;
/// A label, and the answer under it.
const BARE_ROWS: u16 = 2;
/// The summary with a gap after it, and the button.
const EXTRA_ROWS: u16 = 3;

impl Form {
    pub(crate) fn draw(&self, canvas: &mut Canvas, area: Rect) {
        let room = card::room(canvas, area);
        let width = card::WIDTH.min(room.width);
        let message = match (&self.problem, self.setup.greeting()) {
            (Some(problem), _) => wrapped(problem, canvas.theme.warning(), width),
            (None, Some(greeting)) => wrapped(&greeting, Theme::PLAIN, width),
            (None, None) => wrapped(self.inputs[self.focus].field.advice(), Theme::FAINT, width),
        };
        let message_rows = cells(message.len()).max(MESSAGE_ROWS);
        let fields = cells(self.inputs.len());
        let is_roomy = message_rows + EXTRA_ROWS + fields * BOXED_ROWS <= room.height;
        let (extra_rows, field_rows) =
            if is_roomy { (EXTRA_ROWS, BOXED_ROWS) } else { (0, BARE_ROWS) };
        let size = Size::new(width, message_rows + extra_rows + fields * field_rows);
        let (title, summary) = self.setup.words();
        let mut rest = card::centred(canvas, area, size, title, "");

        if is_roomy {
            canvas.put(sentence(summary), take_top(&mut rest, 2));
        }
        for index in 0..self.inputs.len() {
            self.draw_field(canvas, take_top(&mut rest, field_rows), index);
        }
        canvas.put(message, take_top(&mut rest, message_rows));
        take_left(&mut rest, width - button_width(self.verb()));
        buttons(canvas, rest, &[(self.verb(), Action::Submit)], Some(Action::Submit));
    }

    fn draw_field(&self, canvas: &mut Canvas, area: Rect, index: usize) {
        let input = &self.inputs[index];
        let has_focus = index == self.focus;
        let accent = canvas.theme.accent();
        let label = input.field.label();
        let style = if has_focus { accent } else { Theme::PLAIN };
        let mut line = area;
        if area.height == BOXED_ROWS {
            let block = card::rounded(if has_focus { accent } else { Theme::FAINT });
            line = canvas
                .block(block.title(Span::styled(format!(" {label} "), style.not_dim())), area);
        } else {
            canvas.put(Span::styled(label, style), take_top(&mut line, 1));
        }
        canvas.put(Span::styled(if has_focus { "›" } else { "" }, accent), take_left(&mut line, 2));
        if input.field.options().is_empty() {
            draw_text(canvas, line, input, has_focus);
        } else {
            draw_options(canvas, line, index, input, has_focus);
        }
        canvas.on_click(area, Action::Focus(index));
    }
}

fn draw_text(canvas: &mut Canvas, area: Rect, input: &FieldInput, has_focus: bool) {
    let text = match input.text.value() {
        "" => Span::styled(input.field.when_empty().unwrap_or_default(), Theme::FAINT),
        text if has_focus && input.is_offer => Span::styled(text, Theme::SELECTED),
        text => Span::raw(text),
    };
    let scroll = input.text.visual_scroll(area.width.saturating_sub(1).into());
    canvas.render(Paragraph::new(text).scroll((0, cells(scroll))), area);
    if has_focus && !area.is_empty() {
        let column = cells(input.text.visual_cursor().saturating_sub(scroll));
        canvas.caret = Some((area.x + column, area.y).into());
    }
}

fn draw_options(
    canvas: &mut Canvas,
    mut area: Rect,
    field: usize,
    input: &FieldInput,
    has_focus: bool,
) {
    let style = if has_focus { canvas.theme.highlight() } else { Theme::STRONG };
    let options = input.field.options();
    let width = |option: &str| cells(option.width() + 2);
    // In a narrow window the first options make way, so that the chosen one is in sight.
    let chosen = options.iter().position(|option| *option == input.text.value()).unwrap_or(0);
    let fits_from = |&first: &usize| {
        options[first..=chosen].iter().map(|option| width(option)).sum::<u16>() <= area.width
    };
    let first = (0..chosen).find(fits_from).unwrap_or(chosen);
    for (index, option) in options.into_iter().enumerate().skip(first) {
        let text = if index == chosen {
            Span::styled(format!("[{option}]"), style)
        } else {
            Span::raw(format!(" {option}"))
        };
        let own = take_left(&mut area, width(option));
        canvas.put(text, own);
        canvas.on_click(own, Action::Choose { field, option: index });
    }
}
