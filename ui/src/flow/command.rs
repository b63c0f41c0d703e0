//! The commands that an installed player and an SSH player both have, and the draft that each makes.

use clap::{
    Args, Subcommand,
    builder::{PossibleValuesParser, RangedI64ValueParser, TypedValueParser},
};
use tictactoe_protocol::{
    config::Config,
    rules::{BySeat, FirstMove},
    text::{Address, Destination, Name, RoomCode},
    wire::{Terms, Wish},
};

use super::draft::{Activity, Draft};
pub use super::unechoed::unechoed;
use crate::solver::Level;

#[derive(Debug, Subcommand)]
pub enum Command {
    /// Play whoever waits on a server
    Join {
        #[command(flatten)]
        server: Server,
        #[command(flatten)]
        player: Player,
        #[command(flatten)]
        room: Room,
        /// Take nobody's open seat, and wait in the lobby's list
        #[arg(long, conflicts_with_all = ["room", "id"])]
        wait: bool,
        /// Take the open seat that has this id in `lobby --json`
        #[arg(long = "match", value_name = "ID")]
        id: Option<u64>,
    },
    /// See who waits and who plays on a server, and play or watch them
    Lobby {
        #[command(flatten)]
        server: Server,
        #[command(flatten)]
        player: Player,
        /// Print the list once as JSON, for programs
        #[arg(long)]
        json: bool,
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
        /// Watch the match that has this id in `lobby --json`
        #[arg(long = "match", value_name = "ID")]
        id: Option<u64>,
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
}

#[derive(Debug, Args)]
pub struct Room {
    /// A private room, for those who give the same code [default: the public queue]
    #[arg(long, value_name = "CODE", value_parser = unechoed::<RoomCode>())]
    pub room: Option<RoomCode>,
}

#[derive(Debug, Args)]
pub struct Offline {
    /// Whether the players take turns to open a round, or player 1 always does
    #[arg(long, value_name = "RULE", default_value = "fixed", value_parser = first_move())]
    first_move: FirstMove,
}

#[derive(Debug, Args)]
pub struct Player {
    /// Your name, 1 to 20 characters [default: asked once, then remembered]
    #[arg(long, value_parser = unechoed::<Name>())]
    pub name: Option<Name>,
}

#[derive(Debug, Args)]
pub struct Server {
    /// A host name, IPv4 or IPv6 address, with or without a port, or CODE@HOST:PORT from a host's line
    /// [default: this machine]
    #[arg(value_parser = unechoed::<Destination>())]
    address: Option<Destination>,
}

// The defaults are the dedicated server's.
#[derive(Clone, Debug, Args)]
pub struct ServerFlags {
    /// Where to listen; port 0 picks a free one [default: every interface, port 7339]
    #[arg(long, value_name = "ADDRESS", value_parser = unechoed::<Address>())]
    listen: Option<Address>,

    /// Whether the players take turns to open a round, or player 1 always does
    #[arg(long, value_name = "RULE", value_parser = first_move())]
    #[arg(default_value_t = Config::default().first_move)]
    first_move: FirstMove,

    /// How long a move may take; 0 turns the clock off
    #[arg(long, value_name = "SECONDS", value_parser = seconds())]
    #[arg(default_value_t = Config::default().terms.turn_seconds)]
    turn_time: u32,

    /// How long a seat waits for a player who lost the connection
    #[arg(long, value_name = "SECONDS", value_parser = seconds())]
    #[arg(default_value_t = Config::default().terms.grace_seconds)]
    grace: u32,

    /// Let players in with tictactoe only, and not with ssh
    #[arg(long)]
    no_ssh: bool,
}

impl From<ServerFlags> for Config {
    fn from(ServerFlags { listen, first_move, turn_time, grace, no_ssh }: ServerFlags) -> Self {
        let terms = Terms { turn_seconds: turn_time, grace_seconds: grace };
        Self { listen, first_move, terms, ssh: !no_ssh, ..Self::default() }
    }
}

/// A time limit whose milliseconds still fit the wire.
fn seconds() -> RangedI64ValueParser<u32> {
    RangedI64ValueParser::new().range(0..=1_000_000)
}

fn first_move() -> impl TypedValueParser<Value = FirstMove> {
    PossibleValuesParser::new(FirstMove::NAMES).try_map(|name| name.parse::<FirstMove>())
}

impl Command {
    /// Fails on the bad usage that clap cannot check.
    pub fn draft(self) -> Result<Draft, TooManyNames> {
        Ok(match self {
            Self::Join { server, player, room, wait, id } => Draft {
                name: player.name,
                address: server.address,
                room: room.room,
                wish: match id {
                    Some(id) => Wish::Seat(id),
                    None if wait => Wish::Wait,
                    None => Wish::Anyone,
                },
                ..Draft::new(Activity::Join)
            },
            Self::Lobby { server, player, json } => Draft {
                name: player.name,
                address: server.address,
                json,
                ..Draft::new(Activity::Lobby)
            },
            Self::Watch { server, room, id } => Draft {
                address: server.address,
                room: room.room,
                match_id: id,
                ..Draft::new(Activity::Watch)
            },
            Self::Scores { server, top, json } => {
                Draft { address: server.address, top, json, ..Draft::new(Activity::Scores) }
            }
            Self::Local { names, .. } if names.len() > 2 => return Err(TooManyNames),
            Self::Local { names, offline } => Draft {
                players: BySeat([names.first().cloned(), names.get(1).cloned()]),
                first_move: offline.first_move,
                ..Draft::new(Activity::Local)
            },
            Self::Computer { player, level, seed, offline } => Draft {
                name: player.name,
                level,
                seed,
                first_move: offline.first_move,
                ..Draft::new(Activity::Computer)
            },
        })
    }
}

/// `local` has two seats.
#[derive(Debug, thiserror::Error)]
#[error("give --name at most twice")]
pub struct TooManyNames;
