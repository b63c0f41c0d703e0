//! What to play: a plan from the command line or the menu, and the questions that complete it.
//! Both front ends ask the same questions, each in its own way.

mod field;
mod plan;

use tictactoe_protocol::{files::FileError, rules::Seat};

use crate::{
    error::sentence,
    memory::{Memory, Settings},
};
pub(crate) use field::Field;
pub(crate) use plan::Kind;
pub use plan::{HostOptions, Plan};

#[derive(Clone, Debug)]
pub(crate) struct Setup {
    pub(crate) plan: Plan,
    /// What is still to be asked, each with the answer to offer.
    pub(crate) fields: Vec<(Field, String)>,
}

impl Setup {
    /// The menu asks everything, and offers what it remembers.
    pub(crate) fn from_menu(kind: Kind, memory: &dyn Memory) -> Result<Self, FileError> {
        let fields: &[Field] = match kind {
            Kind::Host => &[Field::Name, Field::Room],
            Kind::Join => &[Field::Name, Field::Address, Field::Room],
            Kind::Scores | Kind::Lobby => &[Field::Address],
            Kind::Watch => &[Field::Address, Field::Room],
            Kind::Local => &[Field::Player(Seat::One), Field::Player(Seat::Two)],
            Kind::Computer => &[Field::Name, Field::Level],
        };
        let mut settings =
            if kind == Kind::Local { Settings::default() } else { memory.settings()? };
        settings.name.get_or_insert_with(|| memory.login_name());
        Ok(Self::asking(Plan::new(kind), fields, &settings))
    }

    /// A command asks only for missing names, and for the player's own only once, at a terminal.
    pub(crate) fn from_command(
        mut plan: Plan,
        memory: &dyn Memory,
        at_terminal: bool,
    ) -> Result<Self, FileError> {
        let mut fields: Vec<_> = plan.unnamed_seats().into_iter().map(Field::Player).collect();
        let mut offers = Settings::default();
        if let Some(name @ None) = plan.own_name_mut() {
            match memory.settings()?.name {
                Some(remembered) => *name = Some(remembered),
                None if !at_terminal => *name = Some(memory.login_name()),
                None => {
                    offers.name = Some(memory.login_name());
                    fields.push(Field::Name);
                }
            }
        }
        if matches!(plan, Plan::Join { asks_room: true, .. }) {
            fields.push(Field::RequiredRoom);
        }
        Ok(Self::asking(plan, &fields, &offers))
    }

    /// Like a command, but the computer's level is asked for too.
    pub(crate) fn from_lobby(
        plan: Plan,
        memory: &dyn Memory,
        at_terminal: bool,
    ) -> Result<Self, FileError> {
        let mut setup = Self::from_command(plan, memory, at_terminal)?;
        if setup.plan.kind() == Kind::Computer {
            setup.fields.push((Field::Level, Field::Level.offer(&Settings::default())));
        }
        Ok(setup)
    }

    /// Like a command at a terminal, but a room code is asked for if the game needs one.
    pub(crate) fn from_nearby(
        plan: Plan,
        needs_room: bool,
        memory: &dyn Memory,
    ) -> Result<Self, FileError> {
        let mut setup = Self::from_command(plan, memory, true)?;
        if needs_room && setup.plan.room().is_none() {
            setup.fields.push((Field::RequiredRoom, String::new()));
        }
        Ok(setup)
    }

    fn asking(plan: Plan, fields: &[Field], settings: &Settings) -> Self {
        Self { plan, fields: fields.iter().map(|&field| (field, field.offer(settings))).collect() }
    }

    /// Keeps the name for next time. A failure does not stop the game: it is returned as a warning.
    pub(crate) fn remember(&self, memory: &dyn Memory) -> Option<String> {
        let mut settings = Settings::default();
        if self.fields.iter().any(|(field, _)| *field == Field::Name) {
            settings.name = self.plan.own_name().cloned();
        }
        let mut outcome = memory.remember(settings);
        // The address is stored silently once it has been reached, so a damaged file is reported now.
        if outcome.is_ok() && self.plan.server().is_some() {
            outcome = memory.settings().map(drop);
        }
        let error = outcome.err()?;
        Some(sentence(&format!("nothing is remembered for next time: {error}")))
    }
}
