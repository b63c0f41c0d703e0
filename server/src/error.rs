use std::{io, path::PathBuf};

use tictactoe_protocol::{files::FileError, text::Address};

/// Why a server cannot start or save. Each message names the cause and what to try.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("cannot listen on {address}: {}", listen_advice(.source))]
    Listen { address: Address, source: io::Error },
    #[error(transparent)]
    File(#[from] FileError),
    #[error(
        "{} is in use by another server or host. Stop that one, \
         or choose another folder with --data-dir DIR",
        .0.display()
    )]
    FolderInUse(PathBuf),
    #[error(
        "{} needs an upgrade, but another program is using it. If that one is upgrading it, try \
         again. If it is an older server or host, stop it or give its address",
        .0.display()
    )]
    UpgradeBlocked(PathBuf),
    #[error(
        "{} has no points to resume from. If another tournament has been started since, copy \
        tournament-previous.txt over it",
        .0.display()
    )]
    NothingToResume(PathBuf),
    /// The last save before a stop has failed. The message says what was lost.
    #[error(transparent)]
    Unsaved(Box<dyn std::error::Error + Send + Sync>),
    /// The system denies something basic, such as a thread or random numbers.
    #[error("the system refused: {0}")]
    System(io::Error),
}

fn listen_advice(error: &io::Error) -> String {
    match error.kind() {
        io::ErrorKind::AddrInUse => "the port is in use. Stop the program that has it, or choose \
            another with --listen :PORT (0 picks a free one)"
            .into(),
        io::ErrorKind::PermissionDenied => {
            "permission denied. Choose a port above 1023 with --listen :PORT".into()
        }
        _ => format!("{error}. Give --listen an address of this machine, or leave it out"),
    }
}
