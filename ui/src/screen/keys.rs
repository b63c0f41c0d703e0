//! The one source of key handling, the hint bar and the help.

use ratatui_core::layout::Rect;
use termina::event::{
    KeyCode::{self, BackTab, Char, Down, Enter, Escape, Left, PageDown, PageUp, Right, Tab, Up},
    KeyEvent, Modifiers,
};
use tictactoe_protocol::{rules::Square, tournament::Order, wire::Phrase};

use crate::{
    flow::{LobbyKey, MenuEntry},
    online::{Invitation, RowKey},
    platform::half_width,
    solver::Level,
};

/// What the last frame lets the player act on.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) struct Targets {
    /// What a click does where.
    pub(crate) hotspots: Vec<(Rect, Action)>,
    /// Whether the window is too small to show the page.
    pub(crate) is_page_hidden: bool,
    /// By how many lines the popup can be scrolled.
    pub(crate) most_scroll: u16,
}

impl Targets {
    pub(crate) fn action_at(&self, column: u16, row: u16) -> Option<Action> {
        let hotspot = self.hotspots.iter().find(|(area, _)| area.contains((column, row).into()));
        hotspot.map(|&(_, action)| action)
    }
}

/// What input means. Things that must not be mistaken for each other are different actions.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Action {
    Mark(Square),
    /// Moves the cursor or the focus by columns and rows.
    Step(i8, i8),
    Focus(usize),
    Choose {
        field: usize,
        option: usize,
    },
    Entry(MenuEntry),
    Lobby(LobbyKey),
    Select,
    /// Submits a form, wherever its focus is.
    Submit,
    Hint,
    Undo,
    Row(RowKey),
    Pick(u64),
    /// Plays the computer while waiting, or stops doing so.
    Practise(bool),
    /// Puts the invitation's line on the clipboard.
    Copy,
    Phrases,
    Say(Phrase),
    Mute,
    /// The answers to `Play again?`.
    Yes,
    No,
    /// The answers to any other question.
    Confirm,
    Dismiss,
    Another,
    /// Starts a match against this level of the computer.
    Harder(Level),
    /// An organiser's order to their tournament.
    Order(Order),
    /// Opens the list of entrants who can be restored.
    Restore,
    /// Ends an entrant's pause.
    Ready,
    Help,
    ToMenu,
    ToLobby,
    Quit,
    /// Quits without asking.
    Interrupt,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Binding {
    pub(crate) keys: Vec<(KeyCode, Action)>,
    /// The keys and a phrase, for the help.
    pub(crate) help: (String, &'static str),
    /// The keys and a word, for the hint bar, unless another binding's hint covers these keys.
    pub(crate) hint: Option<(String, String)>,
}

impl Binding {
    fn new(keys: Vec<(KeyCode, Action)>, label: &str, brief: &str, full: &'static str) -> Self {
        Self { keys, help: (label.into(), full), hint: Some((label.into(), brief.into())) }
    }

    pub(crate) fn key(code: KeyCode, action: Action, brief: &str, full: &'static str) -> Self {
        let label = match code {
            Char(letter) => letter.to_string(),
            Escape => "Esc".into(),
            named => format!("{named:?}"),
        };
        Self::new(vec![(code, action)], &label, brief, full)
    }

    /// Leaves the binding out of the hint bar, but not out of the help.
    pub(crate) fn unhinted(self) -> Self {
        Self { hint: None, ..self }
    }

    /// Lets more keys do the same.
    pub(crate) fn or(mut self, codes: &[KeyCode]) -> Self {
        let action = self.keys[0].1;
        self.keys.extend(codes.iter().map(|&code| (code, action)));
        self
    }

    /// The digits from 1 up, one for each action.
    pub(crate) fn digits(actions: &[Action], brief: &'static str, full: &'static str) -> Self {
        let keys = ('1'..='9').map(Char).zip(actions.iter().copied()).collect();
        Self::new(keys, &format!("1-{}/click", actions.len()), brief, full)
    }

    /// Moving a cursor, and the `action` that picks what the cursor is on.
    pub(crate) fn cursor(action: Action, pick: &'static str) -> [Self; 2] {
        let ways = [(Left, 'h', -1, 0), (Down, 'j', 0, 1), (Up, 'k', 0, -1), (Right, 'l', 1, 0)];
        let both =
            |(arrow, letter, x, y)| [arrow, Char(letter)].map(|key| (key, Action::Step(x, y)));
        let keys = ways.into_iter().flat_map(both).collect();
        let arrows = Self::new(keys, "arrows, h j k l", "", "move the cursor");
        let keys = vec![(Enter, action), (Char(' '), action)];
        let enter = Self::new(keys, "Enter, Space", "", pick);
        [Self { hint: Some(("arrows+Enter".into(), "pick".into())), ..arrows }, enter.unhinted()]
    }

    /// Moving between text fields, where letters are text.
    pub(crate) fn fields() -> Self {
        let keys = [(Tab, 1), (Down, 1), (BackTab, -1), (Up, -1)];
        let keys = keys.map(|(key, rows)| (key, Action::Step(0, rows))).into();
        Self::new(keys, "Tab", "next field", "go to the next field")
    }

    pub(crate) fn scroll() -> Self {
        let keys =
            [(Up, -1), (Char('k'), -1), (Down, 1), (Char('j'), 1), (PageUp, -10), (PageDown, 10)];
        let keys = keys.map(|(key, rows)| (key, Action::Step(0, rows))).into();
        Self::new(keys, "arrows", "scroll", "move up and down (or j, k, Page Up, Page Down)")
    }

    pub(crate) fn sideways(brief: &str, full: &'static str) -> Self {
        let keys = [(Left, -1), (Char('h'), -1), (Right, 1), (Char('l'), 1)];
        Self::new(keys.map(|(key, by)| (key, Action::Step(by, 0))).into(), "arrows", brief, full)
    }

    /// The key that copies the invitation's line, if it has one.
    pub(crate) fn copy(invitation: &Invitation) -> Option<Self> {
        let copy = Self::key(Char('l'), Action::Copy, "copy the line", "copy the line to type");
        invitation.best_line().and(Some(copy))
    }

    /// What a click on the hint does, if all the keys do the same.
    pub(crate) fn click(&self) -> Option<Action> {
        let first = self.keys.first()?.1;
        self.keys.iter().all(|&(_, action)| action == first).then_some(first)
    }
}

/// The key as it is bound, whatever its case or width. None is bound with Ctrl or Alt.
pub(crate) fn code_of(key: KeyEvent) -> Option<KeyCode> {
    match key.code {
        _ if key.modifiers.intersects(Modifiers::CONTROL | Modifiers::ALT) => None,
        Char(letter) => Some(Char(half_width(letter).to_ascii_lowercase())),
        code => Some(code),
    }
}

pub(crate) fn action(bindings: &[Binding], key: KeyEvent) -> Option<Action> {
    let code = code_of(key)?;
    let mut keys = bindings.iter().flat_map(|binding| &binding.keys);
    keys.find(|(bound, _)| *bound == code).map(|&(_, action)| action)
}

/// Where an [`Action::Step`] leads among `count` things, going round at the ends.
pub(crate) fn step_around(index: usize, by: i8, count: usize) -> usize {
    (index + count).wrapping_add_signed(by.into()) % count
}
