//! Which questions complete a draft. Both front ends ask the same ones, each in its own way.

use tictactoe_protocol::{files::FileError, rules::Seat, text::Name};

use super::{
    draft::{Activity, Draft, Venue},
    field::{BadAnswer, Field},
    menu::MenuEntry,
};
use crate::{
    error::Error,
    platform::{Choices, Memory, Services, Settings},
};

/// A draft, and the questions about it.
#[derive(Clone, Debug)]
pub(crate) struct Setup {
    pub(super) draft: Draft,
    pub(crate) prompts: Vec<Prompt>,
    /// The name that was made up for a player who could not be asked.
    pub(super) neutral_name: Option<Name>,
    /// Whether the settings were looked at, so that a failure to read them is worth a warning.
    has_read_settings: bool,
}

#[derive(Clone, Debug)]
pub(crate) struct Prompt {
    pub(crate) field: Field,
    /// The answer that is offered, and later the answer that was given.
    pub(crate) text: String,
    pub(crate) is_offer: bool,
}

/// The answers could not be kept for next time, which does not stop the game.
#[derive(Debug, thiserror::Error)]
#[error("nothing is remembered for next time: {0}")]
pub(crate) struct NotRemembered(#[from] FileError);

impl Setup {
    const fn new(draft: Draft) -> Self {
        Self { draft, prompts: Vec::new(), neutral_name: None, has_read_settings: false }
    }

    /// The menu asks everything, and offers what it remembers.
    pub(super) fn from_menu(
        activity: Activity,
        memory: &dyn Memory,
        is_typed: bool,
    ) -> Result<Self, Error> {
        let fields: &[Field] = match activity {
            Activity::Host => &[Field::Name, Field::OwnRoom],
            Activity::Tournament => &[Field::Minutes, Field::TournamentRelay],
            Activity::Join => &[Field::Name, Field::Address],
            Activity::Scores | Activity::Lobby | Activity::Watch => &[Field::Address],
            Activity::Local => &[Field::Player(Seat::One), Field::Player(Seat::Two)],
            Activity::Computer => &[Field::Name, Field::Level],
            Activity::Record => &[],
        };
        let mut setup = Self::new(Draft {
            may_stay_in_lobby: activity == Activity::Join,
            ..Draft::new(activity)
        });
        let mut settings = Settings::default();
        if activity.needs_name() || activity.takes_address() {
            settings = setup.read_settings(memory)?;
        }
        settings.name = settings.name.or_else(|| memory.login_name());
        let choices = memory.choices().unwrap_or_default();
        for &field in fields {
            setup.ask(field, field.offer(&settings, &choices));
        }
        // A script's next line is its first move.
        let last = match activity {
            Activity::Host => Some(Field::Relay),
            Activity::Local | Activity::Computer => Some(Field::FirstMove),
            _ => None,
        };
        if let Some(field) = last.filter(|_| is_typed) {
            setup.ask(field, field.offer(&settings, &choices));
        }
        Ok(setup)
    }

    /// Anywhere else, only missing names and a needed room code are asked for.
    pub(super) fn from_draft(
        draft: Draft,
        services: &Services,
        is_typed: bool,
    ) -> Result<Self, Error> {
        let mut setup = Self::new(draft);
        if setup.activity() == Activity::Local {
            setup.ask_for_players(&*services.memory, is_typed);
        }
        if setup.activity().needs_name() && setup.draft.name.is_none() {
            setup.find_name(services, is_typed)?;
        }
        if setup.draft.needs_room && setup.draft.room.is_none() {
            setup.ask(Field::RequiredRoom, String::new());
        }
        Ok(setup)
    }

    /// Asks for nothing but a new name, as only a tournament does.
    pub(super) fn for_another_name(draft: Draft) -> Self {
        let mut setup = Self::new(Draft { venue: Venue::Tournament, ..draft });
        setup.ask(Field::Name, String::new());
        setup
    }

    /// A lobby asks as a command does, and for what a command would have as a flag.
    pub(super) fn from_lobby(
        draft: Draft,
        services: &Services,
        is_typed: bool,
    ) -> Result<Self, Error> {
        let memory = &*services.memory;
        let mut setup = Self::from_draft(draft, services, is_typed)?;
        match setup.activity() {
            Activity::Computer => {
                let choices = memory.choices().unwrap_or_default();
                setup.ask(Field::Level, Field::Level.offer(&Settings::default(), &choices));
            }
            Activity::Lobby => {
                let remembered = setup.read_settings(memory)?.name;
                let name = setup.draft.name.clone().or(remembered).or_else(|| memory.login_name());
                setup.ask(Field::Name, name.iter().map(Name::to_string).collect());
            }
            // Whoever has just chosen a room has its code in mind, and will type that first.
            _ => setup.prompts.sort_by_key(|prompt| prompt.field != Field::RequiredRoom),
        }
        Ok(setup)
    }

    /// The form's title, and what the form is for.
    pub(crate) fn words(&self) -> (&'static str, &'static str) {
        let entry = MenuEntry::Open(self.activity());
        if self.is_renaming() {
            ("Change your name", "for your next match, and from then on")
        } else if self.draft.venue == Venue::Tournament && self.activity() == Activity::Join {
            ("Enter the tournament", "under a name that everyone will see")
        } else if self.draft.needs_room && self.activity() == Activity::Join {
            ("Join a room", "a private match with a friend")
        } else {
            (entry.title(), entry.summary())
        }
    }

    /// What a host's guest is told before they give their name.
    pub(crate) fn greeting(&self) -> Option<String> {
        let Venue::HostAsGuest { waiting } = &self.draft.venue else { return None };
        if self.activity() != Activity::Join
            || self.prompts.iter().all(|prompt| prompt.field != Field::Name)
        {
            return None;
        }
        let waiting = waiting.as_ref().map(|host| format!("{} is waiting for you. ", host.shown()));
        Some(waiting.unwrap_or_default() + "Your name keeps your seat and your score here.")
    }

    /// A lobby asks for a name only if the player wants another.
    pub(crate) fn is_renaming(&self) -> bool {
        self.activity() == Activity::Lobby
            && self.prompts.iter().any(|prompt| prompt.field == Field::Name)
    }

    fn ask_for_players(&mut self, memory: &dyn Memory, is_typed: bool) {
        // A script gets no offers, since its empty line must not turn into a name.
        let choices =
            if is_typed { memory.choices().unwrap_or_default() } else { Choices::default() };
        for seat in Seat::ALL {
            if self.draft.players[seat].is_none() {
                let field = Field::Player(seat);
                self.ask(field, field.offer(&Settings::default(), &choices));
            }
        }
    }

    /// A person is asked once. A script cannot be asked, and its login name is not published unasked.
    fn find_name(&mut self, services: &Services, is_typed: bool) -> Result<(), Error> {
        let memory = &*services.memory;
        if let Some(remembered) = self.read_settings(memory)?.name {
            self.draft.name = Some(remembered);
        } else if is_typed {
            self.ask(Field::Name, memory.login_name().iter().map(Name::to_string).collect());
        } else if self.activity().offline_mode().is_some() {
            self.draft.name = memory.login_name();
        } else {
            let number = 10_000 + services.network.name_seed()? % 90_000;
            self.neutral_name = format!("Player {number}").parse().ok();
            self.draft.name.clone_from(&self.neutral_name);
        }
        Ok(())
    }

    /// Offline play needs no settings, so it goes on without them.
    fn read_settings(&mut self, memory: &dyn Memory) -> Result<Settings, FileError> {
        self.has_read_settings = true;
        match memory.settings() {
            Err(_) if self.activity().offline_mode().is_some() => Ok(Settings::default()),
            settings => settings,
        }
    }

    fn ask(&mut self, field: Field, offer: String) {
        self.prompts.push(Prompt { field, text: offer, is_offer: true });
    }

    pub(crate) const fn activity(&self) -> Activity {
        self.draft.activity
    }

    /// Takes `text` as the answer to the prompt at `index`.
    pub(crate) fn answer(&mut self, index: usize, text: &str) -> Result<(), BadAnswer> {
        let prompt = &mut self.prompts[index];
        prompt.field.apply(text, &mut self.draft)?;
        prompt.is_offer &= prompt.text == text;
        prompt.text = text.into();
        Ok(())
    }

    /// Keeps the answers for next time.
    pub(super) fn remember(&self, memory: &dyn Memory) -> Result<(), NotRemembered> {
        let draft = &self.draft;
        let mut settings = Settings::default();
        let mut choices = Choices::default();
        for prompt in &self.prompts {
            match prompt.field {
                Field::Name => settings.name.clone_from(&draft.name),
                Field::Player(seat) => choices.players[seat].clone_from(&draft.players[seat]),
                Field::Relay => choices.relay = Some(draft.host.via.clone()),
                Field::Level => choices.level = Some(draft.level),
                Field::FirstMove => choices.first_move = Some(draft.first_move),
                Field::Address
                | Field::RequiredRoom
                | Field::OwnRoom
                | Field::TournamentRelay
                | Field::Minutes => {}
            }
        }
        memory.remember(settings).and(memory.choose(choices))?;
        // The address is stored silently once it has been reached, so a damaged file is reported now.
        if self.has_read_settings || draft.activity.takes_address() {
            memory.settings()?;
        }
        Ok(())
    }
}
