//! The page that asks a setup's questions.

use ratatui::crossterm::event::{Event, KeyCode};
use tui_input::{Input, InputRequest, backend::crossterm::to_input_request};

use super::keys::{Action, Binding};
use crate::setup::{Field, Setup};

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
    /// The text is an offer, which typing replaces.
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
        let is_text = self.options().is_empty();
        let Some(entry) = self.entries.get_mut(self.focus).filter(|_| is_text) else {
            return false;
        };
        let requests: Vec<_> = match event {
            Event::Paste(text) => {
                let line = text.trim().lines().next().unwrap_or_default();
                line.chars().take(MAX_BYTES).map(InputRequest::InsertChar).collect()
            }
            event => to_input_request(event).into_iter().collect(),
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
        self.problem.take_if(|_| !requests.is_empty());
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
            Action::Select => self.focus += usize::from(self.accept(self.focus)),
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

    const fn on_last_entry(&self) -> bool {
        self.focus + 1 >= self.entries.len()
    }
}

/// A step through `count` things in a ring.
pub(super) fn wrap(index: usize, by: i8, count: usize) -> usize {
    (index + count).wrapping_add_signed(by.into()) % count
}
