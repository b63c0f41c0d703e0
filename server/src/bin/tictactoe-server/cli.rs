//! The command line.

use std::{net::SocketAddr, path::PathBuf};

use clap::{Parser, Subcommand, ValueEnum, builder::RangedU64ValueParser};
use clap_complete::Shell;
use tictactoe_protocol::text::{Address, AddressError, Name};
use tictactoe_server::{Config, IdPrefix};
use tictactoe_ui::command::{ServerFlags, unechoed};

/// The dedicated server for tictactoe. Players connect with `ssh -p 7339 HOST` or `tictactoe join HOST`.
#[derive(Debug, Parser)]
// The last of two flags counts, so that a user can overrule the one in `cargo serve`.
#[command(args_override_self = true)]
#[command(version, after_help = "Logs go to stderr. RUST_LOG sets their level.")]
pub(crate) struct Cli {
    #[command(subcommand)]
    pub(crate) command: Option<Command>,

    #[command(flatten)]
    server: ServerFlags,

    /// The address to show to players, for a server in a container or behind NAT
    #[arg(long, value_name = "HOST[:PORT]", value_parser = public_address)]
    public_address: Option<Address>,

    /// How many players and watchers to take [default: the open-file limit, less 32]
    #[arg(long, value_name = "N", value_parser = RangedU64ValueParser::<usize>::new().range(1..))]
    max_connections: Option<usize>,

    /// List the server under this name in the menus of players on its network
    #[arg(long, value_name = "NAME", value_parser = unechoed::<Name>())]
    announce: Option<Name>,

    /// Where to keep the key and the scores [default: the platform's data folder]
    #[arg(long, global = true, env = "TICTACTOE_DATA_DIR", value_name = "DIR")]
    data_dir: Option<PathBuf>,

    /// Serve Prometheus metrics at /metrics on this address, such as 127.0.0.1:9339
    #[arg(long, value_name = "ADDRESS")]
    pub(crate) metrics: Option<SocketAddr>,

    /// How log lines are written
    #[arg(long, value_enum, value_name = "FORMAT", default_value_t)]
    pub(crate) log_format: LogFormat,
}

#[derive(Clone, Debug, Subcommand)]
pub(crate) enum Command {
    /// Copy the scores and the key into a folder, whether the server is running or not
    Backup {
        /// Where to write; an earlier backup there is replaced
        dir: PathBuf,
    },
    /// Remove all that is stored of a player, and end their connections if the server is running
    Forget {
        /// The player's id, as `tictactoe scores` or the log shows it
        id: IdPrefix,
    },
    /// Print a completion script for a shell
    Completions { shell: Shell },
}

#[derive(Clone, Copy, Debug, Default, ValueEnum)]
pub(crate) enum LogFormat {
    #[default]
    Text,
    Json,
}

impl Cli {
    pub(crate) fn config(self) -> Config {
        Config {
            public_address: self.public_address,
            data_dir: self.data_dir,
            max_connections: self.max_connections,
            announce: self.announce,
            ..self.server.into()
        }
    }
}

fn public_address(text: &str) -> Result<Address, AddressError> {
    let address = Address::parse(text, 0)?;
    if address.host().is_some() { Ok(address) } else { Err(AddressError::Host) }
}
