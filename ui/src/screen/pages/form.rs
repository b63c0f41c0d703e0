//! The page that asks a setup's questions.

use ratatui_core::{
    layout::{Rect, Size},
    text::Span,
};
use ratatui_widgets::paragraph::Paragraph;
use termina::event::{KeyCode, KeyEvent, Modifiers};
use tictactoe_protocol::text::steers;
use tui_input::{Input, InputRequest};
use unicode_width::UnicodeWidthStr;

use crate::{
    error::Error,
    flow::{Field, Prompt, Setup},
    platform::{Event, Theme},
    screen::{
        canvas::Canvas,
        keys::{Action, Binding, step_around},
        layout::{cells, take_left, take_top, wrapped},
        widgets::{button_width, buttons, card},
    },
    text::sentence,
};

/// The most bytes that a field takes, which is more than any answer needs.
const MAX_BYTES: usize = 1024;

pub(crate) struct Form {
    setup: Setup,
    /// An input for each of the setup's prompts, of which there is at least one.
    inputs: Vec<FieldInput>,
    focus: usize,
    problem: Option<String>,
}

struct FieldInput {
    field: Field,
    text: Input,
    /// Whether the text is still the suggested answer, which typing replaces. After an error it is
    /// edited.
    is_offer: bool,
}

impl Form {
    /// A form whose focus is on the first empty field, or else on the last that is often changed.
    /// After an `error`, it is on the field that is most likely at fault.
    pub(crate) fn new(setup: Setup, error: Option<Error>) -> Self {
        let input = |prompt: &Prompt| FieldInput {
            field: prompt.field,
            text: Input::new(prompt.text.clone()),
            is_offer: error.is_none(),
        };
        let inputs: Vec<_> = setup.prompts.iter().map(input).collect();
        let first = match error {
            Some(_) => inputs.iter().position(|input| input.field == Field::Address),
            None => inputs.iter().position(|input| input.text.value().is_empty()),
        };
        let last = inputs.iter().rposition(|input| input.field != Field::FirstMove);
        let focus = first.or(last).unwrap_or(0);
        Self { setup, inputs, focus, problem: error.map(super::problem).map(sentence) }
    }

    pub(crate) fn bindings(&self) -> Vec<Binding> {
        let next =
            if self.next_blank().is_none() { self.verb().to_lowercase() } else { "next".into() };
        let mut bindings = vec![Binding::key(KeyCode::Enter, Action::Select, &next, "go on")];
        if !self.inputs[self.focus].field.options().is_empty() {
            bindings.push(Binding::sideways("choose", "choose an option"));
        }
        bindings.extend((self.inputs.len() > 1).then(Binding::fields));
        bindings
    }

    /// What submitting the form does.
    fn verb(&self) -> &'static str {
        if self.setup.is_renaming() { "Save" } else { "Start" }
    }

    /// Takes a key or a paste as text, and returns whether the event was of that kind.
    pub(crate) fn edit(&mut self, event: &Event) -> bool {
        let input = &mut self.inputs[self.focus];
        if !input.field.options().is_empty() {
            return false;
        }
        let requests: Vec<_> = match event {
            Event::Paste(text) => {
                let line = text.trim().lines().next().unwrap_or_default();
                line.chars().take(MAX_BYTES).map(InputRequest::InsertChar).collect()
            }
            Event::Key(key) => editing_request(key).into_iter().collect(),
            Event::Click(..) | Event::Size(..) => vec![],
        };
        for &request in &requests {
            let inserts = matches!(request, InputRequest::InsertChar(_));
            if std::mem::take(&mut input.is_offer)
                && (inserts || request == InputRequest::DeletePrevChar)
            {
                input.text.reset();
            }
            let is_full = input.text.value().len() >= MAX_BYTES;
            if !matches!(request, InputRequest::InsertChar(c) if steers(c) || is_full) {
                input.text.handle(request);
            }
        }
        if !requests.is_empty() {
            self.problem = None;
        }
        !requests.is_empty()
    }

    /// Carries out `action`, and returns the setup once every answer is in it.
    pub(crate) fn act(&mut self, action: Action) -> Option<Setup> {
        let count = self.inputs.len();
        match action {
            Action::Focus(index) => self.focus = index,
            Action::Choose { field, option } => {
                self.focus = field;
                self.choose(|_, _| option);
            }
            Action::Step(0, rows) => self.focus = step_around(self.focus, rows, count),
            Action::Step(columns, _) => self.choose(|at, count| step_around(at, columns, count)),
            Action::Submit => {
                let is_complete = (0..self.inputs.len()).all(|index| self.accept(index));
                return is_complete.then(|| self.setup.clone());
            }
            Action::Select => {
                let Some(next) = self.next_blank() else { return self.act(Action::Submit) };
                if self.accept(self.focus) {
                    self.focus = next;
                }
            }
            _ => {}
        }
        None
    }

    /// Gives a field's text to the setup, and returns whether it is a good answer. A bad one gets
    /// the focus.
    fn accept(&mut self, index: usize) -> bool {
        self.problem =
            self.setup.answer(index, self.inputs[index].text.value()).err().map(sentence);
        if self.problem.is_some() {
            self.focus = index;
        }
        self.problem.is_none()
    }

    /// Sets the focused field to the option that `pick` finds from the current option's index and the count.
    fn choose(&mut self, pick: impl Fn(usize, usize) -> usize) {
        let input = &mut self.inputs[self.focus];
        let options = input.field.options();
        if let Some(at) = options.iter().position(|option| *option == input.text.value()) {
            input.text = Input::from(options[pick(at, options.len())]);
        }
    }

    /// Where Enter goes, if it does not submit the form: to the next field that wants an answer.
    fn next_blank(&self) -> Option<usize> {
        let is_blank =
            |input: &FieldInput| input.text.value().is_empty() && !input.field.is_extra();
        (self.focus + 1..self.inputs.len()).find(|&index| is_blank(&self.inputs[index]))
    }
}

/// The editing keys of a shell's command line. Ctrl-Y is left out: with Ctrl-U, it would double the
/// text at every few keys, past any bound.
fn editing_request(key: &KeyEvent) -> Option<InputRequest> {
    use InputRequest::*;
    use KeyCode::{Backspace, Char, Delete, End, Home, Left, Right};

    let with_ctrl = key.modifiers.contains(Modifiers::CONTROL);
    let with_alt = key.modifiers.contains(Modifiers::ALT);
    Some(match (key.code, with_ctrl, with_alt) {
        (Char(c), false, false) => InsertChar(c),
        (Char('w'), true, _) | (Backspace, _, true) => DeletePrevWord,
        (Backspace, ..) | (Char('h'), true, _) => DeletePrevChar,
        (Delete, true, _) => DeleteNextWord,
        (Delete, ..) => DeleteNextChar,
        (Char('u'), true, _) => DeleteLine,
        (Char('k'), true, _) => DeleteTillEnd,
        (Left, true, _) => GoToPrevWord,
        (Right, true, _) => GoToNextWord,
        (Left, ..) | (Char('b'), true, _) => GoToPrevChar,
        (Right, ..) | (Char('f'), true, _) => GoToNextChar,
        (Home, ..) | (Char('a'), true, _) => GoToStart,
        (End, ..) | (Char('e'), true, _) => GoToEnd,
        _ => return None,
    })
}

/// The rows that are kept free below the fields, so that those stay put when a short problem appears.
const MESSAGE_ROWS: u16 = 2;
const BOXED_ROWS: u16 = 3;
/// The rows of a field with no box: a label, and the answer under it.
const BARE_ROWS: u16 = 2;
/// The rows that only a roomy form has: the summary with a gap after it, and the button.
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
