//! How the ui reaches a server. The sockets and the keys are the program's.

use std::{
    net::{IpAddr, Ipv4Addr, SocketAddr},
    time::Duration,
};

use futures_util::future::BoxFuture;
use tictactoe_protocol::{
    rules::FirstMove,
    text::{Address, Name, RoomCode},
    tls::Fingerprint,
    wire::{Announcement, Standing, Terms, Transport},
};
use tokio::{
    sync::{oneshot, watch},
    task::JoinHandle,
};

use crate::error::Error;

/// A private stream to a server, ready for the preamble, and the key that the server has proved.
pub type Secured = (Box<dyn Transport>, Fingerprint);

/// Decides whether to go on with a server, given the key that it has proved.
pub type KeyCheck = Box<dyn Fn(Fingerprint) -> Result<(), Error> + Send + Sync>;

/// A player's way to servers.
pub trait Network: Send + Sync {
    /// The id that servers know this player by.
    fn player_id(&self) -> Result<Fingerprint, Error>;

    /// The number from which a player who has chosen no name gets a neutral name. Nobody must be able
    /// to work the number out from what is public.
    fn name_seed(&self) -> Result<u32, Error>;

    /// Connects, and gives up if nothing at `address` has picked up within `dial_time`.
    /// A server whose key fails `check` is shown nothing of the player's, and that error is returned.
    fn connect<'a>(
        &'a self,
        address: &'a Address,
        dial_time: Duration,
        check: KeyCheck,
    ) -> BoxFuture<'a, Result<Secured, Error>>;

    /// The games on the player's own network as they come and go, if that network can be searched.
    /// The search ends when the receiver is dropped.
    fn nearby(&self) -> Option<watch::Receiver<Vec<NearbyGame>>> {
        None
    }

    /// The leaderboard of the matches that the player has hosted, if there are any.
    fn hosted_scores(&self, _top: u32) -> Result<Option<Vec<Standing>>, Error> {
        Ok(None)
    }

    /// Starts a server for the player and one friend, and announces it under the player's name.
    fn host(&self, _name: Name, _options: HostOptions) -> BoxFuture<'_, Result<Host, Error>> {
        Box::pin(async { Err(Error::Host("a match cannot be hosted from here".into())) })
    }
}

/// A game that has been announced on the player's network.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct NearbyGame {
    /// Never used again in one search.
    pub id: u64,
    /// Where the game says that it is.
    pub address: Address,
    /// What the game says of itself.
    pub announcement: Announcement,
}

/// How a host's server runs.
#[derive(Clone, Debug)]
pub struct HostOptions {
    /// The server's only room. Without a room, its match is public.
    pub room: Option<RoomCode>,
    /// Where to listen, if the player has said. The default is every interface.
    pub listen: Option<Address>,
    /// Who opens each round.
    pub first_move: FirstMove,
    /// The turn clock and the grace time.
    pub terms: Terms,
    /// Whether the friend may come with `ssh`.
    pub ssh: bool,
}

impl HostOptions {
    /// Whether the server turns away friends from beyond this machine's networks. With no room
    /// code to ask for, the server would otherwise seat the first comer from anywhere.
    pub const fn is_for_own_network(&self) -> bool {
        self.room.is_none() && self.listen.is_none()
    }
}

impl Default for HostOptions {
    fn default() -> Self {
        // Friends need no clock.
        let terms = Terms { turn_seconds: 0, grace_seconds: 60 };
        Self { room: None, listen: None, first_move: FirstMove::Alternate, terms, ssh: true }
    }
}

/// A running server that belongs to this player.
pub struct Host {
    /// Where the server listens.
    pub listening: SocketAddr,
    /// This machine's addresses, the best first.
    pub own_addresses: Vec<IpAddr>,
    /// The server's key.
    pub key: Fingerprint,
    /// The fingerprint that `ssh` shows a friend, if the server takes `ssh`.
    pub ssh_key: Option<String>,
    /// What is wrong with the server's key, if anything.
    pub warning: Option<String>,
    /// How many wrong room codes have come. The count moves only once someone is guessing.
    pub wrong_codes: watch::Receiver<u64>,
    /// Dropping this stops the server.
    pub stop: oneshot::Sender<()>,
    /// Ends once the server has stopped and saved.
    pub task: JoinHandle<Result<(), Error>>,
}

impl Host {
    /// Where this player reaches the server.
    pub(crate) fn address(&self) -> Address {
        let mut address = self.listening;
        // A listener on every interface takes IPv4 loopback connections, even if its socket is IPv6.
        if address.ip().is_unspecified() {
            address.set_ip(Ipv4Addr::LOCALHOST.into());
        }
        address.into()
    }

    /// Returns once the friend has been sent the end of the match.
    pub(crate) async fn stop(self) -> Result<(), Error> {
        drop(self.stop);
        self.task.await.map_err(|error| Error::System(error.into()))?
    }
}
