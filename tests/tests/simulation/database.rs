//! The store's database, in memory. It outlives each server, and serves one run after another.

use std::{
    collections::BTreeMap,
    sync::atomic::{AtomicUsize, Ordering::Relaxed},
};

use rusqlite::{Connection, Row};
use tictactoe_protocol::rules::{BySeat, Score};
use tictactoe_server::simulation;

use crate::keys;

pub(crate) struct Database {
    uri: String,
    connection: Connection,
}

impl Database {
    pub(crate) fn new() -> Self {
        static MADE: AtomicUsize = AtomicUsize::new(0);
        let uri = format!("file:/store-{}?vfs=memdb", MADE.fetch_add(1, Relaxed));
        let connection = Connection::open(&uri).unwrap();
        simulation::create_schema(&connection).unwrap();
        Self { uri, connection }
    }

    pub(crate) fn connect(&self) -> [Connection; 3] {
        [(); 3].map(|()| Connection::open(&self.uri).unwrap())
    }

    /// Much cheaper than making the schema again. The secret stays, since a store must have one.
    /// No line of a run depends on it, because names break the leaderboard's ties before ids do.
    pub(crate) fn clear(&self) {
        let tables = "SELECT name FROM sqlite_schema WHERE type = 'table' AND name != 'secret'";
        for (table,) in self.rows::<(String,)>(tables) {
            let delete = self.connection.prepare_cached(&format!("DELETE FROM {table}"));
            delete.unwrap().execute([]).unwrap();
        }
    }

    pub(crate) fn live_matches(&self) -> u64 {
        self.rows::<(u64,)>("SELECT count(*) FROM matches")[0].0
    }

    /// The highest id that a stored match has ever had.
    pub(crate) fn last_id(&self) -> u64 {
        self.rows("SELECT seq FROM sqlite_sequence").first().map_or(0, |&(id,)| id)
    }

    /// By player, with their own wins first.
    pub(crate) fn records(&self) -> BTreeMap<usize, Score> {
        let rows = self.rows("SELECT id, wins, losses, draws FROM players").into_iter();
        rows.map(|(id, won, lost, draws)| {
            (keys::player(id), Score { wins: BySeat([won, lost]), draws })
        })
        .collect()
    }

    /// By pair of players, the lower first.
    pub(crate) fn rivalries(&self) -> BTreeMap<[usize; 2], Score> {
        let rows = self.rows("SELECT low, high, low_wins, high_wins, draws FROM rivalries");
        let rivalry = |(low, high, won, lost, draws)| {
            ([low, high].map(keys::player), Score { wins: BySeat([won, lost]), draws })
        };
        rows.into_iter().map(rivalry).collect()
    }

    fn rows<T>(&self, query: &str) -> Vec<T>
    where
        T: for<'a> TryFrom<&'a Row<'a>, Error = rusqlite::Error>,
    {
        let mut select = self.connection.prepare_cached(query).unwrap();
        select.query_map([], |row| row.try_into()).unwrap().map(Result::unwrap).collect()
    }
}
