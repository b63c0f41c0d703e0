//! What to play: a plan from the command line or the menu, and the questions that complete it.
//! Both front ends ask the same questions, each in its own way.

mod field;
mod plan;

use tictactoe_protocol::{files::FileError, rules::Seat};

use crate::{
    error::sentence,
    profile::{Profile, Settings, login_name},
    state::Mode,
};
pub(crate) use field::Field;
pub(crate) use plan::{Kind, Plan};

#[derive(Clone, Debug)]
pub(crate) struct Setup {
    pub(crate) plan: Plan,
    /// What is still to be asked, each with the answer to offer.
    pub(crate) fields: Vec<(Field, String)>,
}

impl Setup {
    /// The menu asks everything, and offers what it remembers.
    pub(crate) fn from_menu(kind: Kind, profile: &Profile) -> Result<Self, FileError> {
        let fields: &[Field] = match kind {
            Kind::Host => &[Field::Name, Field::Room],
            Kind::Join => &[Field::Name, Field::Address, Field::Room],
            Kind::Scores => &[Field::Address],
            Kind::Watch => &[Field::Address, Field::Room],
            Kind::Local => &[Field::Player(Seat::One), Field::Player(Seat::Two)],
            Kind::Computer => &[Field::Name, Field::Level],
        };
        let settings =
            if kind == Kind::Local { Settings::default() } else { profile.settings()? };
        Ok(Self::asking(Plan::new(kind), fields, &settings))
    }

    /// A command asks only for missing names, and for the player's own only once, at a terminal.
    pub(crate) fn from_command(
        mut plan: Plan,
        profile: &Profile,
        at_terminal: bool,
    ) -> Result<Self, FileError> {
        let mut fields = Vec::new();
        if plan.kind == Kind::Local {
            let unnamed = Seat::ALL.into_iter().filter(|&seat| plan.names[seat].is_none());
            fields.extend(unnamed.map(Field::Player));
        } else if plan.kind.mode() != Mode::Watch && plan.names[Seat::One].is_none() {
            plan.names[Seat::One] = profile.settings()?.name.or((!at_terminal).then(login_name));
            fields.extend(plan.names[Seat::One].is_none().then_some(Field::Name));
        }
        Ok(Self::asking(plan, &fields, &Settings::default()))
    }

    fn asking(plan: Plan, fields: &[Field], settings: &Settings) -> Self {
        Self { plan, fields: fields.iter().map(|&field| (field, field.offer(settings))).collect() }
    }

    /// Keeps the name for next time. Failing to is worth a word, not the game.
    pub(crate) fn remember(&self, profile: &Profile) -> Option<String> {
        let asked = self.fields.iter().any(|(field, _)| *field == Field::Name);
        let name = self.plan.names[Seat::One].clone().filter(|_| asked);
        let remembered = profile.remember(Settings { name, address: None });
        // The address is stored later, once it has been reached, and fails without a word there.
        let has_address = self.plan.kind != Kind::Host && !self.plan.kind.mode().is_offline();
        let error =
            remembered.err().or_else(|| profile.settings().err().filter(|_| has_address))?;
        Some(sentence(&format!("nothing is remembered for next time: {error}")))
    }
}
