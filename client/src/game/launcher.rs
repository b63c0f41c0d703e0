//! From a plan to a game.

use std::time::Duration;

use fastrand::Rng;
use tictactoe_protocol::{
    rules::{BySeat, Seat},
    tls::{Connector, Identity},
    wire::{ClientMessage, Token},
};

use super::{Game, offline::Offline};
use crate::{
    error::Error,
    net::{Dialer, Host, Invitation, Link, Trust, fetch_scores},
    profile::Profile,
    setup::{Kind, Plan},
    solver::Computer,
    state::{Event, Leaderboard, Mode, Session},
};

/// A plan that is ready to play, any number of times. It keeps a hosted server running.
pub(crate) struct Launcher {
    pub(crate) plan: Plan,
    profile: Profile,
    host: Option<Host>,
}

impl Launcher {
    pub(crate) async fn open(plan: Plan, profile: Profile) -> Result<Self, Error> {
        let mut host = None;
        if plan.kind == Kind::Host {
            let mut config = plan.host.clone();
            config.data_dir = Some(profile.dir().create()?.to_owned());
            host = Some(Host::start(config, plan.room.as_ref()).await?);
        }
        Ok(Self { plan, profile, host })
    }

    pub(crate) fn invitation(&self) -> Option<&Invitation> {
        self.host.as_ref().map(|host| &host.invitation)
    }

    /// The computer, if it plays, waits for `pause` before each move.
    pub(crate) fn start_game(&self, pause: Duration) -> Game {
        let plan = &self.plan;
        let mut names = BySeat::from_fn(|seat| plan.names[seat].clone().unwrap_or_default());
        let session = Session::new(plan.kind.mode());
        let computer = match session.mode() {
            Mode::Online | Mode::Watch => {
                let link = self.link();
                return Game::start(session, |channels| async {
                    match link {
                        Ok(link) => link.run(channels).await,
                        Err(error) => channels.report(Event::Failed(error)).await,
                    }
                });
            }
            Mode::OneKeyboard => None,
            Mode::Computer => {
                names[Seat::Two] = "Computer".parse().unwrap_or_default();
                Some(Computer::new(plan.level, plan.seed))
            }
        };
        let offline = Offline { names, first_move: plan.first_move, computer, pause };
        Game::start(session, |channels| offline.run(channels))
    }

    fn link(&self) -> Result<Link, Error> {
        let room = self.plan.room.clone();
        let opening = match self.plan.kind {
            Kind::Watch => ClientMessage::Watch { room, id: None },
            _ => {
                let name = self.plan.names[Seat::One].clone().unwrap_or_default();
                ClientMessage::Join { name, room, token: Token::random().map_err(Error::System)? }
            }
        };
        Ok(Link::new(self.dialer(&self.profile.identity()?)?, opening, Rng::new()))
    }

    pub(crate) fn leaderboard(&self) -> impl Future<Output = Result<Leaderboard, Error>> + use<> {
        let asker = self.profile.identity().map_err(Error::from);
        let asker =
            asker.and_then(|identity| Ok((identity.fingerprint(), self.dialer(&identity)?)));
        let top = self.plan.top;
        async move {
            let (own, dialer) = asker?;
            Ok(Leaderboard { own, rows: fetch_scores(dialer, top).await? })
        }
    }

    fn dialer(&self, identity: &Identity) -> Result<Dialer, Error> {
        let tls = Connector::new(identity).map_err(Error::System)?;
        Ok(match &self.host {
            Some(host) => Dialer::new(host.address.clone(), tls, Trust::Only(host.key)),
            None => Dialer::new(self.plan.server(), tls, Trust::Remembered(self.profile.clone())),
        })
    }

    /// Fails if a hosted server could not save its last results.
    pub(crate) async fn close(self) -> Result<(), Error> {
        match self.host {
            Some(host) => Ok(host.stop().await?),
            None => Ok(()),
        }
    }
}
