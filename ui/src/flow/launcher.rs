//! From a plan to a game.

use std::{future::pending, time::Duration};

use futures_util::{TryFutureExt, future::OptionFuture};
use tictactoe_protocol::{
    rules::FirstMove,
    text::{Destination, Name, RoomCode},
    wire::{Opening, Status, Token, Wish},
};

use super::plan::MatchPlan;
use crate::{
    error::Error,
    online::{Dialer, Invitation, Link, LobbyLink},
    platform::{Host, Level, Services},
    play::{Computer, Event, Game, Notice, Recorder},
};

/// Starts a plan's game, any number of times. For a host, it keeps the server running in between.
pub(crate) struct Launcher {
    pub(crate) plan: MatchPlan,
    services: Services,
    host: Option<Host>,
    /// The count of wrong room codes that the host was last told.
    told_wrong_codes: u64,
}

/// What a host's server has to tell, apart from the match.
pub(crate) enum HostNews {
    Warning(Notice),
    /// The ways to the server may have changed.
    Invitation(Invitation),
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
        Ok(Opening::Seek { name, room: self.room(), token, wish })
    }

    fn online(&self, opening: Opening) -> Game {
        let link = Link::new(self.dialer(), opening);
        // A host takes a seat only once there is a line to send.
        let opened = OptionFuture::from(self.host.as_ref().map(Host::opened));
        Game::start(self.plan.mode(), |mut channels| async move {
            match channels.unless_left(opened).await {
                Some(Some(Err(error))) => channels.report(Event::Failed(error)).await,
                Some(_) => link.run(channels).await,
                None => {}
            }
        })
    }

    fn room(&self) -> Option<RoomCode> {
        self.host.as_ref().map_or(self.plan.room(), Host::room).cloned()
    }

    /// Follows the lobby of an online plan's server, or the plan's room in it.
    pub(crate) fn follow_lobby(&self) -> LobbyLink {
        LobbyLink::start(self.dialer(), self.room())
    }

    fn dialer(&self) -> Dialer {
        let services = self.services.clone();
        if let Some(host) = &self.host {
            return Dialer::to_host(services, host);
        }
        let server = match &self.plan {
            MatchPlan::Join { server, .. } | MatchPlan::Watch { server, .. } => server.clone(),
            _ => Destination::default(),
        };
        Dialer::new(services, server)
    }

    /// What a friend must type now: for a host, or for a player in a room of a server that has
    /// given this `status`. In someone else's hosted room, the opponent is that host.
    pub(crate) fn invitation(&self, status: Option<Status>) -> Option<Invitation> {
        if let Some(host) = &self.host {
            return Some(Invitation::to_host(host));
        }
        let MatchPlan::Join { server, room: Some(room), .. } = &self.plan else { return None };
        let status = status.filter(|status| !status.is_host)?;
        let mut invitation = Invitation::to_room(server.address.clone(), room.clone());
        invitation.has_ssh = status.has_ssh;
        Some(invitation)
    }

    /// What a host should know of their server's key before a friend comes.
    pub(crate) fn key_warning(&self) -> Option<&str> {
        self.host.as_ref()?.warning.as_deref()
    }

    /// Waits for news of a host's server. Wrong room codes are news at the first count, and whenever
    /// that has doubled, so that a guesser cannot fill the screen. Cancelling the wait loses nothing.
    pub(crate) async fn next_news(&mut self) -> HostNews {
        let Some(host) = &mut self.host else { return pending().await };
        let due = self.told_wrong_codes.saturating_mul(2).max(1);
        let guessed = host.wrong_codes.wait_for(|&count| count >= due).map_ok(|count| *count);
        tokio::select! {
            Ok(count) = guessed => {
                self.told_wrong_codes = count;
                HostNews::Warning(Notice::WrongCodes(count))
            }
            Ok(()) = host.reach.changed() => HostNews::Invitation(Invitation::to_host(host)),
            else => pending().await,
        }
    }

    /// Fails if a hosted server could not save its last results.
    pub(crate) async fn close(self) -> Result<(), Error> {
        match self.host {
            Some(host) => host.stop().await,
            None => Ok(()),
        }
    }
}
