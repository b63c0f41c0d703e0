//! The real server, with its default settings and a data folder of its own.

use std::path::PathBuf;

use anyhow::{Result, ensure};
use tempfile::TempDir;
use tictactoe_protocol::rules::{Score, Seat};
use tictactoe_tests::programs;

use crate::process::Process;

pub(crate) struct Target {
    pub(crate) process: Process,
    program: PathBuf,
    flags: &'static [&'static str],
    dir: TempDir,
}

impl Target {
    pub(crate) fn start() -> Result<Self> {
        Self::with_flags(&[])
    }

    pub(crate) fn with_flags(flags: &'static [&'static str]) -> Result<Self> {
        let (program, dir) = (programs::fresh("tictactoe-server")?, TempDir::new()?);
        Ok(Self { process: launch(&program, flags, &dir, "127.0.0.1:0")?, program, flags, dir })
    }

    pub(crate) async fn restart(&mut self) -> Result<()> {
        self.process.stop().await?;
        self.process =
            launch(&self.program, self.flags, &self.dir, &self.process.address.to_string())?;
        Ok(())
    }

    /// The store with its journal.
    pub(crate) fn store_kib(&self) -> Result<f64> {
        let size = |name| self.dir.path().join(name).metadata().map(|file| file.len());
        Ok((size("scores.db")? + size("scores.db-wal")?) as f64 / 1024.0)
    }

    /// Stops the server, and checks that its store has just the results that were `seen`.
    /// Returns how many live matches it holds.
    pub(crate) async fn finish(mut self, seen: Score) -> Result<f64> {
        self.process.stop().await?;
        let db = rusqlite::Connection::open(self.dir.path().join("scores.db"))?;
        let totals = "SELECT total(wins), total(losses), total(draws) / 2 FROM players";
        let stored: (f64, f64, f64) = db.query_row(totals, [], |row| row.try_into())?;
        let wins = f64::from(seen.wins[Seat::One] + seen.wins[Seat::Two]);
        ensure!(stored == (wins, wins, seen.draws.into()), "saw {seen:?}, but stored {stored:?}");
        Ok(db.query_row("SELECT count(*) FROM matches", [], |row| row.get(0))?)
    }
}

fn launch(program: &PathBuf, flags: &[&str], dir: &TempDir, listen: &str) -> Result<Process> {
    let mut command = programs::command(program);
    // The peers' workload has player 1 open every round.
    command.args(["--listen", listen, "--first-move", "fixed", "--data-dir"]).arg(dir.path());
    Process::start(command.args(flags).env_remove("RUST_LOG"), &dir.path().join("log"))
}
