//! From a plan to a game.

use std::time::Duration;

use tictactoe_protocol::{
    rules::FirstMove,
    text::{Address, Name},
    wire::{Opening, Token, Wish},
};

use super::plan::MatchPlan;
use crate::{
    error::Error,
    online::{Dialer, Invitation, Link, LobbyLink},
    platform::{Host, Level, Services},
    play::{Computer, Game, Notice, Recorder},
};

/// Starts a plan's game, any number of times. For a host, it keeps the server running in between.
pub(crate) struct Launcher {
    pub(crate) plan: MatchPlan,
    services: Services,
    host: Option<Host>,
    /// The count of wrong room codes that the host was last told.
    told_wrong_codes: u64,
}

impl Launcher {
    pub(crate) async fn open(plan: MatchPlan, services: Services) -> Result<Self, Error> {
        let mut host = None;
        if let MatchPlan::Host { name, options } = &plan {
            host = Some(services.network.host(name.clone(), options.clone()).await?);
        }
        Ok(Self { plan, services, host, told_wrong_codes: 0 })
    }

    /// The computer, if it plays, waits for `pause` before each move.
    pub(crate) fn start_game(&self, pause: Duration) -> Result<Game, Error> {
        let mut computer_level = None;
        let game = match self.plan.clone() {
            MatchPlan::Host { name, .. } => self.online(self.seek(name, Wish::Anyone)?),
            MatchPlan::Join { name, wish, .. } => self.online(self.seek(name, wish)?),
            MatchPlan::Watch { room, id, .. } => self.online(Opening::Watch { room, id }),
            MatchPlan::Local { names, first_move } => Game::at_one_keyboard(names, first_move),
            MatchPlan::Computer { name, level, seed, first_move } => {
                computer_level = Some(level);
                Game::against_computer(name, Computer::new(level, seed), first_move, pause)
            }
        };
        Ok(game.recorded_by(Recorder::new(self.services.clone(), computer_level)))
    }

    /// A game against the computer that is not recorded, for a player who waits for an opponent.
    pub(crate) fn start_practice(&self, pause: Duration) -> Option<Game> {
        let (MatchPlan::Host { name, .. } | MatchPlan::Join { name, .. }) = &self.plan else {
            return None;
        };
        let computer = Computer::new(Level::default(), None);
        Some(Game::against_computer(name.clone(), computer, FirstMove::Alternate, pause))
    }

    fn seek(&self, name: Name, wish: Wish) -> Result<Opening, Error> {
        let token = Token::random().map_err(Error::System)?;
        Ok(Opening::Seek { name, room: self.plan.room().cloned(), token, wish })
    }

    fn online(&self, opening: Opening) -> Game {
        let link = Link::new(self.dialer(), opening);
        Game::start(self.plan.mode(), |channels| link.run(channels))
    }

    /// Follows the lobby of an online plan's server, or the plan's room in it.
    pub(crate) fn follow_lobby(&self) -> LobbyLink {
        LobbyLink::start(self.dialer(), self.plan.room().cloned())
    }

    fn dialer(&self) -> Dialer {
        let services = self.services.clone();
        if let Some(host) = &self.host {
            return Dialer::new(services, host.address(), Some(host.key));
        }
        let server = match &self.plan {
            MatchPlan::Join { server, .. } | MatchPlan::Watch { server, .. } => server.clone(),
            _ => Address::default(),
        };
        Dialer::new(services, server, None)
    }

    /// What a friend must type, for a host or for a player in a room.
    pub(crate) fn invitation(&self) -> Option<Invitation> {
        match &self.plan {
            MatchPlan::Host { options, .. } => {
                Some(Invitation::to_host(self.host.as_ref()?, options))
            }
            MatchPlan::Join { server, room: Some(room), .. } => {
                Some(Invitation::to_room(server.clone(), room.clone()))
            }
            _ => None,
        }
    }

    /// What a host should know of their server's key before a friend comes.
    pub(crate) fn key_warning(&self) -> Option<&str> {
        self.host.as_ref()?.warning.as_deref()
    }

    /// Waits until a host should be told of wrong room codes: at the first count, and whenever that
    /// has doubled, so that a guesser cannot fill the screen. Cancelling the wait loses nothing.
    pub(crate) async fn next_warning(&mut self) -> Notice {
        let due = self.told_wrong_codes.saturating_mul(2).max(1);
        if let Some(host) = &mut self.host
            && host.wrong_codes.wait_for(|&count| count >= due).await.is_ok()
        {
            self.told_wrong_codes = *host.wrong_codes.borrow();
            return Notice::WrongCodes(self.told_wrong_codes);
        }
        std::future::pending().await
    }

    /// Fails if a hosted server could not save its last results.
    pub(crate) async fn close(self) -> Result<(), Error> {
        match self.host {
            Some(host) => host.stop().await,
            None => Ok(()),
        }
    }
}
