//! A server's leaderboard: asking for it, and laying it out as a table or as JSON.

use std::collections::HashSet;

use serde_json::{Value, json};
use tictactoe_protocol::{
    tls::Fingerprint,
    wire::{MAX_STANDINGS, Opening, SILENCE_LIMIT, ServerMessage, Standing, WireError},
};
use tokio::time::timeout;
use unicode_width::UnicodeWidthStr;

use super::Dialer;
use crate::{
    error::Error,
    text::{Column, listed_name, table},
};

const SHORTEST_ID: usize = 8;
const COLUMNS: [(&str, Column); 6] = [
    ("#", Column::Number),
    ("Name", Column::Name),
    ("Wins", Column::Number),
    ("Draws", Column::Number),
    ("Losses", Column::Number),
    ("ID", Column::Last),
];

#[derive(Clone, Debug)]
pub(crate) struct Leaderboard {
    pub(crate) rows: Vec<Standing>,
    pub(crate) own: Fingerprint,
}

impl Leaderboard {
    pub(crate) const EMPTY: &str = "No one has finished a round on this server yet.";

    /// The heading, then a line for each row. If the lines would exceed `width`, the ids go, and
    /// only then are names cut.
    pub(crate) fn table(&self, width: usize) -> Vec<String> {
        let whole = self.table_with_ids();
        if whole.iter().all(|line| line.width() <= width) {
            whole
        } else {
            Self::short_table(&self.rows, Some(self.own), width)
        }
    }

    /// The table without ids. The row with the `own` id is marked.
    pub(crate) fn short_table(
        rows: &[Standing],
        own: Option<Fingerprint>,
        width: usize,
    ) -> Vec<String> {
        let cells = |row: &Standing| {
            let [rank, name, wins, draws, losses] = cells(row);
            let you = if Some(row.id) == own { " (you)" } else { "" };
            [rank, name + you, wins, draws, losses]
        };
        let [columns @ .., _] = COLUMNS;
        table(columns, rows.iter().map(cells), " ", width)
    }

    fn table_with_ids(&self) -> Vec<String> {
        let digits = self.id_digits();
        let cells = |row: &Standing| {
            let [rank, name, wins, draws, losses] = cells(row);
            let you = if row.id == self.own { "  (you)" } else { "" };
            [rank, name, wins, draws, losses, format!("{:.digits$}{you}", row.id)]
        };
        table(COLUMNS, self.rows.iter().map(cells), "  ", usize::MAX)
    }

    /// Enough of each id to tell all rows apart, even keys that were made to look alike.
    fn id_digits(&self) -> usize {
        let is_enough = |&digits: &usize| {
            let mut seen = HashSet::new();
            self.rows.iter().all(|row| seen.insert(format!("{:.digits$}", row.id)))
        };
        (SHORTEST_ID..64).find(is_enough).unwrap_or(64)
    }

    pub(crate) fn json(&self, top: u32) -> Value {
        let row = |Standing { id, name, wins, draws, losses, .. }: &Standing| {
            let id = id.to_string();
            json!({ "id": id, "name": name, "wins": wins, "draws": draws, "losses": losses })
        };
        self.rows.iter().filter(|row| row.rank <= top.into()).map(row).collect()
    }
}

fn cells(row: &Standing) -> [String; 5] {
    let [rank, wins, draws, losses] =
        [row.rank, row.wins, row.draws, row.losses].map(|n| n.to_string());
    [rank, listed_name(&row.name, row.id), wins, draws, losses]
}

/// Fetches the first `top` rows, and after them the player's own row if that comes later.
pub(crate) async fn fetch_scores(dialer: Dialer, top: u32) -> Result<Vec<Standing>, Error> {
    let mut opened = dialer.connect(Opening::Scores { top }).await?;
    let mut rows = Vec::new();
    let mut message = opened.answer;
    loop {
        match message {
            ServerMessage::Standing(row) if rows.len() <= top.min(MAX_STANDINGS) as usize => {
                rows.push(row)
            }
            ServerMessage::EndOfScores => return Ok(rows),
            ServerMessage::Rejected(reason) => return Err(Error::Rejected(reason)),
            _ => return Err(Error::BadServer(WireError::OutOfPlace)),
        }
        let received = timeout(SILENCE_LIMIT, opened.connection.receive()).await;
        message = received
            .unwrap_or(Err(WireError::Silent))
            .map_err(|error| opened.dialer.error(error.into()))?;
    }
}

#[cfg(test)]
mod tests {
    use crate::testing::leaderboard;

    #[test]
    fn the_table_is_aligned_marks_the_player_and_tells_equal_names_apart() {
        let mut board = leaderboard(&["李小龍", "Flor", "Flor"]);
        board.rows[2].id = board.rows[1].id;
        board.rows[2].id.0[4] = 0;
        assert_eq!(
            board.table(80),
            [
                "#  Name    Wins  Draws  Losses  ID",
                "1  李小龍    99      1       0  111111111",
                "2  Flor      98      2       3  222222222  (you)",
                "3  Flor      97      3       6  222222220",
            ]
        );
    }
}
