//! The page that asks a setup's questions.

use termina::event::{KeyCode, KeyEvent, Modifiers};
use tui_input::{Input, InputRequest};

use super::keys::{Action, Binding};
use crate::{
    flow::{Field, Setup},
    platform::Event,
};

/// More than any answer needs. It bounds what a paste can add.
const MAX_BYTES: usize = 1024;

#[derive(Clone, Debug)]
pub(super) struct Form {
    pub(super) setup: Setup,
    pub(super) entries: Vec<Entry>,
    pub(super) focus: usize,
    pub(super) problem: Option<String>,
}

#[derive(Clone, Debug)]
pub(super) struct Entry {
    pub(super) field: Field,
    pub(super) input: Input,
    /// The text is still the suggested answer, so typing replaces it.
    pub(super) offered: bool,
}

impl Form {
    pub(super) fn new(setup: Setup) -> Self {
        let entry = |(field, offer): &(Field, String)| Entry {
            field: *field,
            input: Input::new(offer.clone()),
            offered: true,
        };
        Self { entries: setup.fields.iter().map(entry).collect(), setup, focus: 0, problem: None }
    }

    pub(super) fn bindings(&self) -> Vec<Binding> {
        let next = if self.on_last_entry() { "start" } else { "next" };
        let mut bindings = vec![Binding::key(KeyCode::Enter, Action::Select, next, "go on")];
        bindings.extend((!self.options().is_empty()).then(Binding::options));
        bindings.extend((self.entries.len() > 1).then(Binding::fields));
        bindings
    }

    /// Takes a key or a paste as text. Returns whether it was.
    pub(super) fn edit(&mut self, event: &Event) -> bool {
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
    pub(super) fn act(&mut self, action: Action) -> bool {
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
    pub(super) fn failed(mut self, problem: String) -> Self {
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
pub(super) fn wrap(index: usize, by: i8, count: usize) -> usize {
    (index + count).wrapping_add_signed(by.into()) % count
}
