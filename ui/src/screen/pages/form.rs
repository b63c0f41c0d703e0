//! The page that asks a setup's questions.

use ratatui::{
    layout::Rect,
    text::{Line, Span, Text},
    widgets::Paragraph,
};
use termina::event::{KeyCode, KeyEvent, Modifiers};
use tui_input::{Input, InputRequest};
use unicode_width::UnicodeWidthStr;

use crate::{
    flow::{Field, Setup},
    platform::Event,
    screen::{
        keys::{Action, Binding},
        theme::Theme,
        widgets::canvas::{Canvas, cells, middle, row, wrapped},
    },
};

/// More than any answer needs. It bounds what a paste can add.
const MAX_BYTES: usize = 1024;

#[derive(Clone, Debug)]
pub(crate) struct Form {
    pub(crate) setup: Setup,
    pub(crate) entries: Vec<Entry>,
    pub(crate) focus: usize,
    pub(crate) problem: Option<String>,
}

#[derive(Clone, Debug)]
pub(crate) struct Entry {
    pub(crate) field: Field,
    pub(crate) input: Input,
    /// The text is still the suggested answer, so typing replaces it.
    pub(crate) offered: bool,
}

impl Form {
    pub(crate) fn new(setup: Setup) -> Self {
        let entry = |(field, offer): &(Field, String)| Entry {
            field: *field,
            input: Input::new(offer.clone()),
            offered: true,
        };
        Self { entries: setup.fields.iter().map(entry).collect(), setup, focus: 0, problem: None }
    }

    pub(crate) fn bindings(&self) -> Vec<Binding> {
        let next = if self.on_last_entry() { "start" } else { "next" };
        let mut bindings = vec![Binding::key(KeyCode::Enter, Action::Select, next, "go on")];
        bindings.extend((!self.options().is_empty()).then(Binding::options));
        bindings.extend((self.entries.len() > 1).then(Binding::fields));
        bindings
    }

    /// Takes a key or a paste as text. Returns whether it was.
    pub(crate) fn edit(&mut self, event: &Event) -> bool {
        let entry = match self.entries.get_mut(self.focus) {
            Some(entry) if entry.field.options().is_empty() => entry,
            _ => return false,
        };
        let requests: Vec<_> = match event {
            Event::Paste(text) => {
                let line = text.trim().lines().next().unwrap_or_default();
                line.chars().take(MAX_BYTES).map(InputRequest::InsertChar).collect()
            }
            Event::Key(key) => editing_request(key).into_iter().collect(),
            Event::Click(..) => vec![],
        };
        for &request in &requests {
            let inserts = matches!(request, InputRequest::InsertChar(_));
            if std::mem::take(&mut entry.offered)
                && (inserts || request == InputRequest::DeletePrevChar)
            {
                entry.input.reset();
            }
            match request {
                InputRequest::InsertChar(c) if tictactoe_protocol::text::steers(c) => {}
                _ if inserts && entry.input.value().len() >= MAX_BYTES => {}
                _ => drop(entry.input.handle(request)),
            }
        }
        if !requests.is_empty() {
            self.problem = None;
        }
        !requests.is_empty()
    }

    /// Returns whether the form is complete, with every answer in the plan.
    pub(crate) fn act(&mut self, action: Action) -> bool {
        let count = self.entries.len().max(1);
        match action {
            Action::Focus(index) => self.focus = index,
            Action::Choose { field, option } => {
                self.focus = field;
                self.choose(|_, _| option);
            }
            Action::Step(0, rows) => self.focus = wrap(self.focus, rows, count),
            Action::Step(columns, _) => self.choose(|at, count| wrap(at, columns, count)),
            Action::Select if self.on_last_entry() => return (0..count).all(|i| self.accept(i)),
            Action::Select => {
                let is_accepted = self.accept(self.focus);
                if is_accepted {
                    self.focus += 1;
                }
            }
            _ => {}
        }
        false
    }

    /// Comes back from a game that failed, at the field most likely to be at fault.
    pub(crate) fn failed(mut self, problem: String) -> Self {
        let address = self.entries.iter().position(|entry| entry.field == Field::Address);
        self.focus = address.unwrap_or(self.focus);
        self.problem = Some(problem);
        self
    }

    fn accept(&mut self, index: usize) -> bool {
        let Some(entry) = self.entries.get(index) else { return true };
        self.problem = entry.field.apply(entry.input.value(), &mut self.setup.plan).err();
        if self.problem.is_some() {
            self.focus = index;
        }
        self.problem.is_none()
    }

    /// Sets the focused field to the option that `pick` finds from the current one and their count.
    fn choose(&mut self, pick: impl Fn(usize, usize) -> usize) {
        let options = self.options();
        if let Some(entry) = self.entries.get_mut(self.focus)
            && let Some(at) = options.iter().position(|option| *option == entry.input.value())
        {
            entry.input = Input::from(options[pick(at, options.len())]);
        }
    }

    fn options(&self) -> Vec<&'static str> {
        self.entries.get(self.focus).map(|entry| entry.field.options()).unwrap_or_default()
    }

    /// Who opens is seldom changed, so Enter passes over it.
    fn on_last_entry(&self) -> bool {
        self.entries.iter().skip(self.focus + 1).all(|entry| entry.field == Field::FirstMove)
    }
}

/// The editing keys of a shell's command line.
fn editing_request(key: &KeyEvent) -> Option<InputRequest> {
    use InputRequest::*;
    use KeyCode::{Backspace, Char, Delete, End, Home, Left, Right};

    let (ctrl, alt) = (Modifiers::CONTROL, Modifiers::ALT);
    Some(match (key.code, key.modifiers.contains(ctrl), key.modifiers.contains(alt)) {
        (Char(c), false, false) => InsertChar(c),
        (Char('w'), true, _) | (Backspace, _, true) => DeletePrevWord,
        (Backspace, ..) | (Char('h'), true, _) => DeletePrevChar,
        (Delete, true, _) => DeleteNextWord,
        (Delete, ..) => DeleteNextChar,
        (Char('u'), true, _) => DeleteLine,
        (Char('k'), true, _) => DeleteTillEnd,
        (Char('y'), true, _) => Yank,
        (Left, true, _) => GoToPrevWord,
        (Right, true, _) => GoToNextWord,
        (Left, ..) | (Char('b'), true, _) => GoToPrevChar,
        (Right, ..) | (Char('f'), true, _) => GoToNextChar,
        (Home, ..) | (Char('a'), true, _) => GoToStart,
        (End, ..) | (Char('e'), true, _) => GoToEnd,
        _ => return None,
    })
}

/// Moves an index by one step among `count` things, and wraps around at the ends.
pub(crate) fn wrap(index: usize, by: i8, count: usize) -> usize {
    (index + count).wrapping_add_signed(by.into()) % count
}

const WIDTH: u16 = 52;
/// Kept free for a problem, so that the fields stay put when one appears.
const PROBLEM_ROWS: usize = 3;

pub(crate) fn draw(canvas: &mut Canvas<'_>, area: Rect, form: &Form) {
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
