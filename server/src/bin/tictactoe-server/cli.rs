use std::path::PathBuf;

use clap::{
    Parser, Subcommand, ValueEnum,
    builder::{PossibleValuesParser, RangedU64ValueParser, TypedValueParser},
    value_parser,
};
use clap_complete::Shell;
use tictactoe_protocol::{
    rules::FirstMove,
    text::{Address, Name},
    wire::Terms,
};
use tictactoe_server::{Config, PlayerId, Scope};
use tictactoe_ui::command::unechoed;

/// The dedicated server for tictactoe. Players connect with `ssh -p 7339 HOST` or `tictactoe join HOST`.
#[derive(Debug, Parser)]
#[command(version, after_help = "Logs go to stderr. RUST_LOG sets their level.")]
pub(crate) struct Cli {
    #[command(subcommand)]
    pub(crate) command: Option<Command>,

    /// Where to listen; port 0 picks a free one [default: every interface, port 7339]
    #[arg(long, value_name = "ADDRESS")]
    listen: Option<Address>,

    /// Whether the players take turns to open a round, or player 1 always does
    #[arg(long, value_name = "RULE", default_value_t = Config::default().first_move)]
    #[arg(value_parser = PossibleValuesParser::new(FirstMove::NAMES).try_map(|name| name.parse::<FirstMove>()))]
    first_move: FirstMove,

    /// How long a move may take; 0 turns the clock off
    #[arg(long, value_name = "SECONDS", default_value_t = Config::default().terms.turn_seconds)]
    #[arg(value_parser = value_parser!(u32).range(..=i64::from(Config::MAX_SECONDS)))]
    turn_time: u32,

    /// How long a seat waits for a player who lost the connection
    #[arg(long, value_name = "SECONDS", default_value_t = Config::default().terms.grace_seconds)]
    #[arg(value_parser = value_parser!(u32).range(..=i64::from(Config::MAX_SECONDS)))]
    grace: u32,

    /// How many players and watchers to take [default: the open-file limit, less 32]
    #[arg(long, value_name = "N", value_parser = RangedU64ValueParser::<usize>::new().range(1..))]
    max_connections: Option<usize>,

    /// Let players in with tictactoe only, and not with ssh
    #[arg(long)]
    no_ssh: bool,

    /// List the server under this name in the menus of players on its network
    #[arg(long, value_name = "NAME", value_parser = unechoed::<Name>())]
    announce: Option<Name>,

    /// Where to keep the key and the scores [default: the platform's data folder]
    #[arg(long, global = true, env = "TICTACTOE_DATA_DIR", value_name = "DIR")]
    data_dir: Option<PathBuf>,

    /// How log lines are written
    #[arg(long, value_enum, value_name = "FORMAT", default_value_t)]
    pub(crate) log_format: LogFormat,
}

#[derive(Clone, Debug, Subcommand)]
pub(crate) enum Command {
    /// Remove all that is stored of a player, and end their connections if the server is running
    Forget {
        /// The player's id, as `tictactoe scores` or the log shows it
        id: PlayerId,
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
            listen: self.listen.unwrap_or_default(),
            data_dir: self.data_dir,
            first_move: self.first_move,
            terms: Terms { turn_seconds: self.turn_time, grace_seconds: self.grace },
            max_connections: self.max_connections,
            scope: Scope::Dedicated,
            ssh: !self.no_ssh,
            announce: self.announce,
        }
    }
}
