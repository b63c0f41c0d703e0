//! `tictactoe-server forget`: done here if the server is stopped, and else asked of it.

mod request;

use std::path::PathBuf;

use tictactoe_protocol::{files::DataDir, tls::Fingerprint};

use crate::{error::Error, player_id::PlayerId, store};
pub(crate) use request::{Answer, Requests};

/// Removes a player's record, rivalries and live matches, down to the bytes in the file, and
/// returns their whole id. Their opponents keep their own totals.
///
/// If a server is using the folder, it does the work and ends the player's connections, while this blocks.
pub fn forget(data_dir: Option<PathBuf>, id: &PlayerId) -> Result<Fingerprint, Error> {
    let dir = DataDir::new(data_dir);
    let path = store::path(&dir)?;
    let found = match store::erase_while_stopped(&dir, id.keys()) {
        Err(Error::FolderInUse(folder)) => match request::ask(&dir, id)? {
            Some(Answer::Forgot(key)) => return Ok(key),
            Some(Answer::Unknown) => vec![],
            Some(Answer::Ambiguous) => return Err(Error::AmbiguousPlayer(id.clone())),
            Some(Answer::Failed(reason)) => return Err(Error::NotForgotten(reason)),
            None => return Err(Error::FolderInUse(folder)),
        },
        found => found?,
    };
    match found[..] {
        [] => Err(Error::NoSuchPlayer { id: id.clone(), path }),
        [key] => Ok(key),
        _ => Err(Error::AmbiguousPlayer(id.clone())),
    }
}
