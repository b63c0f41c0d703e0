//! A server that the program runs for the player, and the ways by which friends reach it.

use std::{net::SocketAddr, sync::Arc};

use tictactoe_protocol::{
    config::Config,
    text::{Address, InviteCode, OwnAddress},
    tls::Fingerprint,
    tournament::Controls,
};
use tokio::{
    sync::{oneshot, watch},
    task::JoinHandle,
};

use crate::error::Error;

/// A running server that belongs to this player.
pub struct Host {
    pub config: Config,
    pub listening: SocketAddr,
    /// Where this player reaches the server.
    pub address: Address,
    /// What the server asks of everyone, if it has a relay.
    pub code: Option<InviteCode>,
    /// How friends can reach the server, as that changes.
    pub reach: watch::Receiver<Reach>,
    pub key: Fingerprint,
    /// The fingerprint that `ssh` shows a friend, if the server takes `ssh`.
    pub ssh_key: Option<String>,
    /// How many wrong room codes have come. The count moves only once someone is guessing.
    pub wrong_codes: watch::Receiver<u64>,
    /// The organiser's hold on the tournament, if the server runs one.
    pub controls: Option<Controls>,
    /// Dropping this stops the server.
    pub stop: oneshot::Sender<()>,
    /// Ends once the server has stopped and saved.
    pub task: JoinHandle<Result<(), Error>>,
}

/// How friends can reach a host at one moment.
#[derive(Clone, Debug)]
pub struct Reach {
    /// This machine's addresses, the best first.
    pub own_addresses: Vec<OwnAddress>,
    pub relay: Option<RelayState>,
}

#[derive(Clone, Debug)]
pub enum RelayState {
    /// The first attempt is under way.
    Opening,
    /// The first attempt has failed, and there will be no other.
    Failed(Arc<dyn std::error::Error + Send + Sync>),
    /// The host has dialled this address, and met its own key.
    Open(Address),
    /// The same, but friends were first given another address.
    Moved(Address),
    /// The relay was open, and the host is trying to get it back.
    Lost(Arc<dyn std::error::Error + Send + Sync>),
}

impl Reach {
    /// Fails if friends can never come through the relay.
    pub(crate) fn check_relay(&self) -> Result<(), Error> {
        match &self.relay {
            Some(RelayState::Failed(cause)) => Err(Error::Host(Box::new(Arc::clone(cause)))),
            _ => Ok(()),
        }
    }
}

impl Host {
    /// Stops the server, and returns once the friend has been sent the end of the match.
    pub(crate) async fn stop(self) -> Result<(), Error> {
        drop(self.stop);
        self.task.await.map_err(|error| Error::System(error.into()))?
    }
}
