//! What commands do with a data folder when there is no server to ask.

use std::{cmp::Ordering, ops::RangeInclusive};

use rusqlite::Connection;
use tictactoe_protocol::{
    files::{DataDir, FileError},
    tls::Fingerprint,
    wire::{MAX_STANDINGS, Standing},
};
use tokio_util::sync::CancellationToken;

use super::{
    error::StoreError,
    file::{self, FolderLock},
    forget::{self, Candidate},
    leaderboard, schema,
};
use crate::error::Error;

/// Upgrades the store in a data folder if it is an older one. Returns whether it was.
pub fn upgrade_store(dir: &DataDir) -> Result<bool, Error> {
    let path = file::path(dir)?;
    if !path.exists() {
        return Ok(false);
    }
    let version = schema::version(&file::connect(&path)?);
    match version.map_err(|error| file::explain(&path, error))?.cmp(&schema::VERSION) {
        Ordering::Greater => Err(FileError::Newer(path).into()),
        Ordering::Equal => Ok(false),
        Ordering::Less => {
            let Some(_lock) = file::try_lock(dir)? else { return Err(Error::UpgradeBlocked(path)) };
            file::open(&path, CancellationToken::new())?;
            Ok(true)
        }
    }
}

/// The leaderboard in a data folder as `asker` sees it, whether or not a server runs there, or
/// `None` if the folder has no store. An older store has no public ids, so it is upgraded first.
pub fn stored_leaderboard(
    dir: &DataDir,
    top: u32,
    asker: Fingerprint,
) -> Result<Option<Vec<Standing>>, Error> {
    upgrade_store(dir)?;
    let path = file::path(dir)?;
    if !path.exists() {
        return Ok(None);
    }
    let rows = leaderboard::as_seen_by(&file::connect(&path)?, asker, top.min(MAX_STANDINGS));
    Ok(Some(rows.map_err(|error| file::explain(&path, error))?))
}

/// Returns the players who have one of `ids`. If there is exactly one, they have been erased.
pub(crate) fn erase_while_stopped(
    dir: &DataDir,
    _lock: &FolderLock,
    ids: &RangeInclusive<Fingerprint>,
) -> Result<Vec<Candidate>, FileError> {
    let path = file::path(dir)?;
    let mut db = file::open(&path, CancellationToken::new())?;
    erase_and_rewrite(&mut db, ids).map_err(|error| file::explain(&path, error))
}

fn erase_and_rewrite(
    db: &mut Connection,
    ids: &RangeInclusive<Fingerprint>,
) -> Result<Vec<Candidate>, StoreError> {
    let found = forget::find(db, ids)?;
    if let [player] = &found[..] {
        forget::erase(db, player.key)?;
    }
    // Even if no one was found, so that asking again finishes a run that failed from here on.
    db.execute_batch("VACUUM")?;
    file::empty_journal(db)?;
    Ok(found)
}
