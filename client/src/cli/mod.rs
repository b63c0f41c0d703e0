//! The command line.

mod unechoed;

use std::{
    env,
    io::{self, IsTerminal},
    path::PathBuf,
};

use clap::{
    Args, CommandFactory, Parser, Subcommand,
    builder::{FalseyValueParser, RangedI64ValueParser},
    error::ErrorKind,
};
use clap_complete::Shell;
use tictactoe_protocol::{
    files::DataDir,
    rules::{BySeat, FirstMove},
    text::{Address, Name, RoomCode},
    wire::Terms,
};
use tictactoe_server::Config;

use crate::{
    profile::Profile,
    setup::{Kind, Plan},
    solver::Level,
};
use unechoed::unechoed;

/// Tic-tac-toe for the terminal: online, at one keyboard or against the computer.
/// Without a command, it opens a menu.
#[derive(Debug, Parser)]
#[command(name = "tictactoe", version)]
pub(crate) struct Cli {
    #[command(subcommand)]
    command: Option<Command>,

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
        #[command(flatten)]
        room: Room,
        /// Where to listen; port 0 picks a free one [default: every interface, port 7339]
        #[arg(long, value_name = "ADDRESS", value_parser = unechoed::<Address>())]
        listen: Option<Address>,
        /// Whether the players take turns to open a round, or player 1 always does
        #[arg(long, value_name = "alternate|fixed", default_value = "alternate")]
        first_move: FirstMove,
        /// How long a move may take; 0 turns the clock off
        #[arg(long, value_name = "SECONDS", default_value_t = 0, value_parser = seconds())]
        turn_time: u32,
        /// How long a seat waits for a player who lost the connection
        #[arg(long, value_name = "SECONDS", value_parser = seconds())]
        #[arg(default_value_t = Config::default().terms.grace_seconds)]
        grace: u32,
    },
    /// Play whoever waits on a server
    Join {
        #[command(flatten)]
        server: Server,
        #[command(flatten)]
        player: Player,
        #[command(flatten)]
        room: Room,
    },
    /// Two people at one keyboard
    Local {
        /// Player 1's name and, given again, player 2's [default: asked]
        #[arg(long = "name", value_name = "NAME", value_parser = unechoed::<Name>())]
        names: Vec<Name>,
        #[command(flatten)]
        offline: Offline,
    },
    /// Play against the computer
    Computer {
        #[command(flatten)]
        player: Player,
        /// How well the computer plays
        #[arg(long, value_enum, default_value_t, ignore_case = true)]
        level: Level,
        /// Makes the computer's choices repeatable
        #[arg(long, value_name = "N")]
        seed: Option<u64>,
        #[command(flatten)]
        offline: Offline,
    },
    /// Watch the newest public match, or a room's
    Watch {
        #[command(flatten)]
        server: Server,
        #[command(flatten)]
        room: Room,
    },
    /// Print a server's leaderboard
    Scores {
        #[command(flatten)]
        server: Server,
        /// How many players to show
        #[arg(long, value_name = "N", default_value_t = 20, value_parser = clap::value_parser!(u32).range(1..))]
        top: u32,
        /// Print JSON, for programs
        #[arg(long)]
        json: bool,
    },
    /// Print a completion script for a shell
    Completions { shell: Shell },
}

#[derive(Debug, Args)]
struct Room {
    /// A private room, for those who give the same code [default: the public queue]
    #[arg(long, value_name = "CODE", value_parser = unechoed::<RoomCode>())]
    room: Option<RoomCode>,
}

fn seconds() -> RangedI64ValueParser<u32> {
    RangedI64ValueParser::new().range(0..=Config::MAX_SECONDS.into())
}

#[derive(Debug, Args)]
struct Offline {
    /// Whether the players take turns to open a round, or player 1 always does
    #[arg(long, value_name = "alternate|fixed", default_value = "fixed")]
    first_move: FirstMove,
}

impl Player {
    fn plan(self, kind: Kind) -> Plan {
        Plan { names: BySeat([self.name, None]), ..Plan::new(kind) }
    }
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
    /// Exits with status 2 on bad usage.
    pub(crate) fn read() -> Self {
        let cli = Self::parse();
        if matches!(&cli.command, Some(Command::Local { names, .. }) if names.len() > 2) {
            Self::command().error(ErrorKind::TooManyValues, "give --name at most twice").exit();
        }
        cli
    }

    /// The script, if that is all that was asked for.
    pub(crate) fn completions(&self) -> Option<Vec<u8>> {
        let Some(Command::Completions { shell }) = self.command else { return None };
        let mut script = Vec::new();
        clap_complete::generate(shell, &mut Self::command(), "tictactoe", &mut script);
        Some(script)
    }

    pub(crate) fn wants_plain(&self) -> bool {
        let at_terminal = io::stdin().is_terminal() && io::stdout().is_terminal();
        let only_prints = matches!(self.command, Some(Command::Scores { .. }));
        self.plain
            || only_prints
            || !at_terminal
            || env::var_os("TERM").is_some_and(|term| term == "dumb")
    }

    pub(crate) fn profile(&self) -> Profile {
        Profile::new(DataDir::new(self.data_dir.clone()))
    }

    /// There is none without a command.
    pub(crate) fn plan(self) -> Option<Plan> {
        Some(match self.command? {
            Command::Host { player, room: Room { room }, listen, first_move, turn_time, grace } => {
                let mut plan = Plan { room, ..player.plan(Kind::Host) };
                plan.host.terms = Terms { turn_seconds: turn_time, grace_seconds: grace };
                plan.host.listen = listen.unwrap_or_default();
                plan.host.first_move = first_move;
                plan
            }
            Command::Join { server: Server { address }, player, room: Room { room } } => {
                Plan { address, room, ..player.plan(Kind::Join) }
            }
            Command::Watch { server: Server { address }, room: Room { room } } => {
                Plan { address, room, ..Plan::new(Kind::Watch) }
            }
            Command::Scores { server: Server { address }, top, json } => {
                Plan { address, top, json, ..Plan::new(Kind::Scores) }
            }
            Command::Completions { .. } => return None,
            Command::Local { names, offline: Offline { first_move } } => {
                let names = BySeat([0, 1].map(|index| names.get(index).cloned()));
                Plan { names, first_move, ..Plan::new(Kind::Local) }
            }
            Command::Computer { player, level, seed, offline: Offline { first_move } } => {
                Plan { level, seed, first_move, ..player.plan(Kind::Computer) }
            }
        })
    }
}
