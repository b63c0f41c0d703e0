//! `tictactoe-server forget`. If the server is stopped, the command erases the player itself.
//! Otherwise it leaves a `request`, and the server's lobby does.

mod id;
mod request;

use std::path::PathBuf;

use tictactoe_protocol::{
    files::{DataDir, FileError},
    tls::Fingerprint,
};

use crate::store;
pub use id::{IdPrefix, IdPrefixError};
pub(crate) use request::{ForgetOutcome, Requests};

/// Why a player has not been forgotten. Each message says what to try.
#[derive(Debug, thiserror::Error)]
pub enum ForgetError {
    #[error("no player in {} has the id {id}. Check the id and --data-dir", .path.display())]
    NoSuchPlayer { id: String, path: PathBuf },
    /// Several players' ids start like this. It holds the whole id and the name of each.
    #[error("several ids start like that. Give the whole of one: {}", .0.join(", "))]
    Ambiguous(Vec<String>),
    #[error("the running server could not finish: {0}. Run this again, or with the server stopped")]
    Failed(String),
    #[error(
        "{} is in use, but no server has taken the request. It may be starting or stopping. \
         Run this again, or with the server stopped",
        .0.display()
    )]
    NotTaken(PathBuf),
    #[error("the running server has not answered. See its log, and run this again")]
    NoAnswer,
    #[error(transparent)]
    File(#[from] FileError),
}

/// Removes a player's record, rivalries and live matches, down to the bytes in the file. Their
/// opponents keep their own totals.
///
/// `id` starts either the player's public id or their key's fingerprint, and the result is the
/// whole of that one. If a server is using the folder, this blocks while the server does the work
/// and ends the player's connections.
pub fn forget(data_dir: Option<PathBuf>, id: &IdPrefix) -> Result<Fingerprint, ForgetError> {
    let dir = DataDir::new(data_dir);
    let path = store::path(&dir)?;
    // Taking the lock would make a folder that was only mistyped.
    if !path.try_exists().map_err(FileError::access(&path))? {
        return Err(ForgetError::NoSuchPlayer { id: id.to_string(), path });
    }
    let answer = match store::try_lock(&dir)? {
        Some(lock) => ForgetOutcome::about(&store::erase_while_stopped(&dir, &lock, &id.range())?),
        None => request::ask(&dir, id)?,
    };
    match answer {
        ForgetOutcome::Forgot(whole_id) => Ok(whole_id),
        ForgetOutcome::Unknown => Err(ForgetError::NoSuchPlayer { id: id.to_string(), path }),
        ForgetOutcome::Ambiguous(players) => Err(ForgetError::Ambiguous(players)),
        ForgetOutcome::Failed(reason) => Err(ForgetError::Failed(reason)),
    }
}
