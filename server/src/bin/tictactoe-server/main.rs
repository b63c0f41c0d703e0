//! The dedicated server: flags, logs and signals around the library's [`Server`].

mod cli;
mod logs;
mod platform;

use std::{
    error::Error,
    io::{self, Write},
    net::SocketAddr,
    pin::pin,
    process::ExitCode,
};

use clap::{CommandFactory, Parser};
use clap_complete::Shell;
use tictactoe_server::{PlayerId, Server, own_addresses, program};
use tictactoe_ui::Invitation;
use tracing::info;

use cli::{Cli, Command};

// One thread answers sooner under load than a pool does, and needs no hand-over between cores.
#[tokio::main(flavor = "current_thread")]
async fn main() -> ExitCode {
    #[cfg(windows)]
    let was_double_clicked = program::was_double_clicked();
    let cli = Cli::parse();
    platform::make_room_for_files();
    #[cfg(unix)]
    program::survive_size_limit();
    let logs = logs::Logs::start(cli.log_format);
    let outcome = match cli.command.clone() {
        None => serve(cli).await,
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
    let server = tokio::select! {
        server = Server::bind(cli.config()) => server?,
        () = &mut stop => {
            info!("stopped before serving");
            return Ok(());
        }
    };
    // A closed stdout is no reason to stop serving.
    let address = server.local_addr();
    let key = server.fingerprint();
    let _ = writeln!(io::stdout(), "Listening on {address}\nServer fingerprint: {key}");
    if let Some(key) = server.ssh_fingerprint() {
        let _ = writeln!(io::stdout(), "{}SSH fingerprint: {key}", ssh_lines(address));
    }
    server.run(stop).await?;
    info!("stopped");
    Ok(())
}

/// A line for each address, since only the players know which of them they can reach.
fn ssh_lines(listening: SocketAddr) -> String {
    let mut invitation = Invitation::new(listening, None, &own_addresses());
    invitation.has_ssh = true;
    let lines = invitation.commands().into_iter().filter_map(|commands| {
        // The note has its own line, so that the command can be copied whole.
        Some(format!(
            "To play with nothing installed: {}\n  ({})\n",
            commands.ssh?, commands.reach?
        ))
    });
    lines.collect()
}

fn forget(cli: Cli, id: &PlayerId) -> Result<(), Box<dyn Error>> {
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
