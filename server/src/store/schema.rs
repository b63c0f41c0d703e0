//! Reading checked values out of a row.

use std::{fmt::Display, str::FromStr};

use rusqlite::{Row, types::FromSqlError};
use tictactoe_protocol::rules::{BySeat, Score};

/// Two counts of wins and one of draws, from column `at` on.
pub(super) fn score(row: &Row<'_>, at: usize) -> rusqlite::Result<Score> {
    Ok(Score { wins: BySeat([row.get(at)?, row.get(at + 1)?]), draws: row.get(at + 2)? })
}

pub(super) fn parse<T: FromStr<Err: Display>>(text: String) -> rusqlite::Result<T> {
    text.parse().map_err(invalid)
}

/// The error for a value that this program would never have stored.
pub(super) fn invalid(problem: impl Display) -> rusqlite::Error {
    FromSqlError::Other(problem.to_string().into()).into()
}
