//! Which questions complete an activity. Both front ends ask the same ones, each in its own way.

use tictactoe_protocol::{files::FileError, rules::Seat, text::Name};

use super::{
    activity::{Activity, Matchup},
    field::{BadAnswer, Field},
    menu::MenuEntry,
};
use crate::{
    error::Error,
    platform::{Choices, Memory, Services, Settings, Venue},
};

/// An activity, and the questions about it.
#[derive(Clone, Debug)]
pub(crate) struct Setup {
    pub(crate) activity: Activity,
    pub(crate) prompts: Vec<Prompt>,
    /// The name that was made up for a player who could not be asked.
    pub(super) neutral_name: Option<Name>,
    venue: Venue,
    /// The answers that are to be offered again.
    choices: Box<Choices>,
    /// Whether the settings were looked at, so that a failure to read them is worth a warning.
    has_read_settings: bool,
    /// Whether the answers are for this activity alone, and are not remembered.
    is_for_once: bool,
}

#[derive(Clone, Debug)]
pub(crate) struct Prompt {
    pub(crate) field: Field,
    /// The answer that is offered, and later the answer that was given.
    pub(crate) text: String,
}

impl Setup {
    fn new(activity: Activity, venue: Venue) -> Self {
        Self {
            activity,
            prompts: Vec::new(),
            neutral_name: None,
            venue,
            choices: Box::default(),
            has_read_settings: false,
            is_for_once: false,
        }
    }

    /// The questions for an entry of the menu, which asks everything and offers what it remembers.
    pub(super) fn for_menu(
        activity: Activity,
        services: &Services,
        is_typed: bool,
    ) -> Result<Self, Error> {
        use Field::*;

        // Only a person gets the last question, since a script's next line is its first move.
        let (fields, last): (&[_], _) = match activity {
            Activity::Play(Matchup::Host { .. }) => (&[Name, OwnRoom], Some(Relay)),
            Activity::Play(Matchup::Join(_)) => (&[Name, Address], None),
            Activity::Play(Matchup::Computer { .. }) => (&[Name, Level], Some(FirstMove)),
            Activity::Play(Matchup::Local { .. }) => {
                (&[Player(Seat::One), Player(Seat::Two)], Some(FirstMove))
            }
            Activity::Organise { .. } if is_typed => {
                (&[Minutes, TurnTime, Resume, TournamentRelay], None)
            }
            Activity::Organise { .. } => (&[Minutes, TournamentRelay], None),
            _ => (&[], None),
        };
        let memory = &*services.memory;
        let mut setup = Self::new(activity, services.network.venue());
        let mut settings = Settings::default();
        if fields.contains(&Name) {
            settings = setup.read_settings(memory)?;
        }
        settings.name = settings.name.or_else(|| memory.login_name());
        let choices = memory.choices().unwrap_or_default();
        for field in fields.iter().copied().chain(last.filter(|_| is_typed)) {
            setup.ask(field, field.offer(&settings, &choices));
        }
        Ok(setup)
    }

    /// The questions for a command: missing names, and a room code that is needed.
    pub(super) fn for_command(
        activity: Activity,
        services: &Services,
        is_typed: bool,
    ) -> Result<Self, Error> {
        let mut setup = Self::new(activity, services.network.venue());
        if let Activity::Play(Matchup::Local { names, .. }) = setup.activity.clone() {
            // A script gets no offers, since its empty line must not turn into a name.
            let choices = services.memory.choices().ok().filter(|_| is_typed).unwrap_or_default();
            for seat in Seat::ALL.into_iter().filter(|&seat| names[seat].is_none()) {
                let field = Field::Player(seat);
                setup.ask(field, field.offer(&Settings::default(), &choices));
            }
        }
        // A lobby needs no name until the player chooses to play.
        if matches!(setup.activity, Activity::Play(_))
            && let Some(None) = setup.activity.name_mut()
        {
            setup.find_name(services, is_typed)?;
        }
        if setup.activity.server_mut().is_some_and(|at| at.needs_room && at.room.is_none()) {
            setup.ask(Field::RequiredRoom, String::new());
        }
        Ok(setup)
    }

    /// The questions for a choice in a lobby: a command's, and what a command would have as a flag.
    pub(super) fn for_lobby(
        activity: Activity,
        services: &Services,
        is_typed: bool,
    ) -> Result<Self, Error> {
        let memory = &*services.memory;
        let mut setup = Self::for_command(activity, services, is_typed)?;
        match setup.activity.clone() {
            Activity::Play(Matchup::Computer { .. }) => {
                let choices = memory.choices().unwrap_or_default();
                setup.ask(Field::Level, Field::Level.offer(&Settings::default(), &choices));
            }
            Activity::Lobby(lobby) => {
                let remembered = setup.read_settings(memory)?.name;
                let name = lobby.name.or(remembered).or_else(|| memory.login_name());
                setup.ask(Field::Name, name.iter().map(Name::to_string).collect());
            }
            // Whoever has just chosen a room has its code in mind, and will type that first.
            _ => setup.prompts.sort_by_key(|prompt| prompt.field != Field::RequiredRoom),
        }
        Ok(setup)
    }

    /// The question for a name in place of one that a tournament has refused.
    pub(super) fn for_another_name(activity: Activity) -> Self {
        let mut setup = Self { is_for_once: true, ..Self::new(activity, Venue::Tournament) };
        setup.ask(Field::Name, String::new());
        setup
    }

    /// The form's title, and what the form is for.
    pub(crate) fn words(&self) -> (&'static str, &'static str) {
        match &self.activity {
            Activity::Play(Matchup::Join(_)) if self.venue == Venue::Tournament => {
                ("Enter the tournament", "under a name that everyone will see")
            }
            Activity::Play(Matchup::Join(join)) if join.server.needs_room => {
                ("Join a room", "a private match with a friend")
            }
            Activity::Play(Matchup::Host { .. }) => MenuEntry::Host.words(),
            Activity::Play(Matchup::Computer { .. }) => MenuEntry::Computer.words(),
            Activity::Play(Matchup::Local { .. }) => MenuEntry::Local.words(),
            Activity::Play(Matchup::Watch { .. }) => {
                ("Watch a match", "follow two others as they play")
            }
            Activity::Organise { .. } => MenuEntry::Tournament.words(),
            _ if self.is_renaming() => {
                ("Change your name", "for your next match, and from then on")
            }
            _ => MenuEntry::Join.words(),
        }
    }

    /// What a host's guest is told before they give their name.
    pub(crate) fn greeting(&self) -> Option<String> {
        let Venue::HostAsGuest { waiting } = &self.venue else { return None };
        if !matches!(self.activity, Activity::Play(Matchup::Join(_))) || !self.asks(Field::Name) {
            return None;
        }
        let waiting = waiting.as_ref().map(|host| format!("{} is waiting for you. ", host.shown()));
        Some(waiting.unwrap_or_default() + "Your name keeps your seat and your score here.")
    }

    /// Whether the player is changing their name, which is the only reason for a lobby to ask for it.
    pub(crate) fn is_renaming(&self) -> bool {
        matches!(self.activity, Activity::Lobby(_)) && self.asks(Field::Name)
    }

    /// Recalls the name, or asks a person for it. A script's login name is never published unasked.
    fn find_name(&mut self, services: &Services, is_typed: bool) -> Result<(), Error> {
        let memory = &*services.memory;
        if let Some(remembered) = self.read_settings(memory)?.name {
            self.activity.set_name(Some(remembered));
        } else if is_typed {
            self.ask(Field::Name, memory.login_name().iter().map(Name::to_string).collect());
        } else if self.activity.is_offline() {
            self.activity.set_name(memory.login_name());
        } else {
            let number = 10_000 + services.network.name_seed()? % 90_000;
            self.neutral_name = format!("Player {number}").parse().ok();
            self.activity.set_name(self.neutral_name.clone());
        }
        Ok(())
    }

    /// Reads the settings. Offline play needs none, so it goes on without them.
    fn read_settings(&mut self, memory: &dyn Memory) -> Result<Settings, FileError> {
        self.has_read_settings = true;
        match memory.settings() {
            Err(_) if self.activity.is_offline() => Ok(Settings::default()),
            settings => settings,
        }
    }

    fn ask(&mut self, field: Field, offer: String) {
        self.prompts.push(Prompt { field, text: offer });
    }

    fn asks(&self, field: Field) -> bool {
        self.prompts.iter().any(|prompt| prompt.field == field)
    }

    /// Takes `text` as the answer to the prompt at `index`.
    pub(crate) fn answer(&mut self, index: usize, text: &str) -> Result<(), BadAnswer> {
        let prompt = &mut self.prompts[index];
        prompt.field.apply(text, &mut self.activity, &mut self.choices)?;
        prompt.text = text.into();
        Ok(())
    }

    /// Keeps the answers for next time.
    pub(super) fn remember(&mut self, memory: &dyn Memory) -> Result<(), FileError> {
        if self.is_for_once {
            return Ok(());
        }
        let name = self.activity.name_mut().cloned().flatten().filter(|_| self.asks(Field::Name));
        memory
            .remember(Settings { name, address: None })
            .and(memory.choose(*self.choices.clone()))?;
        // The address is stored silently once it has been reached, so a damaged file is reported now.
        if self.has_read_settings || self.activity.server_mut().is_some() {
            memory.settings()?;
        }
        Ok(())
    }
}
