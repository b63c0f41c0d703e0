//! How the ui reaches a server. The sockets and the keys are the shell's.

use std::time::Duration;

use futures_util::future::BoxFuture;
use tictactoe_protocol::{
    text::{Address, Name},
    tls::Fingerprint,
    wire::{Standing, Transport},
};
use tokio::{
    sync::{oneshot, watch},
    task::JoinHandle,
};

use crate::{
    error::Error,
    flow::HostOptions,
    online::{Invitation, NearbyGame},
};

/// A private stream to a server, ready for the preamble, and the key that the server has proved.
pub type Secured = (Box<dyn Transport>, Fingerprint);

/// Decides whether to go on with a server, given the key that it has proved.
pub type KeyCheck = Box<dyn Fn(Fingerprint) -> Result<(), Error> + Send + Sync>;

/// A player's way to servers.
pub trait Network: Send + Sync {
    /// The id that servers know this player by.
    fn player_id(&self) -> Result<Fingerprint, Error>;

    /// The number from which a player who has chosen no name gets a neutral one. Nobody must be able
    /// to work it out from what is public. A random one suits a server that remembers names itself.
    fn name_seed(&self) -> Result<u32, Error> {
        Ok(fastrand::u32(..))
    }

    /// Connects, and gives up if nothing at `address` has picked up within `dial_time`.
    /// A server whose key fails `check` is shown nothing of the player's, and that error is returned.
    fn connect<'a>(
        &'a self,
        address: &'a Address,
        dial_time: Duration,
        check: KeyCheck,
    ) -> BoxFuture<'a, Result<Secured, Error>>;

    /// Resolves once the player's own machine is known to be awake. That takes asking only where the
    /// ui runs on another.
    fn confirm_presence(&self) -> BoxFuture<'_, ()> {
        Box::pin(async {})
    }

    /// The games on the player's own network as they come and go, unless it cannot be searched.
    /// The search ends when the receiver is dropped.
    fn nearby(&self) -> Option<watch::Receiver<Vec<NearbyGame>>> {
        None
    }

    /// The leaderboard of the matches that the player has hosted, if they ever have.
    fn hosted_scores(&self, _top: u32) -> Result<Option<Vec<Standing>>, Error> {
        Ok(None)
    }

    /// Starts a server for the player and one friend, and announces it under the player's name.
    fn host(&self, _name: Name, _options: HostOptions) -> BoxFuture<'_, Result<Host, Error>> {
        Box::pin(async { Err(Error::Host("a match cannot be hosted from here".into())) })
    }
}

/// A running server that belongs to this player.
pub struct Host {
    /// Where this player reaches it.
    pub address: Address,
    /// Its key.
    pub key: Fingerprint,
    /// How a friend reaches it.
    pub invitation: Invitation,
    /// What is wrong with its key, if anything.
    pub warning: Option<String>,
    /// How many wrong room codes it has been given. The count moves only once someone is guessing.
    pub wrong_codes: watch::Receiver<u64>,
    /// Dropping this stops it.
    pub stop: oneshot::Sender<()>,
    /// Ends once it has stopped and saved.
    pub task: JoinHandle<Result<(), Error>>,
}

impl Host {
    /// Returns once the friend has been sent the end of the match.
    pub(crate) async fn stop(self) -> Result<(), Error> {
        drop(self.stop);
        self.task.await.map_err(|error| Error::System(error.into()))?
    }
}
