//! Games on the player's own network: the search for them, and how each is shown.

use std::{future::pending, time::Duration};

use futures_util::future::OptionFuture;
use serde_json::{Value, json};
use tictactoe_protocol::{text::Address, wire::Announcement};
use tokio::{
    sync::watch,
    time::{Instant, sleep_until},
};

use crate::{
    error::Error,
    platform::{NearbyGame, Network},
};

/// A search in progress, which ends when this is dropped.
pub(crate) struct Search {
    games: watch::Receiver<Vec<NearbyGame>>,
    /// The error that stands if no game has been found by that time.
    failure: Option<(Error, Instant)>,
}

impl Search {
    pub(crate) const INSTEAD: &str = "Nobody is hosting on this machine. Looking nearby.";

    pub(crate) fn start(network: &dyn Network) -> Option<Self> {
        Some(Self { games: network.nearby()?, failure: None })
    }

    /// Makes the search fail with `error`, unless it finds a game soon.
    pub(crate) fn in_place_of(self, error: Error) -> Self {
        Self { failure: Some((error, Instant::now() + NearbyGame::SEARCH_TIME)), ..self }
    }

    /// The list, when it next changes. Cancel safe.
    pub(crate) async fn next(&mut self) -> Result<Vec<NearbyGame>, Error> {
        let deadline = self.failure.as_ref().map(|&(_, deadline)| sleep_until(deadline));
        tokio::select! {
            biased;
            Ok(()) = self.games.changed() => self.failure = None,
            Some(()) = OptionFuture::from(deadline) => {}
            else => pending().await,
        }
        match self.failure.take() {
            Some((error, _)) => Err(error),
            None => Ok(self.games.borrow_and_update().clone()),
        }
    }
}

impl NearbyGame {
    /// How long it takes for all the games that are there to be heard.
    pub const SEARCH_TIME: Duration = Duration::from_secs(2);

    /// `Flor's game`
    pub fn title(&self) -> String {
        let Announcement { name, is_host, .. } = &self.announcement;
        let name = name.shown();
        if *is_host { format!("{name}'s game") } else { name.into() }
    }

    /// What choosing the game does, and where: `join at 192.168.1.5`.
    pub fn summary(&self) -> String {
        let action = match self.announcement {
            Announcement { is_host: false, .. } => "server",
            Announcement { is_full: true, .. } => "watch",
            _ => "join",
        };
        let code = if self.announcement.needs_room { " with a code" } else { "" };
        match self.address.host() {
            Some(host) if self.address.port() == Address::DEFAULT_PORT => {
                format!("{action}{code} at {host}")
            }
            _ => format!("{action}{code} at {}", self.address),
        }
    }

    /// The game's entry in `nearby --json`.
    pub fn json(&self) -> Value {
        json!({
            "name": self.announcement.name,
            "address": self.address.to_string(),
            "needs_room": self.announcement.needs_room,
            "full": self.announcement.is_full,
            "dedicated": !self.announcement.is_host,
        })
    }
}
