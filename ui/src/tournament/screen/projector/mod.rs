//! The organiser's page: its state and its keys.

mod boards;
mod draw;

use std::time::Duration;

use termina::event::KeyCode::{Char, Enter, Escape};
use tictactoe_protocol::tournament::{Listed, Order, Stage};
use tokio::time::Instant;

use crate::{
    error::Error,
    screen::keys::{Action, Binding},
    text::sentence,
    tournament::{Organiser, OrganiserNews},
};

const NOTE_TIME: Duration = Duration::from_secs(5);

pub(crate) struct Projector {
    pub(crate) organiser: Organiser,
    /// The order that the organiser is choosing an entrant for, with the one at the cursor.
    choice: Option<Order>,
    /// The latest news, and when it goes.
    note: Option<(String, Instant)>,
    /// Whether this tournament has followed another, so that its entrants must say that they are ready.
    is_next: bool,
    /// When the stage began, from which the pages of a long list are counted.
    since: Instant,
}

impl Projector {
    pub(crate) fn new(organiser: Organiser) -> Self {
        Self { organiser, choice: None, note: None, is_next: false, since: Instant::now() }
    }

    /// Waits for news of the tournament. Cancel safe.
    pub(crate) async fn next(&mut self) -> Result<(), Error> {
        let stage = self.organiser.overview.stage;
        let news = self.organiser.next().await?;
        if stage != self.organiser.overview.stage {
            (self.since, self.note) = (Instant::now(), None);
            self.is_next = stage == Stage::Over;
        }
        match news {
            OrganiserNews::Changed(mut lines) => {
                if let Some(line) = lines.pop() {
                    self.say(line);
                }
            }
            OrganiserNews::Invitation => {}
            OrganiserNews::Warning(warning) => self.say(warning),
        }
        if self.cursor().is_none() {
            self.choice = None;
        }
        Ok(())
    }

    fn say(&mut self, line: String) {
        self.note = Some((line, Instant::now() + NOTE_TIME));
    }

    /// The entrants who are on the screen.
    fn listed(&self) -> Vec<&Listed> {
        match self.choice {
            Some(Order::Restore(_)) => self.organiser.restorable().collect(),
            _ => self.organiser.overview.entrants.iter().collect(),
        }
    }

    fn cursor(&self) -> Option<usize> {
        let (Order::Remove(id) | Order::Restore(id)) = self.choice? else { return None };
        self.listed().iter().position(|entrant| entrant.id == id)
    }

    pub(crate) fn bindings(&self) -> Vec<Binding> {
        let overview = &self.organiser.overview;
        let order = |key, order, brief, full| Binding::key(key, Action::Order(order), brief, full);
        if let Some(choice) = self.choice {
            let (brief, full) = match choice {
                Order::Remove(_) => ("remove", "remove this entrant, and close entry"),
                _ => ("restore", "give this place to the next of that name"),
            };
            let cancel = Binding::key(Escape, Action::Dismiss, "cancel", "choose nobody");
            return vec![order(Enter, choice, brief, full), Binding::scroll(), cancel];
        }
        let mut bindings = vec![match overview.stage {
            Stage::Gathering => {
                order(Enter, Order::Start, "start", "start the clock").or(&[Char('s')])
            }
            Stage::Running(_) => order(Char('e'), Order::End, "end", "start no more matches"),
            Stage::Finishing => order(Char('e'), Order::CallOff, "end now", "go to the podium now"),
            Stage::Over => order(Char('a'), Order::Again, "again", "gather another tournament"),
        }];
        if !overview.entrants.is_empty() {
            let full = "choose someone to remove";
            bindings.push(Binding::key(Char('x'), Action::Select, "remove", full));
        }
        if self.organiser.restorable().next().is_some() {
            let full = "undo a removal, or let someone who is away come from another machine";
            bindings.push(Binding::key(Char('r'), Action::Restore, "restore", full));
        }
        if let Stage::Gathering | Stage::Running(_) = overview.stage {
            bindings.push(if overview.is_closed {
                order(Char('o'), Order::Admit(true), "open entry", "let newcomers in")
            } else {
                order(Char('o'), Order::Admit(false), "close entry", "turn newcomers away")
            });
        }
        let copy = Binding::copy(&self.organiser.invitation);
        bindings.extend(copy.filter(|_| overview.stage != Stage::Over));
        bindings
    }

    pub(crate) fn act(&mut self, action: Action) {
        let ids = Vec::from_iter(self.listed().iter().map(|entrant| entrant.id));
        match action {
            // A pest is most often the latest to have come.
            Action::Select => self.choice = ids.into_iter().max().map(Order::Remove),
            Action::Restore => {
                self.choice =
                    self.organiser.restorable().next().map(|first| Order::Restore(first.id))
            }
            Action::Step(_, rows) => {
                let index = self.cursor().unwrap_or(0).saturating_add_signed(rows.into());
                if let Some(Order::Remove(id) | Order::Restore(id)) = &mut self.choice {
                    *id = *ids.get(index).or(ids.last()).unwrap_or(id);
                }
            }
            Action::Order(order) => {
                self.choice = None;
                if let Err(reason) = self.organiser.order(order) {
                    self.say(sentence(reason));
                }
            }
            _ => self.choice = None,
        }
    }
}
