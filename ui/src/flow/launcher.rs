//! From a plan to a game.

use std::{future::pending, time::Duration};

use futures_util::future::OptionFuture;
use tictactoe_protocol::{
    rules::FirstMove,
    text::{Destination, Name, RoomCode},
    wire::{Opening, Status, Token, Wish},
};

use super::plan::MatchPlan;
use crate::{
    error::Error,
    online::{Dialer, HostNews, Hosting, Invitation, Link, LobbyLink, run_match},
    platform::{Host, Services},
    play::{Event, Game, Recorder},
    solver::{Computer, Level},
};

/// Starts a plan's game, any number of times. For a host, it keeps the server running in between.
pub(crate) struct Launcher {
    pub(crate) plan: MatchPlan,
    services: Services,
    hosting: Option<Hosting>,
}

impl Launcher {
    pub(crate) async fn open(plan: MatchPlan, services: Services) -> Result<Self, Error> {
        let mut hosting = None;
        if let MatchPlan::Host { name, options } = &plan {
            hosting = Some(Hosting::start(&services, name.clone(), options.clone()).await?);
        }
        Ok(Self { plan, services, hosting })
    }

    /// The computer, if it plays, waits for `pause` before each move.
    pub(crate) fn start_game(&self, pause: Duration) -> Result<Game, Error> {
        let mut computer_level = None;
        let game = match self.plan.clone() {
            MatchPlan::Host { name, .. } => self.online(self.seek(name, Wish::Anyone)?),
            MatchPlan::Join { name, wish, .. } => self.online(self.seek(name, wish)?),
            MatchPlan::Watch { room, id, .. } => self.online(Opening::Watch { room, id }),
            // A tournament keeps its own score, and knows its entrants by name alone.
            MatchPlan::Paired { table, .. } => {
                let mut game = self.online(Opening::Sit { token: table.token, id: table.id });
                game.session.is_in_tournament = true;
                return Ok(game);
            }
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
        Ok(Opening::Seek { name, room: self.room(), token, wish })
    }

    fn online(&self, opening: Opening) -> Game {
        let link = Link::new(self.dialer(), opening);
        // A host takes a seat only once there is a line to send.
        let opened = OptionFuture::from(self.host().map(Host::opened));
        Game::start(self.plan.mode(), |mut channels| async move {
            match channels.unless_left(opened).await {
                Some(Some(Err(error))) => channels.report(Event::Failed(error)).await,
                Some(_) => run_match(link, channels).await,
                None => {}
            }
        })
    }

    fn room(&self) -> Option<RoomCode> {
        self.host().map_or(self.plan.room(), |host| host.config.room.as_ref()).cloned()
    }

    /// Follows the lobby of an online plan's server, or the plan's room in it.
    pub(crate) fn follow_lobby(&self) -> LobbyLink {
        LobbyLink::start(self.dialer(), self.room())
    }

    fn dialer(&self) -> Dialer {
        let services = self.services.clone();
        if let Some(host) = self.host() {
            return Dialer::to_host(services, host);
        }
        let server = match &self.plan {
            MatchPlan::Join { server, .. } | MatchPlan::Watch { server, .. } => server.clone(),
            MatchPlan::Paired { server, table } => {
                return Dialer::new(services, server.clone()).with_key(table.server_key);
            }
            _ => Destination::default(),
        };
        Dialer::new(services, server)
    }

    /// What a friend must type now: for a host, or for a player in a room of a server that has
    /// given this `status`. In someone else's hosted room, the opponent is that host.
    pub(crate) fn invitation(&self, status: Option<Status>) -> Option<Invitation> {
        if let Some(host) = self.host() {
            return Some(Invitation::to_host(host));
        }
        let MatchPlan::Join { server, room: Some(room), .. } = &self.plan else { return None };
        let status = status.filter(|status| !status.is_host)?;
        let mut invitation = Invitation::to_server(server.address.clone(), Some(room.clone()));
        invitation.has_ssh = status.has_ssh;
        Some(invitation)
    }

    /// What a host should know of their server's key before a friend comes.
    pub(crate) fn key_warning(&self) -> Option<&str> {
        self.host()?.warning.as_deref()
    }

    /// Waits for news of a host's server. Cancelling the wait loses nothing.
    pub(crate) async fn next_news(&mut self) -> HostNews {
        match &mut self.hosting {
            Some(hosting) => hosting.next_news().await,
            None => pending().await,
        }
    }

    fn host(&self) -> Option<&Host> {
        self.hosting.as_ref().map(|hosting| &hosting.host)
    }

    /// Fails if a hosted server could not save its last results.
    pub(crate) async fn close(self) -> Result<(), Error> {
        match self.hosting {
            Some(hosting) => hosting.host.stop().await,
            None => Ok(()),
        }
    }
}
