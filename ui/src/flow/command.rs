//! The commands that an installed player and an SSH player both have, and the flags of a server.

use std::{ffi::OsStr, fmt::Display, marker::PhantomData, str::FromStr};

use clap::{
    Arg, Args, Subcommand,
    builder::{PossibleValuesParser, RangedI64ValueParser, TypedValueParser},
    error::ErrorKind,
};
use tictactoe_protocol::{
    config::Config,
    rules::{BySeat, FirstMove},
    text::{Address, Destination, Name, RoomCode},
    wire::{Terms, Wish},
};

use super::{Activity, Join, LobbyVisit, Matchup, Pick, ScoresQuery, Target};
use crate::solver::Level;

#[derive(Debug, Subcommand)]
pub enum CommonCommand {
    /// Play whoever waits on a server
    Join {
        #[command(flatten)]
        server: ServerArg,
        #[command(flatten)]
        player: NameFlag,
        #[command(flatten)]
        room: RoomFlag,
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
        server: ServerArg,
        #[command(flatten)]
        player: NameFlag,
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
        offline: FirstMoveFlag,
    },
    /// Play against the computer
    Computer {
        #[command(flatten)]
        player: NameFlag,
        /// How well the computer plays
        #[arg(long, value_enum, default_value_t, ignore_case = true)]
        level: Level,
        /// Makes the computer's choices repeatable
        #[arg(long, value_name = "N")]
        seed: Option<u64>,
        #[command(flatten)]
        offline: FirstMoveFlag,
    },
    /// Watch the newest public match, or a room's
    Watch {
        #[command(flatten)]
        server: ServerArg,
        #[command(flatten)]
        room: RoomFlag,
        /// Watch the match that has this id in `lobby --json`
        #[arg(long = "match", value_name = "ID")]
        id: Option<u64>,
    },
    /// Print a server's leaderboard
    Scores {
        #[command(flatten)]
        server: ServerArg,
        /// How many players to show
        #[arg(long, value_name = "N", default_value_t = 20, value_parser = clap::value_parser!(u32).range(1..))]
        top: u32,
        /// Print JSON, for programs
        #[arg(long)]
        json: bool,
    },
}

#[derive(Debug, Args)]
pub struct RoomFlag {
    /// A private room, for those who give the same code [default: the public queue]
    #[arg(long, value_name = "CODE", value_parser = unechoed::<RoomCode>())]
    pub room: Option<RoomCode>,
}

#[derive(Debug, Args)]
pub struct FirstMoveFlag {
    /// Whether the players take turns to open a round, or player 1 always does
    #[arg(long, value_name = "RULE", default_value = "fixed", value_parser = first_move())]
    first_move: FirstMove,
}

#[derive(Debug, Args)]
pub struct NameFlag {
    /// Your name, 1 to 20 characters [default: asked once, then remembered]
    #[arg(long, value_parser = unechoed::<Name>())]
    pub name: Option<Name>,
}

#[derive(Debug, Args)]
pub struct ServerArg {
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

fn seconds() -> RangedI64ValueParser<u32> {
    RangedI64ValueParser::new().range(0..=i64::from(Config::MAX_SECONDS))
}

fn first_move() -> impl TypedValueParser<Value = FirstMove> {
    PossibleValuesParser::new(FirstMove::NAMES).try_map(|name| name.parse::<FirstMove>())
}

impl ServerArg {
    fn target(self, room: Option<RoomCode>) -> Target {
        Target { address: self.address, room, needs_room: false }
    }
}

impl CommonCommand {
    /// What the command asks for. Fails on the bad usage that clap cannot check.
    pub fn activity(self) -> Result<Activity, TooManyNames> {
        Ok(match self {
            Self::Join { server, player, room, wait, id } => {
                let wish = id.map_or(if wait { Wish::Wait } else { Wish::Anyone }, Wish::Seat);
                let server = server.target(room.room);
                Join { name: player.name, server, pick: Pick::Wish(wish) }.into()
            }
            Self::Lobby { server, player, json } => {
                Activity::Lobby(LobbyVisit { server: server.target(None), name: player.name, json })
            }
            Self::Watch { server, room, id } => {
                Activity::Play(Matchup::Watch { server: server.target(room.room), id })
            }
            Self::Scores { server, top, json } => {
                Activity::Scores(ScoresQuery { server: server.target(None), top, json })
            }
            Self::Local { names, .. } if names.len() > 2 => return Err(TooManyNames),
            Self::Local { names, offline } => Activity::Play(Matchup::Local {
                names: BySeat([names.first().cloned(), names.get(1).cloned()]),
                first_move: offline.first_move,
            }),
            Self::Computer { player, level, seed, offline } => Activity::Play(Matchup::Computer {
                name: player.name,
                level,
                seed,
                first_move: offline.first_move,
            }),
        })
    }
}

/// More names were given than `local` has seats.
#[derive(Debug, thiserror::Error)]
#[error("give --name at most twice")]
pub struct TooManyNames;

/// A parser for freely typed values. Unlike clap's own it does not repeat a refused value, which
/// may have been refused for its control characters.
pub fn unechoed<T: FromStr<Err: Display> + Clone + Send + Sync + 'static>()
-> impl TypedValueParser<Value = T> {
    Unechoed(PhantomData)
}

#[derive(Clone)]
struct Unechoed<T>(PhantomData<T>);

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
