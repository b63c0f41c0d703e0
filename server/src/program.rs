//! What the `tictactoe-server` and `tictactoe` programs share: the flags for running a server, and
//! the calls that differ between operating systems.

use clap::{Args, builder::RangedI64ValueParser};
use tictactoe_protocol::{rules::FirstMove, text::Address, wire::Terms};
use tictactoe_ui::command::{first_move, unechoed};

use crate::config::Config;

/// The most that the flags take for a time limit. Its milliseconds still fit the wire.
const MAX_SECONDS: u32 = 1_000_000;

// The defaults are the dedicated server's.
#[derive(Clone, Debug, Args)]
#[allow(missing_docs, reason = "clap would show a comment here as help")]
pub struct ServerFlags {
    /// Where to listen; port 0 picks a free one [default: every interface, port 7339]
    #[arg(long, value_name = "ADDRESS", value_parser = unechoed::<Address>())]
    pub listen: Option<Address>,

    /// Whether the players take turns to open a round, or player 1 always does
    #[arg(long, value_name = "RULE", value_parser = first_move())]
    #[arg(default_value_t = Config::default().first_move)]
    pub first_move: FirstMove,

    /// How long a move may take; 0 turns the clock off
    #[arg(long, value_name = "SECONDS", value_parser = seconds())]
    #[arg(default_value_t = Config::default().terms.turn_seconds)]
    turn_time: u32,

    /// How long a seat waits for a player who lost the connection
    #[arg(long, value_name = "SECONDS", value_parser = seconds())]
    #[arg(default_value_t = Config::default().terms.grace_seconds)]
    grace: u32,

    /// Let players in with tictactoe only, and not with ssh
    #[arg(long)]
    pub no_ssh: bool,
}

impl ServerFlags {
    /// The turn clock and the grace time.
    pub const fn terms(&self) -> Terms {
        Terms { turn_seconds: self.turn_time, grace_seconds: self.grace }
    }
}

fn seconds() -> RangedI64ValueParser<u32> {
    RangedI64ValueParser::new().range(0..=MAX_SECONDS.into())
}

/// With a handler, a file-size limit fails the write instead of killing the program.
#[cfg(unix)]
pub fn survive_size_limit() {
    use tokio::signal::unix::{SignalKind, signal};

    drop(signal(SignalKind::from_raw(rustix::process::Signal::XFSZ.as_raw())));
}

/// Whether the console will close with this program. Ask before anything is written: a double click
/// gives no arguments and an empty console, where a shell would have left its prompt.
#[cfg(windows)]
pub fn was_double_clicked() -> bool {
    use std::io::{IsTerminal, stdin};

    std::env::args_os().len() == 1 && stdin().is_terminal() && is_console_empty()
}

/// Whether nothing has been written to the console.
#[cfg(windows)]
pub fn is_console_empty() -> bool {
    let screen = winapi_util::console::screen_buffer_info(std::io::stdout());
    screen.is_ok_and(|screen| screen.cursor_position() == (0, 0))
}
