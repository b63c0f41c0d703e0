//! The dedicated server: flags, logs and signals around the library's [`Server`].

mod cli;
mod exporter;
mod logs;
mod platform;

use std::{
    error::Error,
    io::{self, Write},
    path::{self, Path},
    pin::pin,
    process::ExitCode,
};

use clap::{CommandFactory, Parser};
use clap_complete::Shell;
use tictactoe_protocol::files::DataDir;
use tictactoe_server::{IdPrefix, Server, backup, own_addresses};
use tictactoe_ui::Invitation;
use tracing::info;

use cli::{Cli, Command};

// A move costs less CPU with this allocator than with Linux's own. It was measured nowhere else.
#[cfg(target_os = "linux")]
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

// One thread answers sooner under load than a pool does, and needs no hand-over between cores.
#[tokio::main(flavor = "current_thread")]
async fn main() -> ExitCode {
    #[cfg(windows)]
    let was_double_clicked = platform::was_double_clicked();
    let cli = Cli::parse();
    platform::make_room_for_files();
    #[cfg(unix)]
    platform::survive_size_limit();
    let logs = logs::Logs::start(cli.log_format);
    let outcome = match cli.command.clone() {
        None => serve(cli).await,
        Some(Command::Backup { dir }) => backup(cli.config().data_dir, &dir).map_err(Into::into),
        Some(Command::Forget { id }) => forget(cli, &id),
        Some(Command::Completions { shell }) => completions(shell),
    };
    logs.finish(outcome.as_ref().err().map(ToString::to_string));
    #[cfg(windows)]
    if was_double_clicked && outcome.is_err() {
        platform::wait_for_enter();
    }
    if outcome.is_ok() { ExitCode::SUCCESS } else { ExitCode::FAILURE }
}

async fn serve(cli: Cli) -> Result<(), Box<dyn Error>> {
    let mut stop = pin!(platform::stop_requested()?);
    let metrics = cli.metrics;
    let config = cli.config();
    let dir = DataDir::new(config.data_dir.clone());
    let server = tokio::select! {
        server = Server::bind(config) => server?,
        () = &mut stop => {
            info!("stopped before serving");
            return Ok(());
        }
    };
    if let Some(address) = metrics {
        exporter::start(address, &server)
            .map_err(|error| format!("cannot serve --metrics on {address}: {error}"))?;
    }
    // A closed stdout is no reason to stop serving.
    let _ = greet(&server, &path::absolute(dir.create()?)?);
    server.run(stop).await?;
    info!("stopped");
    Ok(())
}

/// Says what is running, and how to play there.
fn greet(server: &Server, dir: &Path) -> io::Result<()> {
    let mut out = io::stdout();
    writeln!(out, "Listening on {}", server.local_addr())?;
    writeln!(out, "Server fingerprint: {}", server.fingerprint())?;
    writeln!(out, "Version {}, with its data in {}", env!("CARGO_PKG_VERSION"), dir.display())?;
    let mut invitation = match server.public_address() {
        Some(address) => Invitation::to_server(address.clone(), None),
        None => Invitation::new(server.local_addr(), None, &own_addresses()),
    };
    invitation.has_ssh = server.ssh_fingerprint().is_some();
    // Every address is listed, since only the players know which of them they can reach.
    for commands in invitation.commands() {
        writeln!(out, "To play: {}", commands.join)?;
        if let Some(ssh) = commands.ssh {
            writeln!(out, "To play with nothing installed: {ssh}")?;
        }
        // The note has its own line, so that a command can be copied whole.
        if let Some(reach) = commands.reach {
            writeln!(out, "  ({reach})")?;
        }
    }
    if let Some(key) = server.ssh_fingerprint() {
        writeln!(out, "SSH fingerprint: {key}")?;
    }
    Ok(())
}

fn forget(cli: Cli, id: &IdPrefix) -> Result<(), Box<dyn Error>> {
    let key = tictactoe_server::forget(cli.config().data_dir, id)?;
    let _ = writeln!(io::stdout(), "Forgot {key}.");
    Ok(())
}

fn completions(shell: Shell) -> Result<(), Box<dyn Error>> {
    // Into memory first, because the generator panics on a closed stdout.
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut Cli::command(), "tictactoe-server", &mut script);
    // clap_complete spells a hyphenated program name in two ways in its bash script, which breaks
    // the completion of subcommands.
    let script =
        String::from_utf8(script)?.replace("tictactoe__subcmd__server", "tictactoe__server");
    Ok(io::stdout().write_all(script.as_bytes())?)
}
