//! `tictactoe scores` and `tictactoe record`.

use tictactoe_protocol::wire::{MAX_STANDINGS, Standing};

use super::Console;
use crate::{
    error::Error,
    flow::Launcher,
    online::Leaderboard,
    platform::Memory,
    play::{Record, in_words},
};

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
    } else if console.in_words {
        for Standing { rank, name, wins, draws, losses, .. } in &board.rows {
            console.say(format!(
                "Place {rank}, {}: {}.",
                name.shown(),
                in_words([wins, draws, losses])
            ));
        }
    } else {
        console.say(board.table(usize::MAX).join("\n"));
    }
    Ok(())
}

pub(super) fn print_record(
    console: &mut Console<'_>,
    memory: &dyn Memory,
    json: bool,
) -> Result<(), Error> {
    let record = Record::new(memory.record()?);
    console.say(match record.len() {
        _ if json => record.json().map_err(|error| Error::Output(error.into()))?,
        0 => Record::EMPTY.into(),
        _ if console.in_words => record.sentences().join("\n"),
        _ => record.table(usize::MAX).join("\n"),
    });
    Ok(())
}
