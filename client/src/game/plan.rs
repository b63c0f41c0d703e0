//! What the player asked for, from the command line or the menu, and how it becomes a game.

use tictactoe_protocol::{
    text::{Address, Name},
    wire::ClientMessage,
};
use tictactoe_server::Config;

use super::Game;
use crate::{
    failure::Failure,
    net::{self, Host, Invitation},
    state::Session,
};

#[derive(Clone, Debug)]
pub(crate) struct Plan {
    pub(crate) kind: Kind,
    /// The people at this keyboard. The front end asks for those that are missing.
    pub(crate) names: Vec<Name>,
}

#[derive(Clone, Debug)]
pub(crate) enum Kind {
    Host(Config),
    Join(Address),
}

impl Plan {
    pub(crate) fn new(kind: Kind, names: impl IntoIterator<Item = Name>) -> Self {
        Self { kind, names: names.into_iter().collect() }
    }
}

impl Kind {
    pub(crate) fn host_config() -> Config {
        let mut config = Config::default();
        config.single_match = true;
        config
    }
}

/// A plan that is ready to play, any number of times. It keeps a hosted server running.
pub(crate) struct Venue {
    plan: Plan,
    host: Option<Host>,
}

impl Venue {
    pub(crate) async fn open(plan: Plan) -> Result<Self, Failure> {
        let host = match &plan.kind {
            Kind::Host(config) => Some(Host::start(config.clone()).await?),
            Kind::Join(_) => None,
        };
        Ok(Self { plan, host })
    }

    pub(crate) fn invitation(&self) -> Option<&Invitation> {
        self.host.as_ref().map(|host| &host.invitation)
    }

    pub(crate) fn start_game(&self) -> Game {
        let name = self.plan.names.first().cloned().unwrap_or_default();
        let address = match (&self.host, &self.plan.kind) {
            (Some(host), _) => host.address.clone(),
            (None, Kind::Join(address)) => address.clone(),
            (None, Kind::Host(_)) => Address::default(),
        };
        Game::start(Session::default(), |line| {
            net::link(address, ClientMessage::Join { name }, line)
        })
    }

    pub(crate) async fn close(self) {
        if let Some(host) = self.host {
            host.stop().await;
        }
    }
}
