//! The table of live matches.

use std::sync::Arc;

use rusqlite::{Connection, OptionalExtension, Row, TransactionBehavior, params};
use tictactoe_protocol::{
    rules::{Board, BySeat, Match, Phase, Score, Seat, Square},
    text::RoomCode,
    tls::Fingerprint,
    wire::Token,
};

use super::{
    players,
    schema::{invalid, parse, score},
};
use crate::player::{Player, Roster, Ticket};

/// A match as it stands. It carries the whole score, so no round is counted twice if it is
/// written late or again.
pub(super) struct Write {
    pub(super) roster: Arc<Roster>,
    pub(super) game: Match,
    /// Whether to store the open round's moves too, which only a clean stop does.
    pub(super) to_the_move: bool,
}

/// A match from before the server last stopped.
pub(crate) struct Restored {
    pub(crate) roster: Arc<Roster>,
    pub(crate) game: Match,
    pub(crate) rivalry: Option<Score>,
}

pub(super) fn write(
    db: &Connection,
    Write { roster, game, to_the_move }: &Write,
) -> rusqlite::Result<()> {
    let stored = stored_score(db, roster.id)?;
    if stored.is_none() {
        insert(db, roster, game)?;
        players::rename(db, roster)?;
    }
    players::add(db, roster, game.score().saturating_sub(stored.unwrap_or_default()))?;
    if game.ending().is_some() {
        return db
            .prepare_cached("DELETE FROM matches WHERE id = ?")?
            .execute([roster.id])
            .map(drop);
    }
    let Score { wins: BySeat([wins_1, wins_2]), draws } = game.score();
    let moves =
        to_the_move.then(|| Vec::from_iter(game.board().moves().iter().map(|s| s.number())));
    let ready = match game.phase() {
        Phase::Asking { ready: Some(seat) } if *to_the_move => Some(seat as u8 + 1),
        _ => None,
    };
    // A token changes when its seat is taken back.
    let [token_1, token_2] = roster.players.0.each_ref().map(|player| player.ticket.token.0);
    let update = "UPDATE matches
                  SET wins_1 = ?, wins_2 = ?, draws = ?, moves = ?, ready = ?, token_1 = ?, token_2 = ?
                  WHERE id = ?";
    db.prepare_cached(update)?
        .execute(params![wins_1, wins_2, draws, moves, ready, token_1, token_2, roster.id])
        .map(drop)
}

/// How many rounds `write` has that the store lacks.
pub(super) fn unsaved_rounds(db: &Connection, write: &Write) -> rusqlite::Result<u64> {
    let stored = stored_score(db, write.roster.id)?.unwrap_or_default();
    Ok(write.game.score().saturating_sub(stored).rounds())
}

fn stored_score(db: &Connection, id: u64) -> rusqlite::Result<Option<Score>> {
    let mut select = db.prepare_cached("SELECT wins_1, wins_2, draws FROM matches WHERE id = ?")?;
    select.query_row([id], |row| score(row, 0)).optional()
}

fn insert(db: &Connection, roster: &Roster, game: &Match) -> rusqlite::Result<()> {
    let mut insert = db.prepare_cached(
        "INSERT INTO matches (id, room, first_move, player_1, token_1, name_1, player_2, token_2, name_2)
         VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)",
    )?;
    let [one, two] = &roster.players.0;
    let values = params![
        roster.id,
        roster.room.as_ref().map(RoomCode::as_str),
        game.first_move().to_string(),
        one.ticket.key.0,
        one.ticket.token.0,
        one.name.as_str(),
        two.ticket.key.0,
        two.ticket.token.0,
        two.name.as_str(),
    ];
    insert.execute(values).map(drop)
}

/// Reads the matches to resume, and clears their stored boards.
pub(super) fn take(db: &mut Connection) -> rusqlite::Result<Vec<Restored>> {
    let db = db.transaction_with_behavior(TransactionBehavior::Immediate)?;
    let matches = read_all(&db)?;
    // Play is about to move on, and a later crash must not wind it back to these boards.
    db.execute("UPDATE matches SET moves = NULL, ready = NULL WHERE moves IS NOT NULL", [])?;
    db.commit().map(|()| matches)
}

pub(super) fn remove_all_of(db: &Connection, key: Fingerprint) -> rusqlite::Result<()> {
    db.execute("DELETE FROM matches WHERE ? IN (player_1, player_2)", [key.0]).map(drop)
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
        let player = |at| -> rusqlite::Result<_> {
            let ticket = Ticket { key: Fingerprint(row.get(at)?), token: Token(row.get(at + 1)?) };
            Ok(Player { ticket, name: parse(row.get(at + 2)?)? })
        };
        let room = row.get::<_, Option<String>>(1)?.map(parse).transpose()?;
        let roster = Roster { id: row.get(0)?, room, players: BySeat([player(3)?, player(6)?]) };
        let game = game(row)?;
        let earlier =
            players::rivalry(db, roster.keys())?.map(|all| all.saturating_sub(game.score()));
        Ok(Restored {
            roster: Arc::new(roster),
            game,
            rivalry: earlier.filter(|score| score.rounds() > 0),
        })
    };
    select.query_map([], restore)?.collect()
}

/// Without saved moves, the match goes on at a fresh round.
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
