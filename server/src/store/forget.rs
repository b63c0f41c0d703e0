//! Finding a player by the start of an id, and erasing them down to the bytes in the file.

use std::ops::RangeInclusive;

use rusqlite::{Connection, Row, TransactionBehavior};
use tictactoe_protocol::{text::Name, tls::Fingerprint};

use super::{matches, schema::parse};

/// A player who has an id that the operator may mean.
#[derive(Debug, PartialEq, Eq)]
pub(crate) struct Candidate {
    /// The whole of that id: the player's public id, or else their key.
    pub(crate) id: Fingerprint,
    pub(crate) key: Fingerprint,
    /// Unknown for someone who is only waiting for an opponent.
    pub(crate) name: Option<Name>,
}

/// Each player whose public id or key is among `ids`, once. Public ids have no index of their
/// own, because every new player would pay for it and this is seldom asked.
pub(super) fn find(
    db: &Connection,
    ids: &RangeInclusive<Fingerprint>,
) -> rusqlite::Result<Vec<Candidate>> {
    let mut select = db.prepare(
        "SELECT public_id, id, name FROM players WHERE public_id BETWEEN ?1 AND ?2
         UNION ALL SELECT id, id, name FROM players WHERE id BETWEEN ?1 AND ?2
         UNION ALL SELECT id, id, name FROM ssh_names WHERE id BETWEEN ?1 AND ?2
         UNION ALL SELECT player_1, player_1, name_1 FROM matches WHERE player_1 BETWEEN ?1 AND ?2
         UNION ALL SELECT player_2, player_2, name_2 FROM matches WHERE player_2 BETWEEN ?1 AND ?2",
    )?;
    let candidate = |row: &Row<'_>| {
        Ok(Candidate {
            id: Fingerprint(row.get(0)?),
            key: Fingerprint(row.get(1)?),
            name: Some(parse(row.get(2)?)?),
        })
    };
    let mut found: Vec<_> =
        select.query_map([ids.start().0, ids.end().0], candidate)?.collect::<Result<_, _>>()?;
    found.sort_by_key(|candidate| candidate.key);
    found.dedup_by_key(|candidate| candidate.key);
    Ok(found)
}

/// The rows are overwritten in the file, but stay in the journal until that is emptied.
pub(super) fn erase(db: &mut Connection, key: Fingerprint) -> rusqlite::Result<()> {
    let transaction = db.transaction_with_behavior(TransactionBehavior::Immediate)?;
    transaction.execute("DELETE FROM players WHERE id = ?", [key.0])?;
    transaction.execute("DELETE FROM rivalries WHERE ? IN (low, high)", [key.0])?;
    transaction.execute("DELETE FROM ssh_names WHERE id = ?", [key.0])?;
    matches::remove_all_of(&transaction, key)?;
    transaction.commit()
}
