//! `tictactoe scores`.

use tictactoe_protocol::wire::MAX_STANDINGS;

use super::Console;
use crate::{error::Error, game::Launcher, state::Leaderboard};

pub(super) async fn print(
    console: &mut Console<'_>,
    launcher: &Launcher,
    top: u32,
    json: bool,
) -> Result<(), Error> {
    let board = tokio::select! {
        board = launcher.leaderboard(top) => board?,
        interrupt = console.listen(false) => return interrupt.map(drop),
    };
    if top > MAX_STANDINGS && board.rows.len() >= MAX_STANDINGS as usize {
        console.warn(&format!("note: a server shows its first {MAX_STANDINGS} players only"));
    }
    if json {
        console.say(board.json(top).map_err(|error| Error::Output(error.into()))?);
    } else if board.rows.is_empty() {
        console.say(Leaderboard::EMPTY);
    } else {
        console.say(board.table(usize::MAX).join("\n"));
    }
    Ok(())
}
