//! Asks a server for its leaderboard.

use tictactoe_protocol::wire::{
    MAX_STANDINGS, Opening, SILENCE_LIMIT, ServerMessage, Standing, WireError,
};
use tokio::time::timeout;

use super::Dialer;
use crate::error::Error;

/// The first `top` rows, and after them the player's own row if that comes later.
pub(crate) async fn fetch_scores(mut dialer: Dialer, top: u32) -> Result<Vec<Standing>, Error> {
    let mut opened = dialer.connect(&Opening::Scores { top }).await?;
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
            .map_err(|error| dialer.error(error.into()))?;
    }
}
