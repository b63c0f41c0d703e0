//! The load generator. It plays real matches against the real server program on loopback, with TLS
//! and the store on, and checks every move and result. It needs Linux, for `/proc` and `taskset`.

mod churn;
mod compare;
mod crowd;
mod floor;
mod pair;
mod play;
mod process;
mod report;
mod ssh;
mod target;
mod viewers;

use std::time::Duration;

use anyhow::{Context, Result};
use clap::{Parser, Subcommand, value_parser};
use tokio::time::timeout;

use play::{Load, Subject};

/// Every scenario ends by itself long before this, unless something is stuck.
const TIME_LIMIT: Duration = Duration::from_secs(3600);

/// Measures tictactoe-server, with the server on core 0 and this driver on core 1.
#[derive(Parser)]
struct Cli {
    #[command(subcommand)]
    scenario: Scenario,
    /// Print one JSON object instead of a table
    #[arg(long, global = true)]
    json: bool,
}

#[derive(Subcommand)]
enum Scenario {
    /// CPU, memory and latency while matches play
    Play(Load),
    /// The same for a bare TCP relay: one read and two writes a move
    Floor(Load),
    /// Ours, the floor and any peers in turn, with medians and ratios
    Compare(compare::Options),
    /// What people who look at the lobby add to the server's CPU
    Lobby {
        #[command(flatten)]
        load: Load,
        #[arg(long, default_value_t = 1000, value_parser = value_parser!(u32).range(1..=100_000))]
        viewers: u32,
        #[arg(long, default_value_t = 3, value_parser = value_parser!(u32).range(1..=25))]
        passes: u32,
    },
    /// What SSH players cost in memory, and in the latency of the installed clients in MATCHES
    Ssh {
        #[command(flatten)]
        load: Load,
        #[arg(long, default_value_t = 500, value_parser = value_parser!(u32).range(2..=1000))]
        players: u32,
    },
    /// What SSH players cost while they think or play, and a bystander's moves beside them
    Clocks(ssh::clocks::Options),
    /// A move's latency in a tournament over SSH, against one with two entrants
    Tournament {
        #[arg(long, default_value_t = 200, value_parser = value_parser!(u32).range(2..=200))]
        entrants: u32,
        /// How long each of the two is measured
        #[arg(long, default_value_t = 60, value_parser = value_parser!(u64).range(1..=500))]
        seconds: u64,
    },
    /// The time from starting `ssh` to its first screen
    FirstScreen,
    /// Everyone joins at once beside a live match, and then the server restarts under them
    Crowd {
        #[arg(long, default_value_t = 18_000, value_parser = value_parser!(u32).range(2..=200_000))]
        players: u32,
    },
    /// Memory, open files and the store over many short matches, with SSH players and viewers
    Churn {
        #[arg(long, default_value_t = 100_000, value_parser = value_parser!(u32).range(10..=1_000_000))]
        matches: u32,
        /// Spread the matches over this long
        #[arg(long, default_value_t = 0, value_parser = value_parser!(u64).range(0..=50))]
        minutes: u64,
    },
    #[command(hide = true)]
    Relay,
}

#[tokio::main(flavor = "current_thread")]
async fn main() -> Result<()> {
    let cli = Cli::parse();
    rlimit::increase_nofile_limit(u64::MAX)?;
    let scenario = async {
        match cli.scenario {
            Scenario::Play(load) => play::run(Subject::Ours, load).await,
            Scenario::Floor(load) => play::run(Subject::Floor, load).await,
            Scenario::Compare(options) => compare::run(options).await,
            Scenario::Crowd { players } => crowd::run(players / 2).await,
            Scenario::Churn { matches, minutes } => {
                churn::run(matches, Duration::from_mins(minutes)).await
            }
            Scenario::Lobby { load, viewers, passes } => {
                compare::lobby(load, viewers, passes).await
            }
            Scenario::Ssh { load, players } => ssh::run(load, players).await,
            Scenario::FirstScreen => ssh::first_screen::run(),
            Scenario::Clocks(options) => ssh::clocks::run(options).await,
            Scenario::Tournament { entrants, seconds } => {
                ssh::tournament::run(entrants, seconds).await
            }
            Scenario::Relay => floor::relay().await,
        }
    };
    timeout(TIME_LIMIT, scenario).await.context("out of time")??.print(cli.json)
}
