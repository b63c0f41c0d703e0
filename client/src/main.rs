//! The tictactoe client.
//!
//! - `setup` turns flags or answers into a plan, and `profile` remembers some of them.
//! - `state` is what the player knows of a match: a plain value, the same in every mode.
//! - `game` joins that state to an opponent: through `net`, at this keyboard, or the `solver`.
//! - `plain` and `screen` are the front ends: input to actions, and state to output.

mod cli;
mod columns;
mod error;
mod game;
mod net;
mod plain;
mod platform;
mod profile;
mod screen;
mod setup;
#[cfg(test)]
mod simulation;
mod solver;
mod state;
#[cfg(test)]
mod testing;

use std::{
    io::{self, Write},
    process::ExitCode,
};

use cli::Cli;
use error::Error;

fn main() -> ExitCode {
    match run(Cli::read()) {
        Ok(()) | Err(Error::OutputClosed) => ExitCode::SUCCESS,
        Err(error) => {
            let _ = writeln!(io::stderr(), "error: {error}");
            ExitCode::FAILURE
        }
    }
}

fn run(cli: Cli) -> Result<(), Error> {
    if let Some(script) = cli.completions() {
        return io::stdout().write_all(&script).map_err(Error::of_output);
    }
    // The front end has this thread. The connection and a hosted server run on the worker, so a
    // terminal that is slow to take output holds up neither.
    let runtime = tokio::runtime::Builder::new_multi_thread()
        .worker_threads(1)
        .enable_all()
        .build()
        .map_err(Error::System)?;
    let outcome = runtime.block_on(async {
        let interrupts = platform::interrupts().map_err(Error::System)?;
        let profile = cli.profile();
        if cli.wants_plain() {
            plain::run(plain::Console::standard(interrupts), cli.plan(), &profile).await
        } else {
            screen::run(interrupts, cli.plan(), profile).await
        }
    });
    // A name lookup that hangs must not hold up the exit.
    runtime.shutdown_background();
    outcome
}
