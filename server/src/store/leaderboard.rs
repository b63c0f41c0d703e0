//! The leaderboard. Neither its ids nor its order tell anything about other players' keys.

use rusqlite::{Connection, OptionalExtension, Row};
use tictactoe_protocol::{tls::Fingerprint, wire::Standing};

use super::schema::parse;

pub(super) const TOP: &str = "
    SELECT public_id, name, wins, draws, losses FROM players
    ORDER BY wins DESC, losses, name, public_id LIMIT ?";

/// One player's row, and then their rank. Two counts, so that each is one range of the index.
const OWN: &str = "
    SELECT id, name, wins, draws, losses,
           (SELECT count(*) FROM players WHERE wins > own.wins)
         + (SELECT count(*) FROM players WHERE wins = own.wins
            AND (losses, name, public_id) <= (own.losses, own.name, own.public_id))
    FROM players AS own WHERE id = ?";

/// The first `count` players, under their public ids.
pub(super) fn top(db: &Connection, count: u32) -> rusqlite::Result<Vec<Standing>> {
    let mut select = db.prepare_cached(TOP)?;
    let mut rank = 0;
    let next = |row: &Row<'_>| {
        rank += 1;
        standing(row, rank)
    };
    select.query_map([count], next)?.collect()
}

/// The first `count` players, then `asker` if they come later. The asker's own row has their key
/// as its id, which is how their client knows it.
pub(super) fn as_seen_by(
    db: &Connection,
    asker: Fingerprint,
    count: u32,
) -> rusqlite::Result<Vec<Standing>> {
    // Both queries must see the same state.
    let db = db.unchecked_transaction()?;
    let mut standings = top(&db, count)?;
    let own = db.prepare_cached(OWN)?.query_row([asker.0], |row| standing(row, row.get(5)?));
    if let Some(own) = own.optional()? {
        match standings.iter_mut().find(|standing| standing.rank == own.rank) {
            Some(standing) => *standing = own,
            None => standings.push(own),
        }
    }
    Ok(standings)
}

/// Like [`as_seen_by`], as if `visitor` and `host` were the only players.
pub(super) fn as_seen_by_visitor(
    db: &Connection,
    visitor: Fingerprint,
    host: Fingerprint,
    count: u32,
) -> rusqlite::Result<Vec<Standing>> {
    let mut select = db.prepare_cached(
        "SELECT iif(id = ?1, id, public_id), name, wins, draws, losses,
                row_number() OVER (ORDER BY wins DESC, losses, name, public_id) AS rank
         FROM players WHERE id IN (?1, ?2) ORDER BY rank",
    )?;
    let rows = select.query_map([visitor.0, host.0], |row| standing(row, row.get(5)?))?;
    let mut standings = rows.collect::<rusqlite::Result<Vec<_>>>()?;
    standings.retain(|row| row.rank <= count.into() || row.id == visitor);
    Ok(standings)
}

/// Reads an id, a name and three totals.
pub(super) fn standing(row: &Row<'_>, rank: u64) -> rusqlite::Result<Standing> {
    Ok(Standing {
        rank,
        id: Fingerprint(row.get(0)?),
        name: parse(row.get(1)?)?,
        wins: row.get(2)?,
        draws: row.get(3)?,
        losses: row.get(4)?,
    })
}
