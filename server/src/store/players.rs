//! What is kept of each player: their totals, their rivalries, and the name of an SSH key.

use std::{cmp::Ordering, collections::HashMap};

use rusqlite::{Connection, OptionalExtension, Row, params};
use tictactoe_protocol::{
    PlayerId,
    rules::{BySeat, Score, Seat},
    text::Name,
    tls::Fingerprint,
};

use super::{
    schema::{parse, score},
    secret::Secret,
};
use crate::player::{Player, Roster};

/// Adds rounds to both players' totals and to their rivalry. Rounds against oneself do not
/// count, and nothing is kept of a guest whose id is for one match only.
pub(super) fn add_rounds(
    db: &Connection,
    secret: &Secret,
    roster: &Roster,
    rounds: Score,
) -> rusqlite::Result<()> {
    let keys = roster.ids();
    let Some([low, high]) = seats_by_key(keys) else { return Ok(()) };
    if rounds.rounds() == 0 {
        return Ok(());
    }
    let Score { wins, draws } = rounds;
    for seat in Seat::ALL.into_iter().filter(|&seat| keys[seat].is_lasting()) {
        add_to_totals(db, secret, &roster.players[seat], [wins[seat], draws, wins[seat.other()]])?;
    }
    if !keys.0.iter().all(|id| id.is_lasting()) {
        return Ok(());
    }
    let mut add_to_rivalry = db.prepare_cached(
        "INSERT INTO rivalries (low, high, low_wins, high_wins, draws) VALUES (?1, ?2, ?3, ?4, ?5)
         ON CONFLICT DO UPDATE
         SET low_wins = low_wins + ?3, high_wins = high_wins + ?4, draws = draws + ?5",
    )?;
    add_to_rivalry.execute(params![
        keys[low].to_bytes(),
        keys[high].to_bytes(),
        wins[low],
        wins[high],
        draws
    ])?;
    Ok(())
}

fn add_to_totals(
    db: &Connection,
    secret: &Secret,
    player: &Player,
    [wins, draws, losses]: [u32; 3],
) -> rusqlite::Result<()> {
    let id = player.id.to_bytes();
    let updated = if wins == 0 && losses == 0 {
        // SQLite rewrites the leaderboard's index if its columns are set, even to what they were.
        let update = "UPDATE players SET draws = draws + ? WHERE id = ?";
        db.prepare_cached(update)?.execute(params![draws, id])?
    } else {
        let update = "UPDATE players SET wins = wins + ?, draws = draws + ?, losses = losses + ?
                      WHERE id = ?";
        db.prepare_cached(update)?.execute(params![wins, draws, losses, id])?
    };
    if updated == 0 {
        let insert = "INSERT INTO players (id, public_id, name, wins, draws, losses)
                      VALUES (?, ?, ?, ?, ?, ?)";
        let (public_id, name) = (secret.public_id(player.id).to_bytes(), player.name.as_str());
        db.prepare_cached(insert)?.execute(params![id, public_id, name, wins, draws, losses])?;
    }
    Ok(())
}

/// A record goes by the name that its player had in their latest match against someone else.
pub(super) fn rename(db: &Connection, roster: &Roster) -> rusqlite::Result<()> {
    let Some(seats) = seats_by_key(roster.ids()) else { return Ok(()) };
    let mut update =
        db.prepare_cached("UPDATE players SET name = ?2 WHERE id = ?1 AND name != ?2")?;
    for seat in seats {
        let player = &roster.players[seat];
        update.execute(params![player.id.to_bytes(), player.name.as_str()])?;
    }
    Ok(())
}

pub(super) fn has_record(db: &Connection, key: PlayerId) -> rusqlite::Result<bool> {
    db.prepare_cached("SELECT 1 FROM players WHERE id = ?")?.exists([key.to_bytes()])
}

/// The wins of each player among `keys` who has a record.
pub(super) fn wins(
    db: &Connection,
    keys: Vec<PlayerId>,
) -> rusqlite::Result<HashMap<PlayerId, u64>> {
    let mut select = db.prepare_cached("SELECT wins FROM players WHERE id = ?")?;
    let mut found = HashMap::new();
    for key in keys {
        if let Some(wins) = select.query_row([key.to_bytes()], |row| row.get(0)).optional()? {
            found.insert(key, wins);
        }
    }
    Ok(found)
}

pub(super) fn rivalry(db: &Connection, keys: BySeat<PlayerId>) -> rusqlite::Result<Option<Score>> {
    let Some([low, high]) = seats_by_key(keys) else { return Ok(None) };
    let select = "SELECT low_wins, high_wins, draws FROM rivalries WHERE low = ? AND high = ?";
    let by_seat = |row: &Row<'_>| {
        let mut score = score(row, 0)?;
        if low == Seat::Two {
            score.wins.0.reverse();
        }
        Ok(score)
    };
    db.prepare_cached(select)?
        .query_row([keys[low].to_bytes(), keys[high].to_bytes()], by_seat)
        .optional()
}

pub(super) fn ssh_name(db: &Connection, key: Fingerprint) -> rusqlite::Result<Option<Name>> {
    let mut select = db.prepare_cached("SELECT name FROM ssh_names WHERE id = ?")?;
    select.query_row([key.0], |row| parse(row.get(0)?)).optional()
}

pub(super) fn set_ssh_name(db: &Connection, key: Fingerprint, name: &Name) -> rusqlite::Result<()> {
    let mut replace = db.prepare_cached("REPLACE INTO ssh_names (id, name) VALUES (?, ?)")?;
    replace.execute(params![key.0, name.as_str()])?;
    Ok(())
}

/// The seat with the lower key and then the other, or `None` if one player has both.
fn seats_by_key(keys: BySeat<PlayerId>) -> Option<[Seat; 2]> {
    match keys[Seat::One].to_bytes().cmp(&keys[Seat::Two].to_bytes()) {
        Ordering::Less => Some([Seat::One, Seat::Two]),
        Ordering::Greater => Some([Seat::Two, Seat::One]),
        Ordering::Equal => None,
    }
}
