//! Removing a player from a stopped server's store.

use std::path::PathBuf;

use rusqlite::Connection;
use tictactoe_protocol::{files::DataDir, tls::Fingerprint};

use super::file;
use crate::{error::Error, player_id::PlayerId};

/// Removes a player's record, rivalries and live matches, down to the bytes in the file, and
/// returns their whole id. Their opponents keep their own totals.
pub fn forget(data_dir: Option<PathBuf>, id: &PlayerId) -> Result<Fingerprint, Error> {
    let dir = DataDir::new(data_dir);
    let path = dir.path(file::NAME)?;
    let unknown = || Error::NoSuchPlayer { id: id.clone(), path: path.clone() };
    if path.try_exists().is_ok_and(|exists| !exists) {
        return Err(unknown());
    }
    let _lock = file::lock(&dir)?;
    let mut db = file::open(&path)?;
    let found = find(&db, id).map_err(file::explain(&path))?;
    if let [key] = found[..] {
        erase(&mut db, key).map_err(file::explain(&path))?;
    }
    // Deleted rows and earlier names linger in free pages and in the journal. This runs even if no
    // one was found, so that asking again finishes a run that failed here.
    db.execute_batch("VACUUM")
        .and_then(|()| file::empty_journal(&db))
        .map_err(file::explain(&path))?;
    match found[..] {
        [] => Err(unknown()),
        [key] => Ok(key),
        _ => Err(Error::AmbiguousPlayer(id.clone())),
    }
}

fn find(db: &Connection, id: &PlayerId) -> rusqlite::Result<Vec<Fingerprint>> {
    let mut select = db.prepare(
        "SELECT id FROM (SELECT id FROM players
                         UNION SELECT player_1 FROM matches UNION SELECT player_2 FROM matches)
         WHERE hex(id) LIKE ? || '%' LIMIT 2",
    )?;
    select.query_map([id.to_string()], |row| row.get(0).map(Fingerprint))?.collect()
}

fn erase(db: &mut Connection, key: Fingerprint) -> rusqlite::Result<()> {
    let transaction = db.transaction_with_behavior(rusqlite::TransactionBehavior::Immediate)?;
    transaction.execute("DELETE FROM players WHERE id = ?", [key.0])?;
    transaction.execute("DELETE FROM rivalries WHERE ? IN (low, high)", [key.0])?;
    transaction.execute("DELETE FROM matches WHERE ? IN (player_1, player_2)", [key.0])?;
    transaction.commit()
}
