//! The command line.

use std::path::PathBuf;

use clap::{CommandFactory, Parser, Subcommand, builder::RangedI64ValueParser, error::ErrorKind};
use clap_complete::Shell;
use tictactoe_protocol::{files::DataDir, rules::FirstMove, text::Address, wire::Terms};
use tictactoe_server::Config;
use tictactoe_ui::{
    Activity, Draft, HostOptions, LookFlags,
    command::{self, Player, Room, first_move, unechoed},
};

/// Tic-tac-toe for the terminal: online, at one keyboard or against the computer.
/// Without a command, it opens a menu.
#[derive(Debug, Parser)]
#[command(name = "tictactoe", version)]
pub(crate) struct Cli {
    #[command(subcommand)]
    command: Option<Command>,

    #[command(flatten)]
    pub(crate) look: LookFlags,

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
        #[command(flatten)]
        room: Room,
        /// Where to listen; port 0 picks a free one [default: every interface, port 7339]
        #[arg(long, value_name = "ADDRESS", value_parser = unechoed::<Address>())]
        listen: Option<Address>,
        /// Whether the players take turns to open a round, or player 1 always does
        #[arg(long, value_name = "RULE", default_value = "alternate", value_parser = first_move())]
        first_move: FirstMove,
        /// How long a move may take; 0 turns the clock off
        #[arg(long, value_name = "SECONDS", default_value_t = 0, value_parser = seconds())]
        turn_time: u32,
        /// How long a seat waits for a player who lost the connection
        #[arg(long, value_name = "SECONDS", value_parser = seconds())]
        #[arg(default_value_t = HostOptions::default().terms.grace_seconds)]
        grace: u32,
        /// Let a friend in with tictactoe only, and not with ssh
        #[arg(long)]
        no_ssh: bool,
    },
    #[command(flatten)]
    Common(command::Command),
    /// Print your all-time score against each opponent
    Record {
        /// Print JSON, for programs
        #[arg(long)]
        json: bool,
    },
    /// List the games on this network
    Nearby {
        /// Print JSON, for programs
        #[arg(long)]
        json: bool,
    },
    /// Print a completion script for a shell
    Completions { shell: Shell },
}

fn seconds() -> RangedI64ValueParser<u32> {
    RangedI64ValueParser::new().range(0..=Config::MAX_SECONDS.into())
}

/// What the command line asks the program to do.
pub(crate) enum Task {
    /// Run the ui, which without a command opens the menu.
    Play(Option<Box<Draft>>),
    ListNearby {
        json: bool,
    },
    Print(Vec<u8>),
}

impl Cli {
    pub(crate) fn data_dir(&self) -> DataDir {
        DataDir::new(self.data_dir.clone())
    }

    /// Exits with status 2 on bad usage.
    pub(crate) fn task(self) -> Task {
        let Some(command) = self.command else { return Task::Play(None) };
        let draft = match command {
            Command::Host { player, room, listen, first_move, turn_time, grace, no_ssh } => {
                let terms = Terms { turn_seconds: turn_time, grace_seconds: grace };
                let host = HostOptions { room: room.room, listen, first_move, terms, ssh: !no_ssh };
                Draft { name: player.name, host, ..Draft::new(Activity::Host) }
            }
            Command::Common(command) => command.draft().unwrap_or_else(|problem| {
                Self::command().error(ErrorKind::TooManyValues, problem).exit()
            }),
            Command::Record { json } => Draft { json, ..Draft::new(Activity::Record) },
            Command::Nearby { json } => return Task::ListNearby { json },
            Command::Completions { shell } => {
                let mut script = Vec::new();
                clap_complete::generate(shell, &mut Self::command(), "tictactoe", &mut script);
                return Task::Print(script);
            }
        };
        Task::Play(Some(Box::new(draft)))
    }
}
