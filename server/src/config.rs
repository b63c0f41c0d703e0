use std::{path::PathBuf, time::Duration};

use tictactoe_protocol::{
    rules::FirstMove,
    text::{Address, Name, RoomCode},
    tls::Fingerprint,
    wire::{RETURN_TIME, Terms},
};

/// How a [`Server`](crate::Server) runs. The default is the dedicated server's.
#[derive(Clone, Debug)]
pub struct Config {
    /// Where to listen. Without a host, on every interface.
    pub listen: Address,
    /// Where players reach the server, if that is not where it listens. Port 0 stands for the port
    /// that it listens on.
    pub public_address: Option<Address>,
    /// Where to keep the key and the scores. Without it, in the platform's data folder.
    pub data_dir: Option<PathBuf>,
    /// Who opens each round.
    pub first_move: FirstMove,
    /// The turn clock and the grace time.
    pub terms: Terms,
    /// How many players and watchers to take. The default is what a host or a tournament needs, and
    /// else what the open-file limit allows.
    pub max_connections: Option<usize>,
    /// Which matches to run.
    pub scope: Scope,
    /// Whether `ssh` can play on the same port.
    pub ssh: bool,
    /// The name to announce on the local network, if any. `TICTACTOE_NEARBY=off` overrules it.
    pub announce: Option<Name>,
    /// Runs a tournament of this length, in place of a lobby.
    pub tournament: Option<Duration>,
}

/// Which matches a server runs.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Scope {
    /// Any number, public or in rooms.
    Dedicated,
    /// One at a time as `tictactoe host` does, or a tournament's.
    Hosted {
        /// The player whose process this is. Their seats ended with their last process, so the stored
        /// matches that they sat in are cleared at the start. Their results stay.
        owner: Fingerprint,
        /// Who else may come.
        audience: Audience,
    },
}

/// Whom a host lets in.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Audience {
    /// Anyone on this machine, on a private network, or on one of this machine's own networks.
    Nearby,
    /// Anyone who can reach the port.
    Anyone,
    /// Anyone who gives this code.
    Room(RoomCode),
    /// Anyone who gives this code, which cannot be guessed. So wrong codes slow nobody, even where
    /// all visitors have one address. Over SSH the code is the user name.
    Invited(RoomCode),
}

impl Scope {
    pub(crate) const fn is_host(&self) -> bool {
        matches!(self, Self::Hosted { .. })
    }

    /// The player whose process this is, if the server is a host.
    pub(crate) const fn owner(&self) -> Option<Fingerprint> {
        match self {
            Self::Hosted { owner, .. } => Some(*owner),
            Self::Dedicated => None,
        }
    }

    /// The user name that every SSH client must give, if there is one.
    pub(crate) const fn ssh_user(&self) -> Option<&RoomCode> {
        match self {
            Self::Hosted { audience: Audience::Invited(code), .. } => Some(code),
            _ => None,
        }
    }

    /// The room of a host that has one.
    pub(crate) const fn room(&self) -> Option<&RoomCode> {
        match self {
            Self::Hosted { audience: Audience::Room(code) | Audience::Invited(code), .. } => {
                Some(code)
            }
            _ => None,
        }
    }
}

impl Config {
    /// How long a player's client tries to get back after losing its connection.
    pub(crate) fn return_time(&self) -> Duration {
        let grace = self.terms.grace();
        if self.tournament.is_some() { grace.max(RETURN_TIME) } else { grace }
    }
}

impl Default for Config {
    fn default() -> Self {
        Self {
            listen: Address::default(),
            public_address: None,
            data_dir: None,
            first_move: FirstMove::Alternate,
            terms: Terms { turn_seconds: 120, grace_seconds: 60 },
            max_connections: None,
            scope: Scope::Dedicated,
            ssh: true,
            announce: None,
            tournament: None,
        }
    }
}
