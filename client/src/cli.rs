//! The command line.

use std::path::PathBuf;

use clap::{CommandFactory, Parser, Subcommand, error::ErrorKind};
use clap_complete::Shell;
use tictactoe_protocol::files::DataDir;
use tictactoe_server::program::ServerFlags;
use tictactoe_ui::{
    Activity, Draft, HostOptions, LookFlags,
    command::{self, Player, Room},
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
    // Friends need no clock.
    #[command(mut_arg("turn_time", |arg| arg.default_value("0")))]
    Host {
        #[command(flatten)]
        player: Player,
        #[command(flatten)]
        room: Room,
        #[command(flatten)]
        server: ServerFlags,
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
            Command::Host { player, room, server } => {
                let host = HostOptions {
                    room: room.room,
                    terms: server.terms(),
                    listen: server.listen,
                    first_move: server.first_move,
                    ssh: !server.no_ssh,
                };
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
