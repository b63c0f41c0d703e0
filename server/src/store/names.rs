//! The name that each SSH key last used.

use rusqlite::{Connection, OptionalExtension, params};
use tictactoe_protocol::{text::Name, tls::Fingerprint};

use super::schema::parse;

pub(super) fn read(db: &Connection, key: Fingerprint) -> rusqlite::Result<Option<Name>> {
    let mut select = db.prepare_cached("SELECT name FROM ssh_names WHERE id = ?")?;
    select.query_row([key.0], |row| parse(row.get(0)?)).optional()
}

pub(super) fn write(db: &Connection, key: Fingerprint, name: &Name) -> rusqlite::Result<()> {
    db.prepare_cached("REPLACE INTO ssh_names (id, name) VALUES (?, ?)")?
        .execute(params![key.0, name.as_str()])
        .map(drop)
}
