//! From what an SSH client asks for to an activity for the ui. Nothing here hosts, dials, or names a file.

use std::{collections::BTreeMap, fmt::Display};

use clap::{CommandFactory, FromArgMatches, Parser, error::ErrorKind};
use tictactoe_protocol::{
    text::{Address, RoomCode, steers},
    tls::Fingerprint,
};
use tictactoe_ui::{
    Activity, Join, LobbyVisit, Look, LookFlags, System, Target, command::CommonCommand,
};

use crate::{Config, limits::ssh::COMMAND_BYTES};

const USAGE_STATUS: u8 = 2;
/// This user is let in unasked, which suits scripts and skips a key's passphrase.
pub(super) const GUEST_USER: &str = "guest";

const AFTER_HELP: &str = "To leave an ssh that has gone dead, type Enter, ~ and . in turn.

The server knows you by the first key that ssh offers. To choose among an agent's keys, add: \
-o IdentitiesOnly=yes -i KEY_FILE";

/// What the client has said of itself. All of it is untrusted.
#[derive(Clone, Debug, Default)]
pub(super) struct Client {
    pub(super) user: String,
    /// A guest has no key.
    pub(super) key: Option<Fingerprint>,
    /// Its `TERM`, if it has asked for a terminal.
    pub(super) terminal: Option<String>,
    pub(super) variables: BTreeMap<&'static str, String>,
    /// The command is empty for a shell.
    pub(super) command: Vec<u8>,
}

/// Tic-tac-toe over SSH. Without a command, it opens the lobby, or a host's match.
#[derive(Parser)]
#[command(
    name = "tictactoe",
    bin_name = "ssh -tp PORT HOST",
    version,
    no_binary_name = true,
    after_help = AFTER_HELP,
    term_width = 80
)]
struct Cli {
    #[command(subcommand)]
    command: Option<CommonCommand>,

    #[command(flatten)]
    look: LookFlags,
}

/// What to do, and how to show it.
pub(super) struct Launch {
    pub(super) activity: Activity,
    /// The room code that the command gave.
    pub(super) room: Option<RoomCode>,
    pub(super) look: Look,
    /// The lobby was asked for by name, perhaps for a projector, where no key is ever pressed.
    pub(super) may_idle: bool,
}

/// An exit status, and the text that goes with it.
pub(super) type Exit = (u8, String);

pub(super) fn interpret(
    client: &Client,
    config: &Config,
    address: &Address,
) -> Result<Launch, Exit> {
    let cli = parse(&client.command).map_err(exit_for)?;
    let may_idle = matches!(cli.command, Some(CommonCommand::Lobby { .. }));
    let must_ask_room = config.room.is_some() && config.invite_code().is_none();
    let mut activity = match cli.command {
        Some(command) => command.activity().map_err(|problem| exit_for(usage(problem)))?,
        None if !config.is_host() => Activity::Lobby(LobbyVisit::default()),
        None if must_ask_room && client.terminal.is_none() => {
            return Err((1, "error: this host is in a room. Add: join --room CODE\n".into()));
        }
        None => {
            let server = Target { needs_room: must_ask_room, ..Target::default() };
            Join { server, ..Join::default() }.into()
        }
    };
    let mut room = None;
    if let Some(server) = activity.server_mut() {
        if server.address.replace(address.clone().into()).is_some() {
            return Err(exit_for(usage(
                "over SSH you are on the server already, so give no address",
            )));
        }
        room = server.room.take();
        server.room = config.invite_code().or(room.as_ref()).cloned();
    }
    let variable = |name: &str| match name {
        "TERM" => client.terminal.clone(),
        _ => client.variables.get(name).cloned(),
    };
    let may_draw = client.terminal.is_some() && !activity.only_prints();
    let look = Look::choose(cli.look, may_draw, System::Remote, variable);
    Ok(Launch { activity, room, look, may_idle })
}

fn parse(command: &[u8]) -> Result<Cli, clap::Error> {
    // Warp, a terminal, adds a start-up script for a shell to an `ssh` line that has no command.
    let command = if command.trim_ascii_start().starts_with(b"export ") { &[] } else { command };
    if command.len() > COMMAND_BYTES {
        return Err(usage(format!(
            "a command can have at most {COMMAND_BYTES} bytes. If your terminal has added one, end the line with: join"
        )));
    }
    let text = str::from_utf8(command).map_err(|_| usage("the command is not UTF-8"))?;
    let words = shlex::split(text).ok_or_else(|| {
        usage("the command has a quote that is not closed. ssh needs two layers: --room \"\\\"it's on\\\"\"")
    })?;
    let without_address = |command: clap::Command| {
        command.mut_args(|arg| if arg.is_positional() { arg.hide(true) } else { arg })
    };
    Cli::from_arg_matches(
        &Cli::command().mut_subcommands(without_address).try_get_matches_from(words)?,
    )
}

fn usage(problem: impl Display) -> clap::Error {
    Cli::command().error(ErrorKind::InvalidValue, problem)
}

/// clap repeats what it does not know, which must stay text.
fn exit_for(error: clap::Error) -> Exit {
    let text = error.render().to_string().replace(|c| steers(c) && c != '\n', "?");
    (if error.use_stderr() { USAGE_STATUS } else { 0 }, text)
}
