//! From what an SSH client asks for to a plan. Nothing here hosts, dials, or names a file.

use std::{collections::BTreeMap, fmt::Display, net::SocketAddr};

use clap::{CommandFactory, FromArgMatches, Parser, error::ErrorKind};
use tictactoe_protocol::{text::steers, tls::Fingerprint};
use tictactoe_ui::{Activity, Draft, command::Command, is_utf8_locale};

use crate::{config::Scope, limits::ssh::COMMAND_BYTES};

const USAGE_STATUS: u8 = 2;
/// This user is let in unasked, which suits scripts and skips a key's passphrase.
pub(super) const GUEST_USER: &str = "guest";

/// What the client has said of itself. All of it is untrusted.
#[derive(Clone, Debug, Default)]
pub(super) struct Client {
    pub(super) user: String,
    /// A guest has none.
    pub(super) key: Option<Fingerprint>,
    /// Its `TERM`, if it has asked for a terminal.
    pub(super) terminal: Option<String>,
    pub(super) variables: BTreeMap<&'static str, String>,
    /// It is empty for a shell.
    pub(super) command: Vec<u8>,
}

/// Tic-tac-toe over SSH. Without a command, it opens the lobby, or a host's match.
#[derive(Parser)]
#[command(
    name = "tictactoe",
    bin_name = "ssh -tp PORT HOST",
    version,
    no_binary_name = true,
    term_width = 80
)]
struct Cli {
    #[command(subcommand)]
    command: Option<Command>,

    /// Write whole lines instead of drawing a screen
    #[arg(long, global = true)]
    plain: bool,

    /// Write short sentences, with no drawn board or table
    #[arg(long, global = true)]
    screen_reader: bool,

    /// Draw with ASCII alone: the cure for a grid whose lines do not meet
    #[arg(long, global = true)]
    ascii: bool,
}

/// What to do, and how to show it.
pub(super) struct Launch {
    pub(super) plan: Draft,
    pub(super) is_plain: bool,
    pub(super) in_words: bool,
    pub(super) only_prints: bool,
    pub(super) is_offline: bool,
    /// The lobby was asked for by name, perhaps for a projector, where no key is ever pressed.
    pub(super) may_idle: bool,
    pub(super) colour: bool,
    pub(super) unicode: bool,
}

/// An exit status, and the text that goes with it.
pub(super) type Exit = (u8, String);

pub(super) fn interpret(client: &Client, scope: &Scope, local: SocketAddr) -> Result<Launch, Exit> {
    let cli = parse(&client.command).map_err(exit_for)?;
    let is_offline = matches!(cli.command, Some(Command::Local { .. } | Command::Computer { .. }));
    let may_idle = matches!(cli.command, Some(Command::Lobby { .. }));
    let mut plan = match (cli.command, scope) {
        (Some(command), _) => command.draft().map_err(|problem| exit_for(usage(problem)))?,
        (None, Scope::Dedicated) => Draft::new(Activity::Lobby),
        (None, _) if scope.room().is_some() && client.terminal.is_none() => {
            return Err((1, "error: this host is in a room. Add: join --room CODE\n".into()));
        }
        (None, Scope::Hosted { .. }) => {
            Draft { needs_room: scope.room().is_some(), ..Draft::new(Activity::Join) }
        }
    };
    if plan.address.replace(local.into()).is_some() {
        return Err(exit_for(usage("over SSH you are on the server already, so give no address")));
    }
    let only_prints = plan.only_prints();

    let variable = |name: &str| client.variables.get(name).cloned();
    let is_on = |name| {
        variable(name).is_some_and(|value| {
            !matches!(&*value.to_lowercase(), "" | "0" | "n" | "no" | "f" | "false" | "off")
        })
    };
    let term = client.terminal.as_deref().unwrap_or("dumb");
    let is_monochrome = term.starts_with("vt");
    let in_words = cli.screen_reader || is_on("TICTACTOE_SCREEN_READER");
    Ok(Launch {
        plan,
        in_words,
        is_plain: cli.plain
            || in_words
            || is_on("TICTACTOE_PLAIN")
            || only_prints
            || term == "dumb",
        only_prints,
        is_offline,
        may_idle,
        colour: !is_monochrome && variable("NO_COLOR").is_none_or(|value| value.is_empty()),
        // Windows' ssh sends no locale, and its terminal has Unicode.
        unicode: !cli.ascii
            && !is_on("TICTACTOE_ASCII")
            && is_utf8_locale(variable).unwrap_or(!is_monochrome),
    })
}

fn parse(command: &[u8]) -> Result<Cli, clap::Error> {
    if command.len() > COMMAND_BYTES {
        return Err(usage(format!("a command can have at most {COMMAND_BYTES} bytes")));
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
