//! Where the built programs are.

use std::{env, ffi::OsStr, path::PathBuf, process::Command, time::Duration};

use anyhow::{Context, Result, ensure};

/// How long to wait for something that should happen. Only a failure takes this long.
pub const PATIENCE: Duration = Duration::from_secs(40);

/// A command for `program` that neither announces a game on this machine's network nor looks for one.
pub fn command(program: impl AsRef<OsStr>) -> Command {
    let mut command = Command::new(program);
    command.env("TICTACTOE_NEARBY", "off");
    command
}

/// The program `name`, from the same build as the caller. Cargo names only a package's own
/// programs, so this looks beside the running one, and above it for a test.
pub fn path(name: &str) -> Result<PathBuf> {
    let file = format!("{name}{}", env::consts::EXE_SUFFIX);
    let own = env::current_exe()?;
    let found = own.ancestors().skip(1).take(2).map(|dir| dir.join(&file)).find(|p| p.is_file());
    found.with_context(|| format!("{name} is not built: run cargo without -p, at the root"))
}

/// The same, but built first if the caller was started by `cargo run`, which builds only the caller.
pub fn fresh(name: &str) -> Result<PathBuf> {
    if let Some(cargo) = env::var_os("CARGO") {
        let profile = if cfg!(debug_assertions) { "dev" } else { "release" };
        let built = Command::new(cargo)
            .args(["build", "-q", "--profile", profile, "--bin", name])
            .status()?;
        ensure!(built.success(), "cannot build {name}");
    }
    path(name)
}
