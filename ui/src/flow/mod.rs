//! Commands, questions, and what follows what.
//!
//! A `command` or an entry of the `menu` makes a `draft`, `setup` asks for its blanks, and the
//! result is a `plan`. The `launcher` starts the plans that are matches, and the `organiser` runs a
//! tournament. [`Flow`] leads from each step to the next, so the two front ends decide nothing but
//! how a step looks.

pub mod command;
mod draft;
mod field;
mod launcher;
mod menu;
mod organiser;
mod plan;
mod setup;
#[cfg(test)]
mod tests;
mod unechoed;

use std::mem;

use tictactoe_protocol::{
    text::Name,
    wire::{Rejection, Wish},
};

pub(crate) use draft::LobbyChoice;
pub use draft::{Activity, Draft, Venue};
pub(crate) use field::Field;
pub(crate) use launcher::Launcher;
pub(crate) use menu::{MenuEntry, remember_screen_reader, screen_reader_question};
pub(crate) use organiser::{Organiser, OrganiserNews, closing_lines};
pub(crate) use plan::{EntryPlan, LobbyPlan, MatchPlan, Plan, ScoresPlan};
use setup::NotRemembered;
pub(crate) use setup::{Prompt, Setup};

use crate::{
    error::{ChangedKey, ConnectError, Error},
    online::{Listing, Search},
    platform::{NearbyGame, Services, Settings},
    play::{Mode, Notice, Session},
};

/// What a front end is to do next, and in brackets how it tells the flow the outcome.
#[expect(clippy::large_enum_variant, reason = "there is only one step at a time")]
pub(crate) enum Step {
    /// Show the menu, to which the player may be returning from an activity. (`open`, `pick`)
    Menu(Option<Activity>),
    /// Offer nearby games in place of a `join` that found nobody on this machine. (`pick`, `finish`)
    Nearby(Search),
    /// Ask the setup's questions, perhaps again because of an error. (`submit`, `finish`)
    Ask(Setup, Option<Error>),
    /// Carry out a plan. (`finish`, and in a lobby `arrive` and `choose`)
    Start(Plan, Option<NotRemembered>),
    /// Show the lobby again, with the error that ended what was chosen there. (`finish`, `choose`)
    ReturnToLobby(LobbyPlan, Error),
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

/// Where the player ends up when an activity is over, unless it was chosen in a lobby.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Home {
    Menu,
    Exit,
}

/// Where a player who leaves an activity wants to go.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Leave {
    /// To the lobby that they came from, or else home.
    Back,
    Quit,
}

/// One player's way through the program, from the command line to the exit.
pub(crate) struct Flow {
    pub(crate) services: Services,
    audience: Audience,
    home: Home,
    /// How the open activity was set up.
    current: Option<Setup>,
    /// The lobby in which the open activity was chosen.
    lobby: Option<Setup>,
    /// The `join` that nearby games stand in for.
    refused: Option<Draft>,
    leaving: Option<Leave>,
    /// Whether the next lobby to answer is one that a join may pass through.
    is_arriving: bool,
    /// Whether the match that starts next stands in for a seat that has gone.
    has_lost_race: bool,
    /// Whether a guest has yet to be told that their rounds stay off the leaderboard.
    owes_guest_note: bool,
    /// Whether other players' phrases are left out. That lasts from match to match.
    pub(crate) is_muted: bool,
}

impl Flow {
    pub(crate) const fn new(services: Services, audience: Audience, home: Home) -> Self {
        Self {
            services,
            audience,
            home,
            current: None,
            lobby: None,
            refused: None,
            leaving: None,
            is_arriving: false,
            has_lost_race: false,
            owes_guest_note: true,
            is_muted: false,
        }
    }

    /// The first step: the command's, or without a command the menu.
    pub(crate) fn begin(&mut self, command: Option<Draft>) -> Result<Step, Error> {
        let Some(draft) = command else { return Ok(Step::Menu(None)) };
        let setup = Setup::from_draft(draft, &self.services, self.is_typed())?;
        Ok(self.ask(setup))
    }

    /// The player has chosen an entry of the menu. After an error they are still at the menu.
    pub(crate) fn open(&mut self, activity: Activity) -> Result<Step, Error> {
        let setup = Setup::from_menu(activity, &*self.services.memory, self.is_typed())?;
        Ok(self.ask(setup))
    }

    /// The player has chosen a nearby game. After an error they are still at the list.
    pub(crate) fn pick(&mut self, game: &NearbyGame) -> Result<Step, Error> {
        let draft = Draft::for_nearby(game, self.refused.as_ref());
        let setup = Setup::from_draft(draft, &self.services, self.is_typed())?;
        Ok(self.ask(setup))
    }

    /// A lobby has sent a list. The menu's join goes on from the first list to a host's match.
    pub(crate) fn arrive(&mut self, listing: &Listing) -> Option<Step> {
        if !mem::take(&mut self.is_arriving) || !listing.is_host_with_seat() {
            return None;
        }
        let draft = Draft { may_stay_in_lobby: false, ..self.current.as_ref()?.draft.clone() };
        Some(Step::Start(draft.plan(), None))
    }

    /// The player has made a choice in a lobby. After an error they are still in the lobby.
    pub(crate) fn choose(&mut self, lobby: &LobbyPlan, choice: LobbyChoice) -> Result<Step, Error> {
        let draft = Draft::chosen_in(lobby, choice);
        let setup = Setup::from_lobby(draft, &self.services, self.is_typed())?;
        self.is_arriving = false;
        self.lobby = self.current.take();
        Ok(self.ask(setup))
    }

    fn ask(&mut self, setup: Setup) -> Step {
        self.current = Some(setup.clone());
        Step::Ask(setup, None)
    }

    /// Every question has been answered.
    pub(crate) fn submit(&mut self, setup: Setup) -> Step {
        let warning = setup.remember(&*self.services.memory).err();
        self.is_arriving = setup.draft.may_stay_in_lobby;
        if setup.is_renaming()
            && let Some(mut lobby) = self.lobby.take()
        {
            lobby.draft.name = setup.draft.name;
            return self.start(lobby, warning);
        }
        self.start(setup, warning)
    }

    fn start(&mut self, setup: Setup, warning: Option<NotRemembered>) -> Step {
        let plan = setup.draft.clone().plan();
        self.current = Some(setup);
        Step::Start(plan, warning)
    }

    /// Whether the player must be asked before they leave `session`, because that would lose a round.
    pub(crate) fn must_confirm_leaving(&self, session: &Session) -> bool {
        self.can_converse() && session.would_forfeit()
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
            Ok(()) => self.go_back(),
            Err(Error::ChangedKey(changed)) if self.can_converse() => Step::Trust(changed),
            Err(error) => self.try_another_way(&error).unwrap_or_else(|| self.give_up(error)),
        }
    }

    /// A join that has met a tournament enters it. Someone who was choosing from a list, and not
    /// giving a command, still gets a match.
    fn try_another_way(&mut self, error: &Error) -> Option<Step> {
        let draft = self.current.as_ref()?.draft.clone();
        let was_browsing = draft.may_stay_in_lobby || self.is_from_lobby();
        let is_open_join = draft.activity == Activity::Join && draft.room.is_none();
        match error {
            Error::Tournament => Some(Step::Start(Plan::Enter(draft.entry_plan()), None)),
            Error::Rejected(Rejection::NameTaken) if self.is_typed() => Some(Step::Ask(
                Setup::for_another_name(draft),
                Some(Error::Rejected(Rejection::NameTaken)),
            )),
            Error::Rejected(Rejection::SeatTaken) if draft.takes_anyone => {
                let mut setup = self.current.take()?;
                setup.draft = Draft { wish: Wish::Anyone, takes_anyone: false, ..draft };
                self.has_lost_race = true;
                Some(self.start(setup, None))
            }
            Error::Rejected(Rejection::WrongRoom)
                if was_browsing && is_open_join && self.can_converse() =>
            {
                let draft = Draft { needs_room: true, may_stay_in_lobby: false, ..draft };
                let setup = Setup::from_draft(draft, &self.services, self.is_typed()).ok()?;
                Some(self.ask(setup))
            }
            _ => None,
        }
    }

    /// What to tell the player as their match starts, or as a plain lobby opens.
    pub(crate) fn take_notices(&mut self, mode: Mode) -> Vec<Notice> {
        let mut notices = Vec::new();
        let is_first_visit = mode == Mode::Online && !self.is_from_lobby();
        if is_first_visit
            && self.services.network.is_unranked()
            && mem::take(&mut self.owes_guest_note)
        {
            notices.push(Notice::Unranked);
        }
        if mem::take(&mut self.has_lost_race) {
            notices.push(Notice::SeatTaken);
        }
        notices
    }

    /// The player has answered whether to trust a new key.
    pub(crate) fn trust(&mut self, changed: Box<ChangedKey>, is_trusted: bool) -> Step {
        if !is_trusted {
            return self.give_up(Error::ChangedKey(changed));
        }
        if let Err(error) = self.services.memory.trust(&changed.address, changed.key) {
            return self.give_up(error.into());
        }
        match self.current.take() {
            Some(setup) => self.start(setup, None),
            None => self.go_back(),
        }
    }

    fn go_back(&mut self) -> Step {
        let from = self.current.take().map(|setup| setup.activity());
        if let Some(lobby) = self.lobby.take() {
            return self.start(lobby, None);
        }
        match self.home {
            Home::Menu => Step::Menu(from),
            Home::Exit => Step::Exit(Ok(())),
        }
    }

    fn give_up(&mut self, error: Error) -> Step {
        if let Some(lobby) = self.lobby.take() {
            let plan = lobby.draft.lobby_plan();
            self.current = Some(lobby);
            if !error.ends_the_visit() {
                return Step::ReturnToLobby(plan, error);
            }
        }
        let Some(setup) = self.current.clone() else { return Step::Exit(Err(error)) };
        if self.home == Home::Menu {
            return Step::Ask(setup, Some(error));
        }
        if found_nobody_here(&setup.draft, &error)
            && let Some(search) = self.search()
        {
            self.current = None;
            self.refused = Some(setup.draft);
            return Step::Nearby(search.in_place_of(error));
        }
        if let Draft { activity: Activity::Scores | Activity::Lobby, address: None, .. } =
            setup.draft
            && let Error::Connect(here, ConnectError::Refused) = &error
            && let Ok(Settings { address: Some(last), .. }) = self.services.memory.settings()
            && last != *here
        {
            return Step::Exit(Err(Error::NothingHere(last)));
        }
        Step::Exit(Err(error))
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
        self.current.as_ref()?.neutral_name.as_ref()
    }

    pub(crate) const fn is_leaving(&self) -> bool {
        self.leaving.is_some()
    }

    pub(crate) const fn is_from_lobby(&self) -> bool {
        self.lobby.is_some()
    }

    pub(crate) const fn home(&self) -> Home {
        self.home
    }

    fn is_typed(&self) -> bool {
        self.audience != Audience::Script
    }

    fn can_converse(&self) -> bool {
        self.audience == Audience::Person
    }
}

/// Whether a bare `join` has found nothing listening on this machine.
const fn found_nobody_here(draft: &Draft, error: &Error) -> bool {
    matches!(draft, Draft { activity: Activity::Join, address: None, wish: Wish::Anyone, .. })
        && matches!(error, Error::Connect(_, ConnectError::Refused))
}
