//! How a server runs, whether it is dedicated, a player's own, or a tournament's.

use std::{
    net::{Ipv4Addr, SocketAddr},
    path::PathBuf,
    time::Duration,
};

use crate::{
    rules::FirstMove,
    text::{Address, Name, RelayAddress, RoomCode},
    tls::Fingerprint,
    tournament::RETURN_TIME,
    wire::Terms,
};

/// How a server runs. The default is the dedicated server's.
#[derive(Clone, Debug)]
pub struct Config {
    /// Where to listen. The default is every interface, or with a relay loopback alone.
    pub listen: Option<Address>,
    /// Where players reach the server, if that is not where it listens. Port 0 stands for the port
    /// that it listens on.
    pub public_address: Option<Address>,
    /// Where to keep the key and the scores. Without it, in the platform's data folder.
    pub data_dir: Option<PathBuf>,
    pub first_move: FirstMove,
    pub terms: Terms,
    /// How many players and watchers to take. The default is what a host or a tournament needs, and
    /// else what the open-file limit allows.
    pub max_connections: Option<usize>,
    pub ssh: bool,
    /// The name to announce on the local network, if any. `TICTACTOE_NEARBY=off` overrules it.
    pub announce: Option<Name>,
    /// The player whose process this is. A dedicated server has none.
    pub owner: Option<Fingerprint>,
    /// The code that an owner's server asks of everyone.
    pub room: Option<RoomCode>,
    /// The relay through which an owner's visitors come. The room must then be an invitation's.
    pub via: Option<RelayAddress>,
    /// Runs a tournament of this length, in place of a lobby.
    pub tournament: Option<Duration>,
    /// Whether that tournament starts from the names and points of the latest one.
    pub resume: bool,
}

impl Default for Config {
    fn default() -> Self {
        Self {
            listen: None,
            public_address: None,
            data_dir: None,
            first_move: FirstMove::Alternate,
            terms: Terms { turn_seconds: 120, grace_seconds: 60 },
            max_connections: None,
            ssh: true,
            announce: None,
            owner: None,
            room: None,
            via: None,
            tournament: None,
            resume: false,
        }
    }
}

impl Config {
    /// A tournament's length, unless its organiser gives another.
    pub const DEFAULT_MINUTES: u64 = 10;

    pub const MAX_MINUTES: u64 = 24 * 60;

    /// The longest turn or grace time. Its milliseconds still fit the wire.
    pub const MAX_SECONDS: u32 = 1_000_000;

    /// A host's grace time with a relay. An `ssh` connection that has lost bytes comes back only at
    /// TCP's next retry, which can double an outage. This is enough for an outage of 45 s.
    pub const RELAYED_GRACE_SECONDS: u32 = 90;

    /// A host's defaults. Friends need no turn clock.
    pub fn for_host(via: Option<RelayAddress>) -> Self {
        let mut config = Self { via, ..Self::default() };
        config.terms.turn_seconds = 0;
        if config.via.is_some() {
            config.terms.grace_seconds = Self::RELAYED_GRACE_SECONDS;
        }
        config
    }

    /// A tournament's defaults. Its clocks are short, so that nobody holds up the room.
    pub fn for_tournament() -> Self {
        Self {
            terms: Terms { turn_seconds: 20, grace_seconds: 15 },
            tournament: Some(Duration::from_mins(Self::DEFAULT_MINUTES)),
            ..Self::default()
        }
    }

    /// Whether the server is a player's own, and not a dedicated one.
    pub const fn is_host(&self) -> bool {
        self.owner.is_some()
    }

    /// Whether players can come to this machine itself, and not only through a relay.
    pub const fn takes_direct_connections(&self) -> bool {
        self.via.is_none() || self.listen.is_some()
    }

    /// Where to listen, with the default filled in.
    pub fn listen_address(&self) -> Address {
        if self.takes_direct_connections() {
            self.listen.clone().unwrap_or_default()
        } else {
            SocketAddr::from((Ipv4Addr::LOCALHOST, 0)).into()
        }
    }

    /// Whether a host turns away visitors from beyond this machine's networks. With no code to ask
    /// for, it would otherwise seat the first comer from anywhere.
    pub const fn is_for_own_network(&self) -> bool {
        self.is_host() && self.room.is_none() && self.listen.is_none()
    }

    /// The room's code, if it is an invitation's. That cannot be guessed, so wrong codes slow
    /// nobody, even where all visitors have the relay's address. Over SSH it is the user name.
    pub fn invite_code(&self) -> Option<&RoomCode> {
        self.room.as_ref().filter(|_| self.via.is_some())
    }

    /// How long a player's client tries to get back after losing its connection.
    pub fn return_time(&self) -> Duration {
        let grace = self.terms.grace();
        if self.tournament.is_some() { grace.max(RETURN_TIME) } else { grace }
    }
}
