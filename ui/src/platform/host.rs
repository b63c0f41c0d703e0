//! A server that the program runs for the player, and the ways by which friends reach it.

use std::{
    net::{IpAddr, SocketAddr},
    sync::Arc,
};

use tictactoe_protocol::{
    rules::FirstMove,
    text::{Address, InviteCode, RelayAddress, RoomCode},
    tls::Fingerprint,
    wire::Terms,
};
use tokio::{
    sync::{oneshot, watch},
    task::JoinHandle,
};

use super::Desk;
use crate::error::Error;

/// How a host's server runs.
#[derive(Clone, Debug)]
pub struct HostOptions {
    /// The server's only room. Without a room or a relay, its match is public.
    pub room: Option<RoomCode>,
    /// Where to listen, if the player has said. The default is every interface, or with a relay loopback.
    pub listen: Option<Address>,
    /// The relay through which friends come. The server then makes up a code, in place of a room.
    pub via: Option<RelayAddress>,
    /// Who opens each round.
    pub first_move: FirstMove,
    /// The turn clock and the grace time.
    pub terms: Terms,
    /// Whether the friend may come with `ssh`.
    pub ssh: bool,
    /// Runs a tournament of this many minutes, in place of a match.
    pub tournament: Option<u32>,
}

impl HostOptions {
    /// The default grace time with a relay. An `ssh` connection that has lost bytes comes back only
    /// at TCP's next retry, which can double an outage. This is enough for an outage of 45 s.
    pub const RELAYED_GRACE_SECONDS: u32 = 90;

    /// The longest tournament, in minutes.
    pub const MAX_MINUTES: u32 = 24 * 60;

    /// A tournament's defaults. Its clocks are short, so that nobody holds up the room.
    pub fn for_tournament() -> Self {
        let terms = Terms { turn_seconds: 20, grace_seconds: 15 };
        Self { terms, tournament: Some(10), ..Self::default() }
    }

    /// Whether the server turns away friends from beyond this machine's networks. With no code
    /// to ask for, the server would otherwise seat the first comer from anywhere.
    pub const fn is_for_own_network(&self) -> bool {
        self.room.is_none() && self.listen.is_none() && self.via.is_none()
    }

    /// Whether friends can come to this machine itself, and not only through a relay.
    pub const fn takes_direct_connections(&self) -> bool {
        self.via.is_none() || self.listen.is_some()
    }
}

impl Default for HostOptions {
    fn default() -> Self {
        Self {
            room: None,
            listen: None,
            via: None,
            first_move: FirstMove::Alternate,
            // Friends need no clock.
            terms: Terms { turn_seconds: 0, grace_seconds: 60 },
            ssh: true,
            tournament: None,
        }
    }
}

/// A running server that belongs to this player.
pub struct Host {
    /// How the server runs.
    pub options: HostOptions,
    /// Where the server listens.
    pub listening: SocketAddr,
    /// Where this player reaches the server.
    pub address: Address,
    /// What the server asks of everyone, if it has a relay.
    pub code: Option<InviteCode>,
    /// How friends can reach the server, as that changes.
    pub reach: watch::Receiver<Reach>,
    /// The server's key.
    pub key: Fingerprint,
    /// The fingerprint that `ssh` shows a friend, if the server takes `ssh`.
    pub ssh_key: Option<String>,
    /// What is wrong with the server's key, if anything.
    pub warning: Option<String>,
    /// How many wrong room codes have come. The count moves only once someone is guessing.
    pub wrong_codes: watch::Receiver<u64>,
    /// The organiser's hold on the tournament, if the server runs one.
    pub desk: Option<Desk>,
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
    /// How things stand with the relay, if there is one.
    pub relay: Option<RelayState>,
}

/// One of this machine's addresses.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct OwnAddress {
    /// The address.
    pub ip: IpAddr,
    /// The name of its interface, such as `wlan0`.
    pub interface: String,
}

/// How things stand between a host and its relay.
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
    /// The room in which the server's matches are.
    pub(crate) fn room(&self) -> Option<&RoomCode> {
        self.code.as_ref().map(InviteCode::room).or(self.options.room.as_ref())
    }

    /// Waits until friends can first come, which takes a moment with a relay. Fails if they never can.
    pub(crate) fn opened(&self) -> impl Future<Output = Result<(), Error>> + use<> {
        let mut reach = self.reach.clone();
        async move {
            let _ = reach.wait_for(|reach| !matches!(reach.relay, Some(RelayState::Opening))).await;
            reach.borrow().check_relay()
        }
    }

    /// Returns once the friend has been sent the end of the match.
    pub(crate) async fn stop(self) -> Result<(), Error> {
        drop(self.stop);
        self.task.await.map_err(|error| Error::System(error.into()))?
    }
}
