//! The organiser's page: its state and its keys.

mod boards;
mod draw;

use std::time::Duration;

use termina::event::KeyCode::{Char, Enter, Escape};
use tictactoe_protocol::wire::Stage;
use tokio::time::Instant;

use crate::{
    error::Error,
    flow::{Organiser, OrganiserNews},
    online::{HostNews, Invitation},
    platform::Order,
    screen::keys::{Action, Binding},
    text::sentence,
};

const NOTE_TIME: Duration = Duration::from_secs(5);

pub(crate) struct Projector {
    pub(crate) organiser: Organiser,
    pub(crate) invitation: Invitation,
    /// The entrant at the cursor, while the organiser chooses whom to remove.
    selected: Option<u32>,
    /// The latest news, and when it goes.
    note: Option<(String, Instant)>,
    /// When the stage began, from which the pages of a long list are counted.
    since: Instant,
}

impl Projector {
    pub(crate) fn new(organiser: Organiser) -> Self {
        Self {
            invitation: organiser.invitation(),
            organiser,
            selected: None,
            note: None,
            since: Instant::now(),
        }
    }

    /// Cancelling the wait loses nothing.
    pub(crate) async fn next(&mut self) -> Result<(), Error> {
        let stage = self.organiser.overview.stage;
        let count = self.organiser.overview.entrants.len();
        match self.organiser.next().await? {
            OrganiserNews::Changed(mut lines) => {
                // The note may name whoever has gone.
                if self.organiser.overview.entrants.len() < count {
                    self.note = None;
                }
                if let Some(line) = lines.pop() {
                    self.say(line);
                }
            }
            OrganiserNews::Host(HostNews::Invitation(invitation)) => self.invitation = invitation,
            OrganiserNews::Host(HostNews::Warning(warning)) => {
                self.say(warning.line(None).unwrap_or_default())
            }
        }
        if stage != self.organiser.overview.stage {
            self.since = Instant::now();
        }
        if self.organiser.is_over() || self.cursor().is_none() {
            self.selected = None;
        }
        Ok(())
    }

    fn say(&mut self, line: String) {
        self.note = Some((line, Instant::now() + NOTE_TIME));
    }

    fn cursor(&self) -> Option<usize> {
        self.organiser
            .overview
            .entrants
            .iter()
            .position(|entrant| Some(entrant.id) == self.selected)
    }

    pub(crate) fn bindings(&self) -> Vec<Binding> {
        let overview = &self.organiser.overview;
        let order = |key, order, brief, full| Binding::key(key, Action::Order(order), brief, full);
        if let Some(id) = self.selected {
            return vec![
                order(Enter, Order::Remove(id), "remove", "remove this entrant, and close entry"),
                Binding::scroll(),
                Binding::key(Escape, Action::Dismiss, "cancel", "remove nobody"),
            ];
        }
        let mut bindings = Vec::new();
        if overview.stage == Stage::Gathering {
            bindings.push(order(Enter, Order::Start, "start", "start the clock").or(&[Char('s')]));
        }
        if overview.stage != Stage::Over && !overview.entrants.is_empty() {
            bindings.push(Binding::key(
                Char('x'),
                Action::Select,
                "remove",
                "choose someone to remove",
            ));
        }
        if let Stage::Gathering | Stage::Running(_) = overview.stage {
            bindings.push(if overview.is_closed {
                order(Char('o'), Order::Admit(true), "open entry", "let newcomers in")
            } else {
                order(Char('o'), Order::Admit(false), "close entry", "turn newcomers away")
            });
        }
        if let Stage::Running(_) = overview.stage {
            bindings.push(order(Char('e'), Order::End, "end", "start no more matches"));
        }
        bindings.extend(Binding::copy(&self.invitation).filter(|_| overview.stage != Stage::Over));
        bindings
    }

    pub(crate) fn act(&mut self, action: Action) {
        let entrants = &self.organiser.overview.entrants;
        match action {
            // A pest is most often the latest to have come.
            Action::Select => self.selected = entrants.iter().map(|entrant| entrant.id).max(),
            Action::Step(_, rows) => {
                let index = self.cursor().unwrap_or(0).saturating_add_signed(rows.into());
                self.selected = entrants.get(index).or(entrants.last()).map(|entrant| entrant.id);
            }
            Action::Order(Order::Start) => {
                if let Err(reason) = self.organiser.start() {
                    self.say(sentence(reason));
                }
            }
            Action::Order(order) => {
                self.organiser.order(order);
                self.selected = None;
            }
            _ => self.selected = None,
        }
    }
}
