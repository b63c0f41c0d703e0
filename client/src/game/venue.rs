//! From a plan to a game.

use std::time::Duration;

use tictactoe_protocol::{
    rules::{BySeat, Seat},
    text::Address,
    wire::ClientMessage,
};

use super::{Game, offline::Offline};
use crate::{
    failure::Failure,
    net::{self, Host, Invitation},
    setup::{Kind, Plan},
    solver::Computer,
    state::{Mode, Session},
};

/// A plan that is ready to play, any number of times. It keeps a hosted server running.
pub(crate) struct Venue {
    pub(crate) plan: Plan,
    host: Option<Host>,
}

impl Venue {
    pub(crate) async fn open(plan: Plan) -> Result<Self, Failure> {
        let host = match plan.kind {
            Kind::Host => Some(Host::start(plan.host.clone()).await?),
            _ => None,
        };
        Ok(Self { plan, host })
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
            Mode::Online => {
                let join = ClientMessage::Join { name: names[Seat::One].clone() };
                return Game::start(session, |line| net::link(self.address(), join, line));
            }
            Mode::OneKeyboard => None,
            Mode::Computer => {
                names[Seat::Two] = "Computer".parse().unwrap_or_default();
                Some(Computer::new(plan.level, plan.seed))
            }
        };
        let offline = Offline { names, first_move: plan.first_move, computer, pause };
        Game::start(session, |line| offline.run(line))
    }

    fn address(&self) -> Address {
        self.host.as_ref().map_or_else(|| self.plan.server(), |host| host.address.clone())
    }

    pub(crate) async fn close(self) {
        if let Some(host) = self.host {
            host.stop().await;
        }
    }
}
