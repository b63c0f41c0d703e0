//! What commands do with a data folder when there is no server to ask.

use std::ops::RangeInclusive;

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

/// The leaderboard in a data folder as `asker` sees it, whether or not a server runs there.
///
/// An older store has no public ids, so it is upgraded first. The result is `None` if the folder
/// has no store, or an older one that a server is still using: then only that server can answer.
pub fn stored_leaderboard(
    dir: &DataDir,
    top: u32,
    asker: Fingerprint,
) -> Result<Option<Vec<Standing>>, FileError> {
    let path = file::path(dir)?;
    if !path.exists() {
        return Ok(None);
    }
    let explain = |error| file::explain(&path, error);
    let version = file::connect(&path).and_then(|db| schema::version(&db)).map_err(explain)?;
    if version > schema::VERSION {
        return Err(FileError::Newer(path));
    }
    if version < schema::VERSION {
        let Some(_lock) = file::try_lock(dir)? else { return Ok(None) };
        file::open(&path, CancellationToken::new())?;
    }
    let db = file::connect(&path).map_err(explain)?;
    leaderboard::as_seen_by(&db, asker, top.min(MAX_STANDINGS)).map(Some).map_err(explain)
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
