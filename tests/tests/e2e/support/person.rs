use std::{path::Path, process::Command};

use portable_pty::CommandBuilder;
use tempfile::TempDir;
use tictactoe_tests::{programs, terminal::Terminal};

use super::Program;

pub(crate) const X_WINS: &str = "14253";

/// Someone with a name and a data folder.
pub(crate) struct Person {
    name: String,
    dir: TempDir,
}

impl Person {
    pub(crate) fn new(name: &str) -> Self {
        Self { name: name.into(), dir: TempDir::new().unwrap() }
    }

    pub(crate) fn dir(&self) -> &Path {
        self.dir.path()
    }

    pub(crate) fn command(&self, args: &[&str]) -> Command {
        Program::command("tictactoe", self.dir(), args)
    }

    pub(crate) fn run(&self, args: &[&str]) -> Program {
        Program::start(&mut self.command(args))
    }

    /// Runs a playing command under this person's name.
    pub(crate) fn play(&self, args: &[&str]) -> Program {
        self.run(&[args, &["--name", &self.name]].concat())
    }

    pub(crate) fn join(&self, address: &str) -> Program {
        self.play(&["join", address])
    }

    pub(crate) fn terminal_command(&self, args: &[&str]) -> CommandBuilder {
        let mut command = CommandBuilder::new(programs::path("tictactoe").unwrap());
        command.args(args);
        command.env("TICTACTOE_DATA_DIR", self.dir());
        command.env("USER", &self.name);
        command
    }

    pub(crate) fn at_terminal(&self, args: &[&str]) -> Terminal {
        Terminal::start(self.terminal_command(args), 80, 24).unwrap()
    }
}

/// Plays `moves` by turns, `first` first, and waits until both have seen each.
#[track_caller]
pub(crate) fn play(first: &mut Program, second: &mut Program, moves: &str) {
    let mut players = [first, second];
    for square in moves.chars() {
        players[0].feed(format!("{square}\n"));
        for player in &mut players {
            player.out.containing(&format!(" plays {square}."));
        }
        players.reverse();
    }
}
