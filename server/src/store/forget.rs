//! Erasing a player, down to the bytes in the file.

use std::ops::RangeInclusive;

use rusqlite::{Connection, TransactionBehavior};
use tictactoe_protocol::{files::DataDir, tls::Fingerprint};
use tokio_util::sync::CancellationToken;

use super::{file, matches};
use crate::error::Error;

/// Returns the stored keys in the range, and erases the player if there is exactly one.
pub(crate) fn erase_while_stopped(
    dir: &DataDir,
    keys: RangeInclusive<Fingerprint>,
) -> Result<Vec<Fingerprint>, Error> {
    let path = dir.path(file::NAME)?;
    if path.try_exists().is_ok_and(|exists| !exists) {
        return Ok(vec![]);
    }
    let _lock = file::lock(dir)?;
    let mut db = file::open(&path, CancellationToken::new())?;
    let mut work = || {
        let found = find(&db, &keys)?;
        if let [key] = found[..] {
            erase(&mut db, key)?;
        }
        // Earlier releases left deleted rows in free pages. This runs even if no one was found, so
        // that asking again finishes a run that failed here.
        db.execute_batch("VACUUM")?;
        file::empty_journal(&db).map(|()| found)
    };
    Ok(work().map_err(file::explain(&path))?)
}

/// At most two, which is enough to tell whether there is exactly one.
pub(super) fn find(
    db: &Connection,
    keys: &RangeInclusive<Fingerprint>,
) -> rusqlite::Result<Vec<Fingerprint>> {
    let mut select = db.prepare(
        "SELECT id FROM players WHERE id BETWEEN ?1 AND ?2
         UNION SELECT id FROM ssh_names WHERE id BETWEEN ?1 AND ?2
         UNION SELECT player_1 FROM matches WHERE player_1 BETWEEN ?1 AND ?2
         UNION SELECT player_2 FROM matches WHERE player_2 BETWEEN ?1 AND ?2
         LIMIT 2",
    )?;
    select.query_map([keys.start().0, keys.end().0], |row| row.get(0).map(Fingerprint))?.collect()
}

/// The rows are overwritten in the file, but stay in the journal until that is emptied.
pub(super) fn erase(db: &mut Connection, key: Fingerprint) -> rusqlite::Result<()> {
    let transaction = db.transaction_with_behavior(TransactionBehavior::Immediate)?;
    transaction.execute("DELETE FROM players WHERE id = ?", [key.0])?;
    transaction.execute("DELETE FROM rivalries WHERE ? IN (low, high)", [key.0])?;
    matches::remove_all_of(&transaction, key)?;
    transaction.execute("DELETE FROM ssh_names WHERE id = ?", [key.0])?;
    transaction.commit()
}
