//! Everything that can end the client early, each with its cause and what to try.

use std::{io, path::PathBuf};

use tictactoe_protocol::{
    files::FileError,
    text::Address,
    tls::Fingerprint,
    wire::{Rejection, WireError, preamble::VERSION},
};

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("cannot connect to {0}: {1}")]
    Connect(Address, ConnectError),
    #[error(
        "no server or host is running on this machine. Add an address, such as {0}, where you last played"
    )]
    NothingHere(Address),
    #[error(
        "lost the connection, and it did not come back in time. Check your network and that the \
         host or server still runs, and join again"
    )]
    Lost,
    #[error(
        "nobody is hosting at {0} now: the host has stopped, or has lost the relay. Ask them for a new line"
    )]
    NoHost(Address),
    #[error(
        "the key at {0} does not fit the code, so nothing was sent. The code is mistyped, or someone \
         else has that port now. Ask the host for the line again"
    )]
    NotTheHost(Address),
    #[error(
        "the room is full. If one of its seats is yours, it waits only for the name, SSH user name \
         and address that you had: type the same name, on the same network. Else try again later. \
         An SSH key (ssh-keygen) keeps a seat on any network"
    )]
    RoomFullForGuest,
    #[error("the tournament has gone, and another game is running in its place")]
    TournamentGone,
    #[error(
        "this tournament is run by an older tictactoe. Enter it with the ssh line on its screen"
    )]
    OlderTournament,
    #[error("the organiser has removed you from the tournament")]
    Disqualified,
    #[error(transparent)]
    ChangedKey(Box<ChangedKey>),
    #[error("a server with another key has taken over {0}, so the match is gone. Join again")]
    AnotherServer(Address),
    #[error("the server sent something that makes no sense: {0}. Tell whoever runs it")]
    BadServer(WireError),
    #[error("{0}. {remedy}", remedy = remedy(*.0))]
    Rejected(Rejection),
    #[error(transparent)]
    Host(Box<dyn std::error::Error + Send + Sync>),
    #[error(transparent)]
    File(#[from] FileError),
    #[error("the system refused: {0}")]
    System(io::Error),
    #[error("cannot write the output: {0}")]
    Output(io::Error),
    /// The pipe's reader has gone. That counts as a quit.
    #[error("the output was closed")]
    OutputClosed,
    /// The window has closed, perhaps by mistake. That counts as a lost connection, so the seat waits.
    #[error("the terminal was closed")]
    TerminalClosed,
}

/// A server whose key is not among those remembered for its address.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error(
    "the server at {address} has a different key than before, and may be an impostor. If you \
     expect that, run this command at a terminal and answer yes, or add this line to {}:\n\
     {address} = {key}",
    .file.display()
)]
pub struct ChangedKey {
    pub address: Address,
    pub key: Fingerprint,
    /// Where the trusted keys are kept.
    pub file: PathBuf,
}

impl ChangedKey {
    pub(crate) const QUESTION: &str = "Trust this key too? (y/n)";

    /// What a person needs to answer the question.
    pub(crate) fn explanation(&self) -> String {
        format!(
            "The server at {} has a different key than before. That is normal if someone else is \
             hosting there now; otherwise it may be an impostor. The host can compare this \
             fingerprint with their own:",
            self.address
        )
    }
}

#[derive(Debug, thiserror::Error)]
pub enum ConnectError {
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
    #[error(
        "timed out: something is on that port, but it does not answer. Check the port, and try again"
    )]
    NoAnswer,
    #[error("{0}. Check the address and your network")]
    Unreachable(io::Error),
    #[error("{0}. Check the address and port; if they are right, the server may be busy")]
    Handshake(#[from] WireError),
    #[error(
        "the server speaks protocol version {0} and this client version {VERSION}. {who}", who = if *.0 > VERSION { "Upgrade this client" } else { "Ask its operator to upgrade the server" }
    )]
    Version(u16),
}

fn remedy(rejection: Rejection) -> &'static str {
    match rejection {
        Rejection::RoomFull => {
            "A match is on, which you can `watch`, or someone is waiting for the host. If a seat is \
             yours, come back with the same name as before. Else try again later"
        }
        Rejection::ServerFull
        | Rejection::TooManyWatchers
        | Rejection::TooSlow
        | Rejection::NoScores => "Try again later",
        Rejection::SeatGone => {
            "The match has ended, or goes on from another terminal; join again for a new one"
        }
        Rejection::SeatTaken => "Someone was quicker, or its player has left; choose another",
        Rejection::Removed => "Any record that you had there is gone; ask them why",
        Rejection::NoMatch => {
            "It may have ended. Try again once two people are playing, with --room CODE for a private match"
        }
        Rejection::WrongRoom => {
            "Ask for the exact command, with or without --room CODE. A host needs a room for friends from elsewhere"
        }
        Rejection::NameTaken => "Choose another",
        Rejection::EntryClosed => "If it is still running, the organiser can open entry again",
        Rejection::TournamentFull => "Try again if the organiser removes someone",
        Rejection::BadMessage | Rejection::TooManyRefusals => {
            "Try again, and upgrade this client if it keeps happening"
        }
    }
}

impl Error {
    /// Whether a player who came from the lobby is done, rather than going back there.
    pub(crate) const fn ends_the_visit(&self) -> bool {
        matches!(
            self,
            Self::Rejected(Rejection::Removed)
                | Self::Output(_)
                | Self::OutputClosed
                | Self::TerminalClosed
        )
    }

    pub fn of_output(error: io::Error) -> Self {
        match error.kind() {
            io::ErrorKind::BrokenPipe => Self::OutputClosed,
            _ => Self::Output(error),
        }
    }
}
