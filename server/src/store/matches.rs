//! The table of live matches. A match's stored score also says which of its rounds are in the
//! players' totals, and that is what makes a write safe to repeat.

use std::{collections::BTreeMap, sync::Arc};

use rusqlite::{Connection, OptionalExtension, Row, TransactionBehavior, params};
use tictactoe_protocol::{
    PlayerId,
    rules::{Board, BySeat, Match, Phase, Score, Seat, Square},
    text::RoomCode,
    tls::Fingerprint,
    wire::Token,
};

use super::{
    players,
    schema::{invalid, parse, score},
    secret::Secret,
};
use crate::{
    player::{Player, Roster, Ticket},
    results::Restored,
};

/// A match as it stands. It carries the whole score, so no round is counted twice if it is
/// written late or again.
pub(super) struct Write {
    pub(super) roster: Arc<Roster>,
    pub(super) game: Match,
    pub(super) detail: Detail,
}

/// How much of a match is stored.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Detail {
    /// After a crash, the match goes on at a fresh round.
    Score,
    /// The open round too, which only an orderly stop stores.
    Moves,
}

/// Stores a batch of writes, by match id. A batch that seemed to fail may have been committed all
/// the same, so the next one must include it. The ends of all other matches are then settled, and
/// their marks go, so that the store does not grow with the matches played.
pub(super) fn write_all(
    db: &Connection,
    secret: &Secret,
    writes: &BTreeMap<u64, Write>,
) -> rusqlite::Result<()> {
    let ended: Vec<u64> = db
        .prepare_cached("SELECT id FROM ended_matches")?
        .query_map([], |row| row.get(0))?
        .collect::<Result<_, _>>()?;
    for id in ended.into_iter().filter(|id| !writes.contains_key(id)) {
        db.prepare_cached("DELETE FROM ended_matches WHERE id = ?")?.execute([id])?;
    }
    writes.values().try_for_each(|write| write_one(db, secret, write))
}

fn write_one(db: &Connection, secret: &Secret, write: &Write) -> rusqlite::Result<()> {
    let Write { roster, game, .. } = write;
    let counted = match stored(db, roster.id)? {
        Stored::Ended => return Ok(()),
        Stored::Live(score) => score,
        Stored::Nothing => {
            insert(db, roster, game)?;
            players::rename(db, roster)?;
            Score::default()
        }
    };
    players::add_rounds(db, secret, roster, game.score().saturating_sub(counted))?;
    if game.ending().is_some() { end(db, roster.id) } else { update(db, write) }
}

/// How many rounds `write` has that the store lacks.
pub(super) fn unsaved_rounds(db: &Connection, write: &Write) -> rusqlite::Result<u64> {
    let score = write.game.score();
    Ok(match stored(db, write.roster.id)? {
        Stored::Nothing => score.rounds(),
        Stored::Live(counted) => score.saturating_sub(counted).rounds(),
        Stored::Ended => 0,
    })
}

/// What the store has of a match.
enum Stored {
    Nothing,
    Live(Score),
    Ended,
}

fn stored(db: &Connection, id: u64) -> rusqlite::Result<Stored> {
    let mut live = db.prepare_cached("SELECT wins_1, wins_2, draws FROM matches WHERE id = ?")?;
    if let Some(score) = live.query_row([id], |row| score(row, 0)).optional()? {
        return Ok(Stored::Live(score));
    }
    let has_ended = db.prepare_cached("SELECT 1 FROM ended_matches WHERE id = ?")?.exists([id])?;
    Ok(if has_ended { Stored::Ended } else { Stored::Nothing })
}

fn insert(db: &Connection, roster: &Roster, game: &Match) -> rusqlite::Result<()> {
    let mut insert = db.prepare_cached(
        "INSERT INTO matches
         (id, room, first_move, player_1, token_1, name_1, player_2, token_2, name_2)
         VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)",
    )?;
    let [one, two] = &roster.players.0;
    // A host's guest is forgotten by their id, which is not their key.
    let key = |player: &Player| if player.id.is_lasting() { player.id } else { player.ticket.key };
    insert.execute(params![
        roster.id,
        roster.room.as_ref().map(RoomCode::as_str),
        game.first_move().to_string(),
        key(one).to_bytes(),
        one.ticket.token.0,
        one.name.as_str(),
        key(two).to_bytes(),
        two.ticket.token.0,
        two.name.as_str(),
    ])?;
    Ok(())
}

fn update(db: &Connection, Write { roster, game, detail }: &Write) -> rusqlite::Result<()> {
    let Score { wins: BySeat([wins_1, wins_2]), draws } = game.score();
    let mut moves: Option<Vec<u8>> = None;
    let mut ready = None;
    if *detail == Detail::Moves {
        moves = Some(game.board().moves().iter().map(|square| square.number()).collect());
        if let Phase::Asking { ready: Some(seat) } = game.phase() {
            ready = Some(seat as u8 + 1);
        }
    }
    // A token changes when its seat is taken back.
    let [token_1, token_2] = roster.players.0.each_ref().map(|player| player.ticket.token.0);
    let mut update = db.prepare_cached(
        "UPDATE matches
         SET wins_1 = ?, wins_2 = ?, draws = ?, moves = ?, ready = ?, token_1 = ?, token_2 = ?
         WHERE id = ?",
    )?;
    update.execute(params![wins_1, wins_2, draws, moves, ready, token_1, token_2, roster.id])?;
    Ok(())
}

fn end(db: &Connection, id: u64) -> rusqlite::Result<()> {
    db.prepare_cached("DELETE FROM matches WHERE id = ?")?.execute([id])?;
    db.prepare_cached("INSERT INTO ended_matches (id) VALUES (?)")?.execute([id])?;
    Ok(())
}

/// Reads the matches to resume, and clears their stored boards.
pub(super) fn take(db: &mut Connection) -> rusqlite::Result<Vec<Restored>> {
    let transaction = db.transaction_with_behavior(TransactionBehavior::Immediate)?;
    let matches = read_all(&transaction)?;
    // Play is about to move on, and a later crash must not wind it back to these boards.
    let clear = "UPDATE matches SET moves = NULL, ready = NULL WHERE moves IS NOT NULL";
    transaction.execute(clear, [])?;
    transaction.commit()?;
    Ok(matches)
}

pub(super) fn remove_all_of(db: &Connection, key: Fingerprint) -> rusqlite::Result<()> {
    db.execute("DELETE FROM matches WHERE ? IN (player_1, player_2)", [key.0])?;
    Ok(())
}

/// The highest id that a stored match has ever had.
pub(super) fn last_id(db: &Connection) -> rusqlite::Result<u64> {
    let select = "SELECT coalesce(max(seq), 0) FROM sqlite_sequence WHERE name = 'matches'";
    db.query_row(select, [], |row| row.get(0))
}

pub(super) fn read_all(db: &Connection) -> rusqlite::Result<Vec<Restored>> {
    let mut select = db.prepare(
        "SELECT id, room, first_move, player_1, token_1, name_1, player_2, token_2, name_2,
                wins_1, wins_2, draws, moves, ready
         FROM matches ORDER BY id",
    )?;
    let restore = |row: &Row<'_>| {
        let roster = Arc::new(roster(row)?);
        let game = game(row)?;
        let rivalry = players::rivalry(db, roster.ids())?
            .map(|all_time| all_time.saturating_sub(game.score()))
            .filter(|earlier| earlier.rounds() > 0);
        Ok(Restored { roster, game, rivalry })
    };
    select.query_map([], restore)?.collect()
}

fn roster(row: &Row<'_>) -> rusqlite::Result<Roster> {
    let player = |at| -> rusqlite::Result<_> {
        let ticket =
            Ticket { key: Fingerprint(row.get(at)?).into(), token: Token(row.get(at + 1)?) };
        let id =
            if ticket.key.is_guest() { PlayerId::for_match(&ticket.token.0) } else { ticket.key };
        Ok(Player { ticket, id, name: parse(row.get(at + 2)?)? })
    };
    let room = row.get::<_, Option<String>>(1)?.map(parse).transpose()?;
    Ok(Roster { id: row.get(0)?, room, players: BySeat([player(3)?, player(6)?]) })
}

/// Without stored moves, the match goes on at a fresh round.
fn game(row: &Row<'_>) -> rusqlite::Result<Match> {
    let moves = row.get::<_, Option<Vec<u8>>>(12)?.unwrap_or_default();
    let moves = moves.into_iter().map(Square::try_from).collect::<Result<Vec<_>, _>>();
    let board = Board::try_from(moves.map_err(invalid)?).map_err(invalid)?;
    let mut game = Match::resume(parse(row.get(2)?)?, score(row, 9)?, board).map_err(invalid)?;
    if let Some(ready) = row.get::<_, Option<u8>>(13)? {
        game.rematch(if ready == 1 { Seat::One } else { Seat::Two }).map_err(invalid)?;
    }
    Ok(game)
}
