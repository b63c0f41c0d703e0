//! The real network: reaching a server over TCP and TLS, running a server for a friend, if need be
//! through a relay, and finding games nearby.

mod host;
pub(crate) mod nearby;
mod relay;
mod tcp;

use std::{sync::OnceLock, time::Duration};

use futures_util::future::BoxFuture;
use ring::digest::{SHA256, digest};
use tictactoe_protocol::{
    config::Config,
    files::DataDir,
    text::{Address, Name},
    tls::{Connector, Fingerprint, HandshakeError, Identity},
    wire::{HANDSHAKE_TIME, Standing},
};
use tictactoe_server::{key_warning, stored_leaderboard, upgrade_store};
use tictactoe_ui::{ConnectError, Error, Host, KeyCheck, NearbyGame, Network, Secured};
use tokio::{sync::watch, time::timeout};

pub(crate) const KEY_FILE: &str = "player.key";

pub(crate) struct Tcp {
    dir: DataDir,
    /// The player's key, which is loaded on first use, so that offline play needs no data folder.
    identity: OnceLock<Identity>,
}

impl Tcp {
    pub(crate) const fn new(dir: DataDir) -> Self {
        Self { dir, identity: OnceLock::new() }
    }

    fn identity(&self) -> Result<&Identity, Error> {
        if let Some(identity) = self.identity.get() {
            return Ok(identity);
        }
        let loaded = Identity::load_or_create(&self.dir, KEY_FILE)?;
        Ok(self.identity.get_or_init(|| loaded))
    }
}

impl Network for Tcp {
    fn player_id(&self) -> Result<Fingerprint, Error> {
        Ok(self.identity()?.fingerprint())
    }

    /// A seed that is the same at every run, so that the same command takes a seat back. Only
    /// servers and opponents learn the key that it comes from, and they see the name anyway.
    fn name_seed(&self) -> Result<u32, Error> {
        let hash = digest(&SHA256, format!("name for {}", self.player_id()?).as_bytes());
        Ok(hash.as_ref().first_chunk().copied().map_or(0, u32::from_be_bytes))
    }

    fn connect<'a>(
        &'a self,
        address: &'a Address,
        dial_time: Duration,
        check: KeyCheck,
    ) -> BoxFuture<'a, Result<Secured, Error>> {
        Box::pin(async move {
            let failed = |error| Error::Connect(address.clone(), error);
            let tls = Connector::new(self.identity()?).map_err(Error::System)?;
            let dialled = timeout(dial_time, tcp::connect(address)).await;
            let stream = dialled.unwrap_or(Err(ConnectError::TimedOut)).map_err(failed)?;
            match timeout(HANDSHAKE_TIME, tls.connect(stream, check)).await {
                Ok(Ok(secured)) => Ok(secured),
                Ok(Err(HandshakeError::Untrusted(error))) => Err(error),
                Ok(Err(HandshakeError::Wire(error))) => Err(failed(error.into())),
                Err(_) => Err(failed(ConnectError::NoAnswer)),
            }
        })
    }

    fn nearby(&self) -> Option<watch::Receiver<Vec<NearbyGame>>> {
        nearby::search()
    }

    fn hosted_scores(&self, top: u32) -> Result<Option<Vec<Standing>>, Error> {
        stored_leaderboard(&self.dir, top, self.player_id()?)
            .map_err(|error| Error::Host(error.into()))
    }

    fn upgrade_hosted_scores(&self) -> Result<bool, Error> {
        upgrade_store(&self.dir).map_err(|error| Error::Host(error.into()))
    }

    fn host_key_warning(&self) -> Option<String> {
        key_warning(&self.dir)
    }

    fn host(&self, name: Name, config: Config) -> BoxFuture<'_, Result<Host, Error>> {
        Box::pin(async { host::start(name, config, &self.dir, self.player_id()?).await })
    }
}
