//! The command line.

use std::{ffi::OsStr, fmt::Display, marker::PhantomData, path::PathBuf, str::FromStr};

use clap::{
    Arg, Args, Parser, Subcommand,
    builder::{FalseyValueParser, TypedValueParser},
    error::ErrorKind,
};
use tictactoe_protocol::{
    files::DataDir,
    rules::FirstMove,
    text::{Address, Name},
};

use crate::{
    game::{Kind, Plan},
    profile::Profile,
};

/// Tic-tac-toe for the terminal: online, at one keyboard or against the computer.
#[derive(Debug, Parser)]
#[command(name = "tictactoe", version)]
pub(crate) struct Cli {
    #[command(subcommand)]
    command: Command,

    /// Write whole lines instead of drawing a screen: for screen readers, pipes and bots
    #[arg(long, global = true, env = "TICTACTOE_PLAIN", value_parser = FalseyValueParser::new())]
    #[arg(display_order = 50)]
    plain: bool,

    /// Where to keep keys, settings and scores [default: the platform's data folder]
    #[arg(long, global = true, env = "TICTACTOE_DATA_DIR", value_name = "DIR", display_order = 50)]
    data_dir: Option<PathBuf>,
}

#[derive(Debug, Subcommand)]
enum Command {
    /// Start a match here, and show what a friend must type to join it
    Host {
        #[command(flatten)]
        player: Player,
        /// Where to listen; port 0 picks a free one [default: every interface, port 7339]
        #[arg(long, value_name = "ADDRESS", value_parser = unechoed::<Address>())]
        listen: Option<Address>,
        /// Whether the players take turns to open a round, or player 1 always does
        #[arg(long, value_name = "alternate|fixed", default_value = "alternate")]
        first_move: FirstMove,
    },
    /// Play whoever waits on a server
    Join {
        #[command(flatten)]
        server: Server,
        #[command(flatten)]
        player: Player,
    },
}

#[derive(Debug, Args)]
struct Player {
    /// Your name, 1 to 20 characters [default: asked once, then remembered]
    #[arg(long, value_parser = unechoed::<Name>())]
    name: Option<Name>,
}

#[derive(Debug, Args)]
struct Server {
    /// A host name, IPv4 or IPv6 address, with or without a port [default: this machine]
    #[arg(value_parser = unechoed::<Address>())]
    address: Option<Address>,
}

impl Cli {
    pub(crate) fn profile(&self) -> Profile {
        Profile::new(DataDir::new(self.data_dir.clone()))
    }

    pub(crate) fn plan(self) -> Plan {
        match self.command {
            Command::Host { player, listen, first_move } => {
                let mut config = Kind::host_config();
                config.listen = listen.unwrap_or_default();
                config.first_move = first_move;
                Plan::new(Kind::Host(config), player.name)
            }
            Command::Join { server, player } => Plan::new(
                Kind::Join(server.address.unwrap_or_default().or_this_machine()),
                player.name,
            ),
        }
    }
}

/// Parses with `FromStr`. Unlike clap's own parser it does not repeat a refused value, which
/// may have been refused for its control characters.
#[derive(Clone)]
struct Unechoed<T>(PhantomData<T>);

fn unechoed<T>() -> Unechoed<T> {
    Unechoed(PhantomData)
}

impl<T: FromStr<Err: Display> + Clone + Send + Sync + 'static> TypedValueParser for Unechoed<T> {
    type Value = T;

    fn parse_ref(
        &self,
        command: &clap::Command,
        arg: Option<&Arg>,
        value: &OsStr,
    ) -> Result<T, clap::Error> {
        let refuse = |reason: &dyn Display| {
            let arg = arg.map(Arg::to_string).unwrap_or_default();
            command.clone().error(ErrorKind::InvalidValue, format!("invalid '{arg}': {reason}"))
        };
        let text = value.to_str().ok_or_else(|| refuse(&"it is not UTF-8"))?;
        text.parse().map_err(|error| refuse(&error))
    }
}
