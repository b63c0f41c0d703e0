//! What to play: a plan from the command line or the menu, and the questions that complete it.
//! Both front ends ask the same questions, each in its own way.

use tictactoe_protocol::{files::FileError, rules::Seat, text::Name};

use super::{Field, Kind, Plan};
use crate::{
    error::{Error, sentence},
    platform::{Choices, Memory, Services, Settings},
};

#[derive(Clone, Debug)]
pub(crate) struct Setup {
    pub(crate) plan: Plan,
    /// What is still to be asked, each with the answer to offer.
    pub(crate) fields: Vec<(Field, String)>,
    /// Whether the settings were looked at, so that a failure to read them is worth a warning.
    has_read_settings: bool,
    /// The name that was made up for a player who could not be asked.
    pub(crate) neutral_name: Option<Name>,
}

impl Setup {
    /// The menu asks everything, and offers what it remembers.
    pub(crate) fn from_menu(kind: Kind, memory: &dyn Memory) -> Result<Self, FileError> {
        let fields: &[Field] = match kind {
            Kind::Host => &[Field::Name, Field::Room],
            Kind::Join => &[Field::Name, Field::Address, Field::Room],
            Kind::Scores | Kind::Lobby => &[Field::Address],
            Kind::Watch => &[Field::Address, Field::Room],
            Kind::Local => &[Field::Player(Seat::One), Field::Player(Seat::Two), Field::FirstMove],
            Kind::Computer => &[Field::Name, Field::Level, Field::FirstMove],
            Kind::Record | Kind::ScreenReader => &[],
        };
        let has_read_settings = kind != Kind::Local && !fields.is_empty();
        let mut settings =
            if has_read_settings { settings_for(kind, memory)? } else { Settings::default() };
        settings.name.get_or_insert_with(|| memory.login_name());
        let choices = memory.choices().unwrap_or_default();
        let fields =
            fields.iter().map(|&field| (field, field.offer(&settings, &choices))).collect();
        Ok(Self { plan: Plan::new(kind), fields, has_read_settings, neutral_name: None })
    }

    /// A command asks only for missing names, and for the player's own only once, at a terminal.
    pub(crate) fn from_command(
        mut plan: Plan,
        services: &Services,
        at_terminal: bool,
    ) -> Result<Self, Error> {
        let memory = &*services.memory;
        let mut fields: Vec<_> = plan.unnamed_seats().into_iter().map(Field::Player).collect();
        let (kind, mut offers, mut has_read_settings) = (plan.kind(), Settings::default(), false);
        let mut neutral_name = None;
        if let Some(name @ None) = plan.own_name_mut() {
            has_read_settings = true;
            match settings_for(kind, memory)?.name {
                Some(remembered) => *name = Some(remembered),
                None if !at_terminal && kind.mode().is_offline() => {
                    *name = Some(memory.login_name())
                }
                None if !at_terminal => {
                    let number = 10_000 + services.network.name_seed()? % 90_000;
                    neutral_name = format!("Player {number}").parse().ok();
                    name.clone_from(&neutral_name);
                }
                None => {
                    offers.name = Some(memory.login_name());
                    fields.push(Field::Name);
                }
            }
        }
        if matches!(plan, Plan::Join { asks_room: true, .. }) {
            fields.push(Field::RequiredRoom);
        }
        // A script's empty line must not turn into a name.
        let choices =
            if at_terminal { memory.choices().unwrap_or_default() } else { Choices::default() };
        let fields =
            fields.into_iter().map(|field| (field, field.offer(&offers, &choices))).collect();
        Ok(Self { plan, fields, has_read_settings, neutral_name })
    }

    /// Like a command, but the computer's level is asked for too.
    pub(crate) fn from_lobby(
        plan: Plan,
        services: &Services,
        at_terminal: bool,
    ) -> Result<Self, Error> {
        let memory = &*services.memory;
        let mut setup = Self::from_command(plan, services, at_terminal)?;
        if setup.plan.kind() == Kind::Computer {
            setup.fields.push((
                Field::Level,
                Field::Level.offer(&Settings::default(), &memory.choices().unwrap_or_default()),
            ));
        }
        Ok(setup)
    }

    /// Like a command at a terminal, but a room code is asked for if the game needs one.
    pub(crate) fn from_nearby(
        plan: Plan,
        needs_room: bool,
        services: &Services,
    ) -> Result<Self, Error> {
        let mut setup = Self::from_command(plan, services, true)?;
        if needs_room && setup.plan.room().is_none() {
            setup.fields.push((Field::RequiredRoom, String::new()));
        }
        Ok(setup)
    }

    /// Keeps the answers for next time. A failure does not stop the game: it is returned as a warning.
    pub(crate) fn remember(&self, memory: &dyn Memory) -> Option<String> {
        let (mut settings, mut choices) = (Settings::default(), Choices::default());
        for (field, _) in &self.fields {
            match (*field, &self.plan) {
                (Field::Name, plan) => settings.name = plan.own_name().cloned(),
                (Field::Player(seat), Plan::Local { names, .. }) => {
                    choices.players[seat].clone_from(&names[seat])
                }
                (Field::Level, Plan::Computer { level, .. }) => choices.level = Some(*level),
                (
                    Field::FirstMove,
                    Plan::Computer { first_move, .. } | Plan::Local { first_move, .. },
                ) => choices.first_move = Some(*first_move),
                _ => {}
            }
        }
        let mut outcome = memory.remember(settings).and(memory.choose(choices));
        // The address is stored silently once it has been reached, so a damaged file is reported now.
        if outcome.is_ok() && (self.has_read_settings || self.plan.server().is_some()) {
            outcome = memory.settings().map(drop);
        }
        let error = outcome.err()?;
        Some(sentence(&format!("nothing is remembered for next time: {error}")))
    }
}

/// Offline play needs no settings, so it goes on without them.
fn settings_for(kind: Kind, memory: &dyn Memory) -> Result<Settings, FileError> {
    let settings = memory.settings();
    if kind.mode().is_offline() { Ok(settings.unwrap_or_default()) } else { settings }
}

pub(crate) fn remember_screen_reader(memory: &dyn Memory, is_on: bool) -> Result<(), FileError> {
    memory.choose(Choices { screen_reader: Some(is_on), ..Choices::default() })
}
