//! The `tictactoe` program: it hands the ui this process's `terminal`, the `net`work,
//! and the `profile` in the data folder.

mod cli;
mod net;
mod profile;
mod terminal;

use std::{
    fmt::Display,
    io::{self, IsTerminal, Write},
    process::ExitCode,
    sync::Arc,
};

use clap::Parser;
use tictactoe_protocol::files::DataDir;
use tictactoe_ui::{Activity, Error, LookFlags, Memory, Services};

use cli::{Cli, Task};
use net::Tcp;
use profile::Profile;

fn main() -> ExitCode {
    #[cfg(windows)]
    let was_double_clicked = terminal::was_double_clicked();
    let status = match run(Cli::parse()) {
        Ok(status) => status.into(),
        Err(Error::OutputClosed) => ExitCode::SUCCESS,
        Err(error) => {
            let _ = writeln!(io::stderr(), "error: {error}");
            ExitCode::FAILURE
        }
    };
    #[cfg(windows)]
    if was_double_clicked {
        let _ = terminal::wait_for_enter();
    }
    status
}

fn run(cli: Cli) -> Result<u8, Error> {
    let dir = cli.data_dir();
    let look = cli.look;
    // The ui draws on this thread. The connection and a hosted server run on the worker.
    let runtime = tokio::runtime::Builder::new_multi_thread()
        .worker_threads(1)
        .enable_all()
        .build()
        .map_err(Error::System)?;
    let status = match cli.task() {
        Task::Print(bytes) => print(&bytes),
        Task::ListNearby { json } => print(runtime.block_on(net::nearby::report(json)).as_bytes()),
        Task::Play(command) => runtime.block_on(play(command.map(|boxed| *boxed), look, dir)),
    };
    // A name lookup, a read or a write that hangs must not hold up the exit.
    runtime.shutdown_background();
    status
}

fn print(bytes: &[u8]) -> Result<u8, Error> {
    io::stdout().write_all(bytes).map_err(Error::of_output)?;
    Ok(0)
}

async fn play(command: Option<Activity>, mut look: LookFlags, dir: DataDir) -> Result<u8, Error> {
    let profile = Arc::new(Profile::new(dir.clone()).map_err(Error::System)?);
    // What was chosen in the menu is for the person, and not for their scripts.
    look.screen_reader |= io::stdout().is_terminal()
        && profile.choices().is_ok_and(|choices| choices.screen_reader == Some(true));
    let only_prints = command.as_ref().is_some_and(Activity::only_prints);
    let terminal = terminal::open(look, only_prints).map_err(Error::System)?;
    warn_about_files(&dir, &profile);

    let services = Services { network: Arc::new(Tcp::new(dir)), memory: profile.clone() };
    let status = tictactoe_ui::run(terminal, command, services).await;
    for failure in profile.finish() {
        warn(failure);
    }
    Ok(status)
}

/// Warns of an exposed key or damaged choices, but not a script, which may take stderr for a failure.
fn warn_about_files(dir: &DataDir, profile: &Profile) {
    if !io::stderr().is_terminal() {
        return;
    }
    if let Some(exposure) = dir.exposure(net::KEY_FILE) {
        warn(exposure);
    }
    if let Some(warning) = profile.choices_warning() {
        warn(warning);
    }
}

fn warn(warning: impl Display) {
    let _ = writeln!(io::stderr(), "warning: {warning}");
}
