//! The store's format: its versions, the way from each to the next, and the values in its rows.

use std::{fmt::Display, str::FromStr};

use rusqlite::{Connection, Row, types::FromSqlError};
use tictactoe_protocol::{
    rules::{BySeat, Score},
    tls::Fingerprint,
};

use super::{error::StoreError, secret::Secret};

/// "TTT1", which tells this file from other programs' databases.
pub(super) const APPLICATION_ID: i32 = 0x5454_5431;
pub(super) const VERSION: i32 = 3;

/// Makes an empty database a store, by the same steps as an old store takes.
pub(super) fn create(db: &Connection) -> Result<(), StoreError> {
    db.execute_batch(include_str!("version_1.sql"))?;
    db.pragma_update(None, "application_id", APPLICATION_ID)?;
    migrate(db, 1)
}

pub(super) fn version(db: &Connection) -> rusqlite::Result<i32> {
    db.pragma_query_value(None, "user_version", |row| row.get(0))
}

/// One transaction, so a crash leaves a whole store of the old version or of the latest.
pub(super) fn migrate(db: &Connection, from: i32) -> Result<(), StoreError> {
    let transaction = db.unchecked_transaction()?;
    if from < 2 {
        transaction.execute_batch(include_str!("version_2.sql"))?;
    }
    if from < 3 {
        transaction.execute_batch(include_str!("version_3.sql"))?;
        add_public_ids(&transaction, &Secret::create(&transaction)?)?;
    }
    transaction.pragma_update(None, "user_version", VERSION)?;
    Ok(transaction.commit()?)
}

fn add_public_ids(db: &Connection, secret: &Secret) -> rusqlite::Result<()> {
    let keys: Vec<Fingerprint> = db
        .prepare("SELECT id FROM players ORDER BY id")?
        .query_map([], |row| row.get(0).map(Fingerprint))?
        .collect::<Result<_, _>>()?;
    let mut update = db.prepare("UPDATE players SET public_id = ? WHERE id = ?")?;
    for key in keys {
        update.execute([secret.public_id(key.into()).to_bytes(), key.0])?;
    }
    // Last, because building an index in one go is much faster than keeping it up to date.
    db.execute_batch("CREATE INDEX leaderboard ON players (wins DESC, losses, name, public_id)")
}

/// Reads two counts of wins and one of draws, from column `at` on.
pub(super) fn score(row: &Row<'_>, at: usize) -> rusqlite::Result<Score> {
    Ok(Score { wins: BySeat([row.get(at)?, row.get(at + 1)?]), draws: row.get(at + 2)? })
}

/// Checks stored text as if a player had just typed it.
pub(super) fn parse<T: FromStr<Err: Display>>(text: String) -> rusqlite::Result<T> {
    text.parse().map_err(invalid)
}

/// The error for a value that this program would never have stored.
pub(super) fn invalid(problem: impl Display) -> rusqlite::Error {
    FromSqlError::Other(problem.to_string().into()).into()
}
