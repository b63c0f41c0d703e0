//! How the ui reaches a server. The sockets and the keys are the program's.

use std::time::Duration;

use futures_util::future::BoxFuture;
use tictactoe_protocol::{
    config::Config,
    text::{Address, Name},
    tls::Fingerprint,
    wire::{Announcement, Standing, Transport},
};
use tokio::sync::watch;

use super::Host;
use crate::error::Error;

/// A private stream to a server, ready for the preamble, and the key that the server has proved.
pub type Secured = (Box<dyn Transport>, Fingerprint);

/// Decides whether to go on with a server, given the key that it has proved.
pub type KeyCheck = Box<dyn Fn(Fingerprint) -> Result<(), Error> + Send + Sync>;

/// A player's way to servers.
pub trait Network: Send + Sync {
    /// The id that servers know this player by.
    fn player_id(&self) -> Result<Fingerprint, Error>;

    fn venue(&self) -> Venue {
        Venue::Other
    }

    /// Whether the player's seat waits only for their address. A relay hides that from a host.
    fn is_known_by_address(&self) -> bool {
        false
    }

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

    /// Upgrades the store of those matches if it is an older one. Returns whether it was.
    fn upgrade_hosted_scores(&self) -> Result<bool, Error> {
        Ok(false)
    }

    /// What is wrong with the key that [`host`](Self::host) is about to use, if anything.
    fn host_key_warning(&self) -> Option<String> {
        None
    }

    /// Starts a server of the player's own, and announces it nearby under `name`.
    fn host(&self, _name: Name, _options: Config) -> BoxFuture<'_, Result<Host, Error>> {
        Box::pin(async { Err(Error::Host("a match cannot be hosted from here".into())) })
    }
}

/// What is known of the server before connecting, as far as that changes what a name is for.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Venue {
    /// A tournament, where everyone will see the name.
    Tournament,
    /// A host, at which a guest's name keeps their seat and score.
    HostAsGuest {
        /// The host, if they wait for a visitor.
        waiting: Option<Name>,
    },
    /// The player is a guest on a server that keeps guests off its leaderboard.
    Unranked,
    Other,
}

/// A game that has been announced on the player's network.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct NearbyGame {
    /// Tells the game from every other in one search.
    pub id: u64,
    pub address: Address,
    pub announcement: Announcement,
}
