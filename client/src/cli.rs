//! The command line.

use std::{path::PathBuf, time::Duration};

use clap::{
    Arg, Args, CommandFactory, Parser, Subcommand, builder::ArgPredicate, error::ErrorKind,
};
use clap_complete::Shell;
use tictactoe_protocol::{
    config::Config,
    files::DataDir,
    text::{Name, RelayAddress},
};
use tictactoe_ui::{
    Activity, LookFlags, Matchup,
    command::{CommonCommand, NameFlag, RoomFlag, ServerFlags, unechoed},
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
    #[command(mut_args(with_terms_of(Config::for_host(None))))]
    #[command(mut_arg("grace", with_relayed_grace))]
    Host {
        #[command(flatten)]
        player: NameFlag,
        #[command(flatten)]
        flags: HostFlags,
    },
    /// Run a tournament here, with a screen for the projector
    #[command(mut_args(with_terms_of(Config::for_tournament())))]
    // The marks always swap in a tournament.
    #[command(mut_arg("first_move", |flag| flag.hide(true)))]
    Tournament {
        /// How long matches go on starting
        #[arg(long, value_name = "N", default_value_t = Config::DEFAULT_MINUTES)]
        #[arg(value_parser = clap::value_parser!(u64).range(1..=Config::MAX_MINUTES))]
        minutes: u64,
        /// What the list of nearby games calls it [default: Tournament]
        #[arg(long, value_parser = unechoed::<Name>())]
        name: Option<Name>,
        /// Start from the names and points of the last tournament, in tournament.txt
        #[arg(long)]
        resume: bool,
        #[command(flatten)]
        flags: HostFlags,
    },
    #[command(flatten)]
    Common(CommonCommand),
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

#[derive(Debug, Args)]
struct HostFlags {
    #[command(flatten)]
    room: RoomFlag,

    /// Let a friend who is elsewhere in through a relay that runs `bore server`, such as bore.pub.
    /// The defaults are then to listen on loopback and, except in a tournament, 90 s of grace
    #[arg(long, value_name = "RELAY", value_parser = unechoed::<RelayAddress>())]
    #[arg(conflicts_with = "room")]
    via: Option<RelayAddress>,

    #[command(flatten)]
    server: ServerFlags,
}

impl From<HostFlags> for Config {
    fn from(HostFlags { room, via, server }: HostFlags) -> Self {
        Self { room: room.room, via, ..server.into() }
    }
}

/// Makes the clocks in `config` the defaults of their flags.
fn with_terms_of(config: Config) -> impl Fn(Arg) -> Arg {
    move |arg| match arg.get_id().as_str() {
        "turn_time" => arg.default_value(config.terms.turn_seconds.to_string()),
        "grace" => arg.default_value(config.terms.grace_seconds.to_string()),
        _ => arg,
    }
}

fn with_relayed_grace(grace: Arg) -> Arg {
    let seconds = Config::RELAYED_GRACE_SECONDS.to_string();
    grace.default_value_if("via", ArgPredicate::IsPresent, seconds)
}

/// What the command line asks the program to do.
pub(crate) enum Task {
    /// Run the ui, which without a command opens the menu.
    Play(Option<Box<Activity>>),
    ListNearby {
        json: bool,
    },
    Print(Vec<u8>),
}

impl Cli {
    pub(crate) fn data_dir(&self) -> DataDir {
        DataDir::new(self.data_dir.clone())
    }

    /// What to do. Exits with status 2 on bad usage.
    pub(crate) fn task(self) -> Task {
        let Some(command) = self.command else { return Task::Play(None) };
        let activity = match command {
            Command::Host { player, flags } => {
                Activity::Play(Matchup::Host { name: player.name, config: Box::new(flags.into()) })
            }
            Command::Tournament { minutes, name, resume, flags } => {
                let tournament = Some(Duration::from_mins(minutes));
                Activity::Organise {
                    name,
                    config: Box::new(Config { tournament, resume, ..flags.into() }),
                }
            }
            Command::Common(command) => command.activity().unwrap_or_else(|problem| {
                Self::command().error(ErrorKind::TooManyValues, problem).exit()
            }),
            Command::Record { json } => Activity::Record { json },
            Command::Nearby { json } => return Task::ListNearby { json },
            Command::Completions { shell } => {
                let mut script = Vec::new();
                clap_complete::generate(shell, &mut Self::command(), "tictactoe", &mut script);
                return Task::Print(script);
            }
        };
        Task::Play(Some(Box::new(activity)))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn config(command: &str) -> Box<Config> {
        let cli = Cli::parse_from(format!("tictactoe {command}").split_whitespace());
        let Task::Play(Some(activity)) = cli.task() else { panic!("{command} plays nothing") };
        match *activity {
            Activity::Play(Matchup::Host { config, .. }) | Activity::Organise { config, .. } => {
                config
            }
            _ => panic!("{command} does not host"),
        }
    }

    fn terms(flags: &str) -> (u32, u32) {
        let terms = config(&format!("host {flags}")).terms;
        (terms.turn_seconds, terms.grace_seconds)
    }

    #[test]
    fn a_tournament_has_the_same_defaults_from_the_command_as_from_the_menu() {
        let (commands, menus) = (config("tournament"), Config::for_tournament());
        assert_eq!((commands.terms, commands.tournament), (menus.terms, menus.tournament));
    }

    #[test]
    fn a_relay_lengthens_the_grace_time_unless_that_is_given() {
        assert_eq!(terms(""), (0, Config::for_host(None).terms.grace_seconds));
        assert_eq!(terms("--via relay.example"), (0, Config::RELAYED_GRACE_SECONDS));
        assert_eq!(terms("--via relay.example --grace 60"), (0, 60));
    }
}
