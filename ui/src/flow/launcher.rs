//! From a matchup to its games.

use std::time::Duration;

use futures_util::future::OptionFuture;
use tictactoe_protocol::{
    rules::{BySeat, FirstMove},
    text::{Name, RoomCode},
    wire::{Opening, Status, Token, Wish},
};
use tokio::sync::mpsc;

use super::activity::{Join, Matchup};
use crate::{
    error::Error,
    online::{Dialer, Handover, HostNews, Hosting, Invitation, Link, LobbyLink, run_match},
    platform::{Host, Services},
    play::{Game, Recorder},
    solver::{Computer, Level},
};

/// Starts a matchup's game, any number of times. For a host, it keeps the server running in between.
pub(crate) struct Launcher {
    pub(crate) matchup: Matchup,
    services: Services,
    hosting: Option<Hosting>,
    /// The sending end of `handovers`, of which each online game gets a copy.
    hand_over: mpsc::Sender<Box<Handover>>,
    handovers: mpsc::Receiver<Box<Handover>>,
}

/// News that comes from outside the game.
pub(crate) enum LauncherEvent {
    Host(HostNews),
    Handover(Box<Handover>),
}

impl Launcher {
    /// A launcher for `matchup`, with the server running if the player hosts.
    pub(crate) async fn open(matchup: Matchup, services: Services) -> Result<Self, Error> {
        let mut hosting = None;
        if let Matchup::Host { name, config } = matchup.clone() {
            hosting = Some(Hosting::start(&services, name.unwrap_or_default(), *config).await?);
        }
        Ok(Self { hosting, ..Self::new(matchup, services) })
    }

    pub(crate) fn new(matchup: Matchup, services: Services) -> Self {
        let (hand_over, handovers) = mpsc::channel(1);
        Self { matchup, services, hosting: None, hand_over, handovers }
    }

    /// Starts the matchup's game. The computer, if it plays, waits for `pause` before each move.
    pub(crate) fn start_game(&self, pause: Duration) -> Result<Game, Error> {
        let mut game = match self.matchup.clone() {
            Matchup::Host { name, .. } => self.seek(name, Wish::Anyone)?,
            Matchup::Join(join) => self.seek(join.name, join.pick.wish())?,
            Matchup::Watch { id, .. } => self.online(Opening::Watch { room: self.room(), id }),
            Matchup::Local { names, first_move } => {
                Game::offline(BySeat(names.0.map(Option::unwrap_or_default)), first_move, None)
            }
            Matchup::Computer { name, level, seed, first_move } => {
                against(Computer::new(level, seed), name, first_move, pause)
            }
        };
        game.recorder = Some(Recorder::new(self.services.clone(), self.level()));
        Ok(game)
    }

    /// A game against the computer that is not recorded, for a player who waits for an opponent.
    pub(crate) fn start_practice(&self, pause: Duration) -> Option<Game> {
        let (Matchup::Host { name, .. } | Matchup::Join(Join { name, .. })) = &self.matchup else {
            return None;
        };
        let computer = Computer::new(Level::default(), None);
        Some(against(computer, name.clone(), FirstMove::Alternate, pause))
    }

    fn seek(&self, name: Option<Name>, wish: Wish) -> Result<Game, Error> {
        let (name, token) = (name.unwrap_or_default(), Token::random().map_err(Error::System)?);
        Ok(self.online(Opening::Seek { name, room: self.room(), token, wish }))
    }

    fn online(&self, opening: Opening) -> Game {
        let link = Link::new(self.dialer(), opening);
        let hand_over = self.hand_over.clone();
        Game::start(self.matchup.mode(), |channels| run_match(link, channels, hand_over))
    }

    /// The computer's level, if the computer is the opponent.
    pub(crate) const fn level(&self) -> Option<Level> {
        let Matchup::Computer { level, .. } = self.matchup else { return None };
        Some(level)
    }

    /// The match's room. A host with a relay has made one up.
    fn room(&self) -> Option<RoomCode> {
        self.host().map_or(self.matchup.room(), |host| host.config.room.clone())
    }

    /// Follows the lobby of an online match's server, or the match's room in it.
    pub(crate) fn follow_lobby(&self) -> LobbyLink {
        LobbyLink::start(self.dialer(), self.room())
    }

    fn dialer(&self) -> Dialer {
        if let Some(host) = self.host() {
            return Dialer::to_host(self.services.clone(), host);
        }
        self.matchup.server().cloned().unwrap_or_default().dialer(&self.services)
    }

    /// What a friend must type now: for a host, or for a player in a room of a server that has
    /// given this `status`. In someone else's hosted room, the opponent is that host.
    pub(crate) fn invitation(&self, status: Option<Status>) -> Option<Invitation> {
        if let Some(host) = self.host() {
            return Some(Invitation::to_host(host));
        }
        let status = status.filter(|status| !status.is_host)?;
        let address = self.matchup.server()?.destination().address;
        let mut invitation = Invitation::to_server(address, Some(self.room()?));
        invitation.has_ssh = status.has_ssh;
        Some(invitation)
    }

    /// Waits for news from outside the game. Cancel safe.
    pub(crate) async fn next(&mut self) -> LauncherEvent {
        let hosted = OptionFuture::from(self.hosting.as_mut().map(Hosting::next_news));
        tokio::select! {
            biased;
            Some(news) = hosted => LauncherEvent::Host(news),
            Some(handover) = self.handovers.recv() => LauncherEvent::Handover(handover),
        }
    }

    fn host(&self) -> Option<&Host> {
        self.hosting.as_ref().map(|hosting| &hosting.host)
    }

    /// Stops a host's server. Fails if that could not save its last results.
    pub(crate) async fn close(self) -> Result<(), Error> {
        match self.hosting {
            Some(hosting) => hosting.host.stop().await,
            None => Ok(()),
        }
    }
}

fn against(computer: Computer, name: Option<Name>, first_move: FirstMove, pause: Duration) -> Game {
    let names = BySeat([name, "Computer".parse().ok()].map(Option::unwrap_or_default));
    Game::offline(names, first_move, Some((computer, pause)))
}
