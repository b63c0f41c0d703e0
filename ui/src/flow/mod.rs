//! Commands, questions, and what follows what.
//!
//! A `command`, an entry of the `menu` or a choice in a `lobby` makes an `activity`, and `setup` asks
//! for what that lacks. The `launcher` starts a match.
//! [`Flow`] leads from each step to the next, so the two front ends decide only how a step looks.

mod activity;
pub mod command;
mod field;
mod launcher;
mod lobby;
mod menu;
mod setup;
#[cfg(test)]
mod tests;

use std::mem;

use tictactoe_protocol::{
    text::Name,
    wire::{Rejection, WireError, Wish},
};

pub use activity::{Activity, Join, Matchup, Pick, ScoresQuery, Target};
pub(crate) use field::Field;
pub(crate) use launcher::{Launcher, LauncherEvent};
pub use lobby::LobbyVisit;
pub(crate) use lobby::{LobbyChoice, LobbyKey};
pub(crate) use menu::{MenuEntry, remember_screen_reader, screen_reader_question};
pub(crate) use setup::{Prompt, Setup};

use crate::{
    error::{ChangedKey, ConnectError, Error},
    online::{Handover, Listing, Search},
    platform::{NearbyGame, Services, Settings, Venue},
    play::{Mode, Notice, Session},
};

/// What a front end is to do next, and in brackets how it tells the flow the outcome.
pub(crate) enum Step {
    /// Show the menu, at the entry from which the player returns. (`open`, `pick`)
    Menu(Option<MenuEntry>),
    /// Offer nearby games in place of a `join` that found nobody on this machine. (`pick`, `finish`)
    Nearby(Search),
    /// Ask the setup's questions, perhaps again because of an error. (`submit`, `finish`)
    Ask(Setup, Option<Error>),
    /// Show the warnings, and carry out the activity. (`finish`, `hand_over`, or in a lobby `arrive` and `choose`)
    Start(Activity, Vec<String>),
    /// Take up what a server has offered a join in place of a match. (`finish`)
    Enter(Join, Box<Handover>),
    /// Show the lobby again, with the error that ended what was chosen there. (`finish`, `choose`)
    ReturnToLobby(LobbyVisit, Error),
    /// Ask whether to trust a server's new key. (`trust`)
    Trust(Box<ChangedKey>),
    Exit(Result<(), Error>),
}

/// Who is at the other end of the input and the output.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Audience {
    /// The answers were written in advance, so a surprise question would swallow one.
    Script,
    /// A person types, but the output goes elsewhere, and a surprise question might go unseen.
    Typist,
    /// A person types and reads.
    Person,
}

/// Where a player who leaves an activity wants to go.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Leave {
    /// To the place that they came from.
    Back,
    Quit,
}

/// Somewhere that the player is, or will come back to.
enum Place {
    /// The menu, with the entry that was opened last.
    Menu(Option<MenuEntry>),
    /// The nearby games, which stand in for this join.
    Nearby(Join),
    /// An activity, from its first question to its end.
    Activity(Setup),
    /// An activity that has led to a lobby, where others are chosen.
    Lobby(Setup),
}

/// One player's way through the program, from the command line to the exit.
pub(crate) struct Flow {
    pub(crate) services: Services,
    audience: Audience,
    /// A stack, whose top is where the player is. Going back from the first place ends the program.
    places: Vec<Place>,
    /// Where the player goes once their match has sent its final score.
    leaving: Option<Leave>,
    /// What the player is to be told as their next match starts.
    notices: Vec<Notice>,
    /// Whether other players' phrases are left out. That lasts from match to match.
    pub(crate) is_muted: bool,
}

impl Flow {
    /// A flow that ends with its first activity.
    pub(crate) fn new(services: Services, audience: Audience) -> Self {
        let is_unranked = services.network.venue() == Venue::Unranked;
        let notices = Vec::from_iter(is_unranked.then_some(Notice::Unranked));
        Self { services, audience, places: vec![], leaving: None, notices, is_muted: false }
    }

    /// A flow that returns to the menu after each activity.
    pub(crate) fn with_menu(services: Services, audience: Audience) -> Self {
        Self { places: vec![Place::Menu(None)], ..Self::new(services, audience) }
    }

    /// The first step: the command's, or without a command the menu.
    pub(crate) fn begin(&mut self, command: Option<Activity>) -> Result<Step, Error> {
        let Some(activity) = command else { return Ok(Step::Menu(None)) };
        let setup = Setup::for_command(activity, &self.services, self.is_typed())?;
        Ok(self.ask(setup, None))
    }

    /// The player has chosen an entry of the menu. After an error they are still at the menu.
    pub(crate) fn open(&mut self, entry: MenuEntry) -> Result<Step, Error> {
        let Some(activity) = entry.activity() else { return Ok(Step::Menu(Some(entry))) };
        let setup = Setup::for_menu(activity, &self.services, self.is_typed())?;
        if let Some(Place::Menu(last)) = self.places.last_mut() {
            *last = Some(entry);
        }
        Ok(self.ask(setup, None))
    }

    /// The player has chosen a nearby game. After an error they are still at the list.
    pub(crate) fn pick(&mut self, game: &NearbyGame) -> Result<Step, Error> {
        let refused = match self.places.last_mut() {
            Some(Place::Nearby(join)) => Some(&*join),
            Some(Place::Menu(last)) => {
                *last = Some(MenuEntry::Join);
                None
            }
            _ => None,
        };
        let activity = Activity::for_nearby(game, refused);
        self.begin(Some(activity))
    }

    /// A lobby has sent a list. A join goes on from the first list to a host's match.
    pub(crate) fn arrive(&mut self, listing: &Listing) -> Option<Step> {
        if let Some(Place::Activity(Setup { activity: join @ Activity::Play(_), .. })) =
            self.places.last()
            && listing.is_host_with_seat()
        {
            return Some(Step::Start(join.clone(), vec![]));
        }
        self.stay_in_lobby();
        None
    }

    /// The player has made a choice in a lobby. After an error they are still in the lobby.
    pub(crate) fn choose(
        &mut self,
        lobby: &LobbyVisit,
        choice: LobbyChoice,
    ) -> Result<Step, Error> {
        let setup = Setup::for_lobby(lobby.activity(choice), &self.services, self.is_typed())?;
        self.stay_in_lobby();
        Ok(self.ask(setup, None))
    }

    fn stay_in_lobby(&mut self) {
        if let Some(setup) = self.end_activity() {
            self.places.push(Place::Lobby(setup));
        }
    }

    /// Every question has been answered.
    pub(crate) fn submit(&mut self, mut setup: Setup) -> Step {
        let mut warnings = Vec::new();
        if let Err(error) = setup.remember(&*self.services.memory) {
            warnings.push(format!("nothing is remembered for next time: {error}"));
        }
        self.end_activity();
        match &setup.activity {
            Activity::Play(Matchup::Host { .. }) | Activity::Organise { .. } => {
                warnings.extend(self.services.network.host_key_warning());
            }
            Activity::Lobby(renamed) if setup.is_renaming() => {
                let name = renamed.name.clone();
                if let Some(mut lobby) = self.end_activity() {
                    lobby.activity.set_name(name);
                    self.places.push(Place::Lobby(lobby));
                    return self.go_back(warnings);
                }
            }
            _ => {}
        }
        self.start(setup, warnings)
    }

    /// The server has offered something other than a match, which it may do only to a join.
    pub(crate) fn hand_over(&mut self, handover: Box<Handover>) -> Step {
        if let Some(Place::Activity(setup)) = self.places.last()
            && let Activity::Play(Matchup::Join(join)) = &setup.activity
        {
            return Step::Enter(join.clone(), handover);
        }
        self.finish(Err(Error::BadServer(WireError::OutOfPlace)))
    }

    /// The player has answered whether to trust a new key.
    pub(crate) fn trust(&mut self, changed: Box<ChangedKey>, is_trusted: bool) -> Step {
        let trusted = match is_trusted {
            true => self.services.memory.trust(&changed.address, changed.key).map_err(Error::from),
            false => Err(Error::ChangedKey(changed)),
        };
        match (self.end_activity(), trusted) {
            (Some(setup), Ok(())) => self.start(setup, vec![]),
            (Some(setup), Err(error)) => self.give_up(setup, error),
            (None, outcome) => Step::Exit(outcome),
        }
    }

    /// What to ask a player before they leave `session`, if leaving would cost them something.
    pub(crate) fn leave_question(&self, session: &Session, leave: Leave) -> Option<&'static str> {
        if self.audience != Audience::Person {
            None
        } else if session.would_forfeit() {
            Some("If you leave now, you lose this round. Leave? (y/n)")
        } else if leave == Leave::Back && session.has_offline_progress() {
            // Esc is also how people dismiss things, so it is easily pressed once too often.
            Some("That ends this match. Leave? (y/n)")
        } else {
            None
        }
    }

    /// Notes where the player wants to go. A match first waits for its final score.
    pub(crate) const fn leave(&mut self, leave: Leave) {
        self.leaving = Some(leave);
    }

    /// The player leaves the program from a step that has nothing to wait for.
    pub(crate) fn quit(&mut self) -> Step {
        self.leave(Leave::Quit);
        self.finish(Ok(()))
    }

    /// The open activity is over.
    pub(crate) fn finish(&mut self, outcome: Result<(), Error>) -> Step {
        if self.leaving.take() == Some(Leave::Quit) {
            return Step::Exit(outcome);
        }
        match outcome {
            Ok(()) => {
                self.end_activity();
                self.go_back(vec![])
            }
            Err(Error::ChangedKey(changed)) if self.can_converse() => Step::Trust(changed),
            Err(error) => match self.end_activity() {
                Some(setup) => self.recover(setup, error),
                None => Step::Exit(Err(error)),
            },
        }
    }

    fn ask(&mut self, setup: Setup, error: Option<Error>) -> Step {
        self.places.push(Place::Activity(setup.clone()));
        Step::Ask(setup, error)
    }

    fn start(&mut self, setup: Setup, warnings: Vec<String>) -> Step {
        let first = setup.activity.lobby().map_or_else(|| setup.activity.clone(), Activity::Lobby);
        self.places.push(Place::Activity(setup));
        Step::Start(first, warnings)
    }

    /// Takes the open activity off the stack, if there is one.
    fn end_activity(&mut self) -> Option<Setup> {
        match self.places.pop()? {
            Place::Activity(setup) | Place::Lobby(setup) => Some(setup),
            other => {
                self.places.push(other);
                None
            }
        }
    }

    /// The lobby that is on top of the stack, if any.
    fn lobby(&self) -> Option<LobbyVisit> {
        let Place::Lobby(setup) = self.places.last()? else { return None };
        setup.activity.lobby()
    }

    fn go_back(&self, warnings: Vec<String>) -> Step {
        match (self.lobby(), self.places.last()) {
            (Some(lobby), _) => Step::Start(Activity::Lobby(lobby), warnings),
            (None, Some(&Place::Menu(entry))) => Step::Menu(entry),
            (None, _) => Step::Exit(Ok(())),
        }
    }

    /// Finds another way for a join that has failed. Someone who was choosing from a list, and not
    /// giving a command, still gets a match.
    fn recover(&mut self, mut setup: Setup, error: Error) -> Step {
        let Activity::Play(Matchup::Join(join)) = &mut setup.activity else {
            return self.give_up(setup, error);
        };
        let was_browsing = join.pick == Pick::InLobby || self.lobby().is_some();
        match error {
            Error::Rejected(Rejection::NameTaken) if self.is_typed() => {
                self.ask(Setup::for_another_name(setup.activity), Some(error))
            }
            Error::Rejected(Rejection::SeatTaken) if matches!(join.pick, Pick::SeatOrAnyone(_)) => {
                join.pick = Pick::Wish(Wish::Anyone);
                self.notices.push(Notice::SeatTaken);
                self.start(setup, vec![])
            }
            Error::Rejected(Rejection::WrongRoom)
                if was_browsing && join.server.room.is_none() && self.can_converse() =>
            {
                join.server.needs_room = true;
                self.begin(Some(setup.activity)).unwrap_or_else(|error| Step::Exit(Err(error)))
            }
            Error::Connect(_, ConnectError::Refused)
                if self.places.is_empty()
                    && join.server.address.is_none()
                    && join.pick.wish() == Wish::Anyone
                    && let Some(search) = self.search() =>
            {
                self.places.push(Place::Nearby(join.clone()));
                Step::Nearby(search.in_place_of(error))
            }
            _ => self.give_up(setup, error),
        }
    }

    /// Shows `error` in the lobby, or else at the menu's questions, or else on the way out.
    fn give_up(&mut self, mut setup: Setup, error: Error) -> Step {
        if let Some(lobby) = self.lobby() {
            if !error.ends_the_visit() {
                return Step::ReturnToLobby(lobby, error);
            }
            setup = self.end_activity().unwrap_or(setup);
        }
        if self.has_menu() {
            return self.ask(setup, Some(error));
        }
        if let Activity::Scores(ScoresQuery { server, .. })
        | Activity::Lobby(LobbyVisit { server, .. }) = setup.activity
            && server.address.is_none()
            && let Error::Connect(here, ConnectError::Refused) = &error
            && let Ok(Settings { address: Some(last), .. }) = self.services.memory.settings()
            && last != *here
        {
            return Step::Exit(Err(Error::NothingHere(last)));
        }
        Step::Exit(Err(error))
    }

    /// What to tell the player as their match starts, or as a plain lobby opens.
    pub(crate) fn take_notices(&mut self, mode: Mode) -> Vec<Notice> {
        let mut notices = mem::take(&mut self.notices);
        // A lobby has said this already, and offline it does not matter.
        if mode != Mode::Online || self.is_from_lobby() {
            notices.retain(|&notice| notice != Notice::Unranked);
        }
        notices
    }

    /// Looks for nearby games, but not for a script: its numbers must not depend on who else is about.
    pub(crate) fn search(&self) -> Option<Search> {
        if self.can_converse() { Search::start(&*self.services.network) } else { None }
    }

    /// Whether `notice` is a phrase that the player has muted.
    pub(crate) fn mutes(&self, notice: Notice, session: &Session) -> bool {
        let Notice::Said(seat, _) = notice else { return false };
        self.is_muted && session.players().is_some_and(|players| !players.here[seat])
    }

    /// The name that was made up for the open activity, if the player has chosen none.
    pub(crate) fn neutral_name(&self) -> Option<&Name> {
        let Place::Activity(setup) = self.places.last()? else { return None };
        setup.neutral_name.as_ref()
    }

    pub(crate) const fn is_leaving(&self) -> bool {
        self.leaving.is_some()
    }

    pub(crate) fn is_from_lobby(&self) -> bool {
        matches!(self.places[..], [.., Place::Lobby(_), _])
    }

    pub(crate) fn has_menu(&self) -> bool {
        matches!(self.places[..], [Place::Menu(_), ..])
    }

    fn is_typed(&self) -> bool {
        self.audience != Audience::Script
    }

    pub(crate) fn can_converse(&self) -> bool {
        self.audience == Audience::Person
    }
}
