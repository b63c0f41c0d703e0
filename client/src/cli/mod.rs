//! The command line.

mod command;
mod unechoed;

use std::path::PathBuf;

use clap::{CommandFactory, Parser, builder::FalseyValueParser, error::ErrorKind};
use tictactoe_protocol::files::DataDir;

use command::Command;
use tictactoe_ui::Plan;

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

    /// Draw with ASCII alone: the cure for a grid whose lines do not meet
    #[arg(long, global = true, env = "TICTACTOE_ASCII", value_parser = FalseyValueParser::new())]
    #[arg(display_order = 50)]
    pub(crate) ascii: bool,

    /// Where to keep keys, settings and scores [default: the platform's data folder]
    #[arg(long, global = true, env = "TICTACTOE_DATA_DIR", value_name = "DIR", display_order = 50)]
    data_dir: Option<PathBuf>,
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
        self.plain
            || matches!(
                self.command,
                Some(Command::Scores { .. } | Command::Lobby { json: true, .. })
            )
    }

    pub(crate) fn data_dir(&self) -> DataDir {
        DataDir::new(self.data_dir.clone())
    }

    /// There is none without a command.
    pub(crate) fn plan(self) -> Option<Plan> {
        self.command?.plan()
    }
}
