//! The `tictactoe` program: a shell that hands the ui this process's `terminal`, the `net`work,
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

use tictactoe_protocol::files::DataDir;
use tictactoe_ui::{Draft, Error, Memory, Services};

use cli::Cli;
use net::Tcp;
use profile::Profile;

fn main() -> ExitCode {
    #[cfg(windows)]
    let was_double_clicked = terminal::was_double_clicked();
    let status = match run(Cli::read()) {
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

fn run(mut cli: Cli) -> Result<u8, Error> {
    if let Some(script) = cli.completions() {
        return io::stdout().write_all(&script).map(|()| 0).map_err(Error::of_output);
    }
    // The ui draws on this thread. The connection and a hosted server run on the worker.
    let runtime = tokio::runtime::Builder::new_multi_thread()
        .worker_threads(1)
        .enable_all()
        .build()
        .map_err(Error::System)?;
    let profile = Arc::new(Profile::new(cli.data_dir()));
    let status = runtime.block_on(async {
        if let Some(json) = cli.nearby() {
            let report = net::nearby::report(json).await?;
            return io::stdout().write_all(report.as_bytes()).map(|()| 0).map_err(Error::of_output);
        }
        let network = Arc::new(Tcp::new(cli.data_dir()));
        let memory = Arc::clone(&profile);
        // What was chosen in the menu is for the person, and not for their scripts.
        let in_words = cli.screen_reader
            || (io::stdout().is_terminal()
                && memory.choices().is_ok_and(|choices| choices.screen_reader == Some(true)));
        let command = cli.draft();
        let wants_plain = cli.plain || command.as_ref().is_some_and(Draft::only_prints);
        let terminal = terminal::open(wants_plain, in_words, cli.ascii).map_err(Error::System)?;
        warn_about_files(&cli.data_dir(), &profile);
        Ok(tictactoe_ui::run(terminal, command, Services { network, memory }).await)
    });
    for failure in profile.finish() {
        warn(failure);
    }
    // A name lookup, a read or a write that hangs must not hold up the exit.
    runtime.shutdown_background();
    status
}

/// Only at a terminal, since a script may take anything on stderr for a failure.
fn warn_about_files(dir: &DataDir, profile: &Profile) {
    if !io::stderr().is_terminal() {
        return;
    }
    if let Some(exposure) = dir.exposure(net::KEY_FILE) {
        warn(exposure);
    }
    if let Err(mistake) = profile.check_choices() {
        warn(mistake);
    }
}

fn warn(warning: impl Display) {
    let _ = writeln!(io::stderr(), "warning: {warning}");
}
