//! Looking for nearby games.

use tictactoe_protocol::wire::Wish;
use tokio::sync::watch;

use super::NearbyGame;
use crate::{
    error::{ConnectError, Error},
    flow::Plan,
    platform::Network,
};

/// A search in progress. Dropping it ends it.
pub(crate) struct Search(watch::Receiver<Vec<NearbyGame>>);

impl Search {
    pub(crate) const INSTEAD: &str = "Nobody is hosting on this machine. Looking nearby.";

    pub(crate) fn start(network: &dyn Network) -> Option<Self> {
        network.nearby().map(Self)
    }

    /// Starts one only if `plan` is a `join` with no address, and found nothing on this machine.
    pub(crate) fn after(plan: &Plan, error: &Error, network: &dyn Network) -> Option<Self> {
        match (plan, error) {
            (
                Plan::Join { address: None, wish: Wish::Anyone, .. },
                Error::Connect(_, ConnectError::Refused),
            ) => Self::start(network),
            _ => None,
        }
    }

    /// The list, when it next changes. Cancelling the wait loses nothing.
    pub(crate) async fn next(&mut self) -> Vec<NearbyGame> {
        if self.0.changed().await.is_err() {
            return std::future::pending().await;
        }
        self.0.borrow_and_update().clone()
    }
}
