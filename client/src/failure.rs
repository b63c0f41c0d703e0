//! Everything that can end the client early, each with its cause and what to try.

use std::io;

use tictactoe_protocol::{
    files::FileError,
    text::Address,
    wire::{Rejection, WireError, preamble::VERSION},
};
use tictactoe_server::StartError;

#[derive(Debug, thiserror::Error)]
pub(crate) enum Failure {
    #[error("cannot connect to {0}: {1}")]
    Connect(Address, ConnectError),
    #[error("lost the connection to the server: {0}. Join again when it is back")]
    Lost(WireError),
    #[error("the server sent something that makes no sense: {0}. Tell whoever runs it")]
    BadServer(WireError),
    #[error("{0}. {remedy}", remedy = remedy(*.0))]
    Rejected(Rejection),
    #[error(transparent)]
    Host(#[from] StartError),
    #[error(transparent)]
    File(#[from] FileError),
    #[error("the system refused: {0}")]
    System(io::Error),
    #[error("cannot write the output: {0}")]
    Output(io::Error),
    /// No one is left to tell, and it counts as a quit.
    #[error("the output was closed")]
    OutputClosed,
}

#[derive(Debug, thiserror::Error)]
pub(crate) enum ConnectError {
    #[error("unknown host. Check the spelling, or use the IP address")]
    UnknownHost,
    #[error(
        "connection refused. Check the address and port, and that `tictactoe host` or \
         `tictactoe-server` is running there"
    )]
    Refused,
    #[error(
        "timed out. Check the address, and that no firewall or router is in the way of the port"
    )]
    TimedOut,
    #[error("{0}. Check the address and your network")]
    Unreachable(io::Error),
    #[error("{0}. Check the address and port, and try again")]
    Handshake(#[from] WireError),
    #[error(
        "the server speaks protocol version {0} and this client version {VERSION}. {who}",
        who = if *.0 > VERSION { "Upgrade this client" } else { "Ask its operator to upgrade the server" }
    )]
    Version(u16),
}

fn remedy(rejection: Rejection) -> &'static str {
    match rejection {
        Rejection::RoomFull => "Two people are playing there; try again when they have finished",
        _ => "Try again, and upgrade this client if it keeps happening",
    }
}

impl Failure {
    /// What a failed write to stdout means.
    pub(crate) fn of_output(error: io::Error) -> Self {
        match error.kind() {
            io::ErrorKind::BrokenPipe => Self::OutputClosed,
            _ => Self::Output(error),
        }
    }
}

/// An error's text as a sentence that can stand alone.
pub(crate) fn sentence(text: &str) -> String {
    let mut letters = text.chars();
    // A path or an address keeps its case.
    let is_word = text.split(' ').next().is_some_and(|word| word.chars().all(char::is_alphabetic));
    let first =
        letters.next().map(|first| if is_word { first.to_ascii_uppercase() } else { first });
    first.into_iter().chain(letters).chain(['.']).collect()
}
