//! The totals by player and by pair of players.

use std::collections::HashMap;

use rusqlite::{Connection, OptionalExtension, Row, params};
use tictactoe_protocol::{
    rules::{BySeat, Score, Seat},
    tls::Fingerprint,
    wire::Standing,
};

use super::schema::{parse, score};
use crate::player::Roster;

pub(super) const TOP: &str =
    "SELECT id, name, wins, draws, losses FROM players ORDER BY wins DESC, losses, id LIMIT ?";

/// Adds rounds to both players' totals and to their rivalry. Rounds against oneself do not
/// count, and nothing is kept of a guest.
pub(super) fn add(db: &Connection, roster: &Roster, more: Score) -> rusqlite::Result<()> {
    let keys = roster.keys();
    let Some([low, high]) = by_key(keys) else { return Ok(()) };
    if more.rounds() == 0 {
        return Ok(());
    }
    let mut player = db.prepare_cached(
        "INSERT INTO players (id, name, wins, draws, losses) VALUES (?1, ?2, ?3, ?4, ?5)
         ON CONFLICT DO UPDATE SET wins = wins + ?3, draws = draws + ?4, losses = losses + ?5",
    )?;
    for seat in Seat::ALL.into_iter().filter(|&seat| !keys[seat].is_guest()) {
        let name = roster.players[seat].name.as_str();
        player.execute(params![
            keys[seat].0,
            name,
            more.wins[seat],
            more.draws,
            more.wins[seat.other()]
        ])?;
    }
    if keys.0.iter().any(Fingerprint::is_guest) {
        return Ok(());
    }
    let mut pair = db.prepare_cached(
        "INSERT INTO rivalries (low, high, low_wins, high_wins, draws) VALUES (?1, ?2, ?3, ?4, ?5)
         ON CONFLICT DO UPDATE
         SET low_wins = low_wins + ?3, high_wins = high_wins + ?4, draws = draws + ?5",
    )?;
    pair.execute(params![keys[low].0, keys[high].0, more.wins[low], more.wins[high], more.draws])
        .map(drop)
}

/// A record goes by the name of its player's latest match.
pub(super) fn rename(db: &Connection, roster: &Roster) -> rusqlite::Result<()> {
    let mut update =
        db.prepare_cached("UPDATE players SET name = ?2 WHERE id = ?1 AND name != ?2")?;
    for seat in by_key(roster.keys()).into_iter().flatten() {
        let player = &roster.players[seat];
        update.execute(params![player.ticket.key.0, player.name.as_str()])?;
    }
    Ok(())
}

pub(super) fn has_record(db: &Connection, key: Fingerprint) -> rusqlite::Result<bool> {
    db.prepare_cached("SELECT 1 FROM players WHERE id = ?")?.exists([key.0])
}

pub(super) fn rivalry(
    db: &Connection,
    keys: BySeat<Fingerprint>,
) -> rusqlite::Result<Option<Score>> {
    let Some([low, high]) = by_key(keys) else { return Ok(None) };
    let select = "SELECT low_wins, high_wins, draws FROM rivalries WHERE low = ? AND high = ?";
    let by_seat = |row: &Row<'_>| {
        let mut score = score(row, 0)?;
        if low == Seat::Two {
            score.wins.0.reverse();
        }
        Ok(score)
    };
    db.prepare_cached(select)?.query_row([keys[low].0, keys[high].0], by_seat).optional()
}

pub(super) fn leaderboard(
    db: &Connection,
    top: u32,
    asker: Fingerprint,
) -> rusqlite::Result<Vec<Standing>> {
    // Both queries must see the same state.
    let db = db.unchecked_transaction()?;
    let mut standings = self::top(&db, top)?;
    if standings.iter().all(|standing| standing.id != asker) {
        let mut own = db.prepare_cached(
            "SELECT id, name, wins, draws, losses,
                    (SELECT count(*) FROM players WHERE wins > own.wins)
                  + (SELECT count(*) FROM players
                     WHERE wins = own.wins AND (losses, id) <= (own.losses, own.id))
             FROM players AS own WHERE id = ?",
        )?;
        standings.extend(own.query_row([asker.0], |row| standing(row, row.get(5)?)).optional()?);
    }
    Ok(standings)
}

pub(super) fn top(db: &Connection, count: u32) -> rusqlite::Result<Vec<Standing>> {
    let mut ranks = 1..;
    db.prepare_cached(TOP)?
        .query_map([count], |row| standing(row, ranks.next().unwrap_or(0)))?
        .collect()
}

/// The wins of those among `keys` who have a record.
pub(super) fn wins(
    db: &Connection,
    keys: Vec<Fingerprint>,
) -> rusqlite::Result<HashMap<Fingerprint, u64>> {
    let (mut select, mut found) =
        (db.prepare_cached("SELECT wins FROM players WHERE id = ?")?, HashMap::new());
    for key in keys {
        if let Some(wins) = select.query_row([key.0], |row| row.get(0)).optional()? {
            found.insert(key, wins);
        }
    }
    Ok(found)
}

/// Fails if a table is missing, or holds a row that could not be shown.
pub(super) fn check(db: &Connection) -> rusqlite::Result<()> {
    db.prepare(TOP)?.query_map([-1], |row| standing(row, 0))?.try_for_each(|row| row.map(drop))?;
    db.prepare("SELECT low, high, low_wins, high_wins, draws FROM rivalries").map(drop)
}

fn standing(row: &Row<'_>, rank: u64) -> rusqlite::Result<Standing> {
    let (id, name) = (Fingerprint(row.get(0)?), parse(row.get(1)?)?);
    Ok(Standing { rank, id, name, wins: row.get(2)?, draws: row.get(3)?, losses: row.get(4)? })
}

/// The seats in the order of their keys, unless the keys are the same.
fn by_key(keys: BySeat<Fingerprint>) -> Option<[Seat; 2]> {
    let low = if keys[Seat::One] < keys[Seat::Two] { Seat::One } else { Seat::Two };
    (keys[low] != keys[low.other()]).then_some([low, low.other()])
}
