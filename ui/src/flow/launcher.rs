//! From a plan to a game.

use std::time::Duration;

use tictactoe_protocol::{
    rules::{BySeat, FirstMove},
    text::Name,
    wire::{Opening, Rejection, Token, Wish},
};

use tokio::sync::mpsc;

use super::Plan;
use crate::{
    error::Error,
    online::{Dialer, Invitation, Leaderboard, Link, LobbyLink, fetch_scores},
    platform::{Host, Services},
    play::{Computer, Event, Game, Level, Mode, Notice, Offline, Recorder},
};

/// Starts a plan's game, any number of times. For a host, it keeps the server running in between.
pub(crate) struct Launcher {
    pub(crate) plan: Plan,
    services: Services,
    host: Option<Host>,
    /// The count of wrong room codes that the host was last told.
    told_wrong_codes: u64,
}

impl Launcher {
    pub(crate) async fn open(plan: Plan, services: Services) -> Result<Self, Error> {
        let host = match &plan {
            Plan::Host { name, options } => Some(
                services.network.host(name.clone().unwrap_or_default(), options.clone()).await?,
            ),
            _ => None,
        };
        Ok(Self { plan, services, host, told_wrong_codes: 0 })
    }

    /// What a friend must type, for a host or for a player in a room.
    pub(crate) fn invitation(&self) -> Option<Invitation> {
        match (&self.host, &self.plan) {
            (Some(host), _) => Some(host.invitation.clone()),
            (None, Plan::Join { room: Some(room), .. }) => {
                Some(Invitation::to_room(self.plan.server()?, room.clone()))
            }
            _ => None,
        }
    }

    /// What a host should know before a friend comes.
    pub(crate) fn warning(&self) -> Option<&str> {
        self.host.as_ref()?.warning.as_deref()
    }

    /// Waits until a host should be told of wrong room codes: at the first count, and whenever that
    /// has doubled, so that a guesser cannot fill the screen. Cancelling the wait loses nothing.
    pub(crate) async fn next_warning(&mut self) -> Notice {
        let due = self.told_wrong_codes.saturating_mul(2).max(1);
        if let Some(host) = &mut self.host
            && let Ok(count) =
                host.wrong_codes.wait_for(|&count| count >= due).await.map(|count| *count)
        {
            self.told_wrong_codes = count;
            return Notice::WrongCodes(count);
        }
        std::future::pending().await
    }

    /// Follows the lobby, or the plan's room in it.
    pub(crate) fn follow_lobby(&self) -> LobbyLink {
        LobbyLink::start(self.dialer(), self.plan.room().cloned())
    }

    /// A game against the computer, for a player who is waiting for an opponent.
    pub(crate) fn start_practice(&self, pause: Duration) -> Game {
        let names = [self.plan.own_name().cloned(), "Computer".parse().ok()];
        offline(names, FirstMove::Alternate, Some(Computer::new(Level::default(), None)), pause)
    }

    /// The computer, if it plays, waits for `pause` before each move.
    pub(crate) fn start_game(&self, pause: Duration) -> Game {
        let room = self.plan.room().cloned();
        let seek = |name: Option<Name>, wish| {
            let token = Token::random().map_err(Error::System)?;
            Ok(Opening::Seek { name: name.unwrap_or_default(), room: room.clone(), token, wish })
        };
        let mut game = match self.plan.clone() {
            Plan::Host { name, .. } => self.online(Mode::Online, seek(name, Wish::Anyone)),
            Plan::Join { name, wish, .. } => self.online(Mode::Online, seek(name, wish)),
            Plan::Watch { id, .. } => self.online(Mode::Watch, Ok(Opening::Watch { room, id })),
            // The front ends show these themselves.
            Plan::Scores { .. } | Plan::Lobby { .. } | Plan::Record { .. } | Plan::ScreenReader => {
                self.online(Mode::Watch, Err(Error::Rejected(Rejection::NoMatch)))
            }
            Plan::Local { names, first_move } => offline(names.0, first_move, None, pause),
            Plan::Computer { name, level, seed, first_move } => offline(
                [name, "Computer".parse().ok()],
                first_move,
                Some(Computer::new(level, seed)),
                pause,
            ),
        };
        let level = if let Plan::Computer { level, .. } = self.plan { Some(level) } else { None };
        game.recorder = Some(Recorder::new(self.services.clone(), level));
        game
    }

    fn online(&self, mode: Mode, opening: Result<Opening, Error>) -> Game {
        let dialer = self.dialer();
        Game::start(mode, |channels| async {
            match opening {
                Ok(opening) => Link::new(dialer, opening).run(channels).await,
                Err(error) => channels.report(Event::Failed(error)).await,
            }
        })
    }

    pub(crate) fn leaderboard(
        &self,
        top: u32,
    ) -> impl Future<Output = Result<Leaderboard, Error>> + use<> {
        let (own, dialer) = (self.services.network.player_id(), self.dialer());
        let (network, is_this_machine) = (
            self.services.network.clone(),
            matches!(self.plan, Plan::Scores { address: None, .. }),
        );
        async move {
            let rows = match fetch_scores(dialer, top).await {
                Err(error @ Error::Connect(..)) if is_this_machine => {
                    network.hosted_scores(top)?.ok_or(error)?
                }
                rows => rows?,
            };
            Ok(Leaderboard { own: own?, rows })
        }
    }

    fn dialer(&self) -> Dialer {
        let services = self.services.clone();
        match &self.host {
            Some(host) => Dialer::new(services, host.address.clone(), Some(host.key)),
            None => Dialer::new(services, self.plan.server().unwrap_or_default(), None),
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

fn offline(
    names: [Option<Name>; 2],
    first_move: FirstMove,
    computer: Option<Computer>,
    pause: Duration,
) -> Game {
    let mode = if computer.is_some() { Mode::Computer } else { Mode::OneKeyboard };
    let (to_undo, undo) = mpsc::channel(1);
    let offline = Offline {
        undo,
        names: BySeat(names.map(Option::unwrap_or_default)),
        first_move,
        computer,
        pause,
    };
    let mut game = Game::start(mode, |channels| offline.run(channels));
    game.undo = Some(to_undo);
    game
}
