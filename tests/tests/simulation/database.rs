//! The store's database, in memory. It outlives each server, and serves one run after another.

use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use rusqlite::{Connection, Row};
use tictactoe_server::simulation;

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

    /// Much cheaper than making the schema again.
    pub(crate) fn clear(&self) {
        for (table,) in
            self.rows::<(String,)>("SELECT name FROM sqlite_schema WHERE type = 'table'")
        {
            let delete = self.connection.prepare_cached(&format!("DELETE FROM {table}"));
            delete.unwrap().execute([]).unwrap();
        }
    }

    pub(crate) fn rows<T>(&self, query: &str) -> Vec<T>
    where
        T: for<'a> TryFrom<&'a Row<'a>, Error = rusqlite::Error>,
    {
        let mut select = self.connection.prepare_cached(query).unwrap();
        select.query_map([], |row| row.try_into()).unwrap().map(Result::unwrap).collect()
    }
}
