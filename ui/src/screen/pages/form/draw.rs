//! A form's card: a box for each field, a word of advice or the problem, and the button.

use ratatui_core::{
    layout::Rect,
    text::{Line, Span, Text},
};
use unicode_segmentation::UnicodeSegmentation;
use unicode_width::UnicodeWidthStr;

use super::{FieldInput, Form};
use crate::{
    platform::Theme,
    screen::{
        keys::Action,
        widgets::{
            border,
            button::{buttons, buttons_width},
            canvas::{Canvas, cells, row, wrapped},
            card, wordmark,
        },
    },
    text::sentence,
};

/// The columns inside the card.
const WIDTH: u16 = 58;
/// Kept free below the fields, so that they stay put when a short problem appears.
const MESSAGE_ROWS: usize = 2;
const BOXED_ROWS: usize = 3;
/// A label, and the answer under it.
const BARE_ROWS: usize = 2;
/// The summary with a gap after it, and the button.
const EXTRA_ROWS: usize = 3;

impl Form {
    pub(crate) fn draw(&self, canvas: &mut Canvas<'_>, area: Rect) {
        let frame = card::frame(canvas);
        let width = WIDTH.min(area.width - frame.width);
        let message = match (&self.problem, self.inputs.get(self.focus)) {
            (Some(problem), _) => wrapped(problem, canvas.theme.warning(), width),
            (None, Some(input)) => wrapped(input.field.advice(), Theme::FAINT, width),
            (None, None) => vec![],
        };
        let message_rows = message.len().max(MESSAGE_ROWS);
        let fixed = usize::from(frame.height) + message_rows;
        let roomy_height = fixed + EXTRA_ROWS + self.inputs.len() * BOXED_ROWS;
        let is_roomy = roomy_height <= area.height.into();
        let height = if is_roomy { roomy_height } else { fixed + self.inputs.len() * BARE_ROWS };
        let block = wordmark::above(canvas, area, (width + frame.width).into(), height);
        let (title, summary) = self.setup.words();
        let mut rest = card::draw(canvas, block, title, "");

        if is_roomy {
            canvas.put(take_rows(&mut rest, 2), Text::raw(sentence(summary)));
        }
        for index in 0..self.inputs.len() {
            let own = take_rows(&mut rest, if is_roomy { BOXED_ROWS } else { BARE_ROWS });
            self.draw_field(canvas, own, index);
        }
        canvas.put(take_rows(&mut rest, message_rows), Text::from(message));
        let button = [(self.verb(), Action::Submit)];
        let x = rest.right().saturating_sub(cells(buttons_width(&button)));
        buttons(canvas, Rect { x, ..rest }.intersection(rest), &button);
    }

    fn draw_field(&self, canvas: &mut Canvas<'_>, area: Rect, index: usize) {
        let input = &self.inputs[index];
        let has_focus = index == self.focus;
        let accent = canvas.theme.accent();
        let label = input.field.label();
        let style = if has_focus { accent } else { Theme::PLAIN };
        let line = if usize::from(area.height) == BOXED_ROWS {
            let inside = border::draw(canvas, area, if has_focus { accent } else { Theme::FAINT });
            border::title(canvas, area, Span::styled(format!(" {label} "), style));
            inside
        } else {
            canvas.put(area, Span::styled(label, style));
            row(area, 1)
        };
        canvas.put(line, Line::styled(if has_focus { "›" } else { "" }, accent));
        let value = Rect { x: line.x + 2, ..line }.intersection(line);
        if input.field.options().is_empty() {
            draw_text(canvas, value, input, has_focus);
        } else {
            draw_options(canvas, value, index, input, has_focus);
        }
        canvas.hotspots.push((area, Action::Focus(index)));
    }
}

/// Splits up to `count` rows off the top of `area`.
fn take_rows(area: &mut Rect, count: usize) -> Rect {
    let taken = Rect { height: cells(count).min(area.height), ..*area };
    *area = Rect { y: taken.bottom(), height: area.height - taken.height, ..*area };
    taken
}

fn draw_text(canvas: &mut Canvas<'_>, area: Rect, input: &FieldInput, has_focus: bool) {
    let text = match input.text.value() {
        "" => Span::styled(input.field.when_empty().unwrap_or_default(), Theme::FAINT),
        text if has_focus && input.is_offer => Span::styled(text, Theme::SELECTED),
        text => Span::raw(text),
    };
    let scroll = input.text.visual_scroll(area.width.saturating_sub(1).into());
    let (mut columns, mut used) = (0, 0);
    let in_sight = text.content.graphemes(true).skip_while(|grapheme| {
        columns += grapheme.width();
        columns <= scroll
    });
    // Cut here, because an ellipsis would hide the character under the caret.
    let in_sight = in_sight.take_while(|grapheme| {
        used += grapheme.width();
        used <= area.width.into()
    });
    canvas.put(area, Span::styled(in_sight.collect::<String>(), text.style));
    if has_focus && !area.is_empty() {
        let column = cells(input.text.visual_cursor().saturating_sub(scroll));
        canvas.caret = Some((area.x + column, area.y).into());
    }
}

fn draw_options(
    canvas: &mut Canvas<'_>,
    area: Rect,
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
    let mut x = area.x;
    for (index, option) in options.into_iter().enumerate().skip(first) {
        let text = if option == input.text.value() {
            Span::styled(format!("[{option}]"), style)
        } else {
            Span::raw(format!(" {option} "))
        };
        let own = Rect { x, width: width(option), ..area }.intersection(area);
        canvas.put(own, text);
        canvas.hotspots.push((own, Action::Choose { field, option: index }));
        x += width(option);
    }
}
