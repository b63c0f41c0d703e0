//! `tictactoe scores`.

use std::io::{self, Write};

use tictactoe_protocol::wire::MAX_STANDINGS;

use super::Console;
use crate::{error::Error, game::Launcher, state::Leaderboard};

pub(super) async fn print(console: &mut Console, launcher: &Launcher) -> Result<(), Error> {
    let board = tokio::select! {
        board = launcher.leaderboard() => board?,
        interrupt = console.listen(false) => return interrupt.map(drop),
    };
    if launcher.plan.top > MAX_STANDINGS && board.rows.len() >= MAX_STANDINGS as usize {
        let _ =
            writeln!(io::stderr(), "note: a server shows its first {MAX_STANDINGS} players only");
    }
    if launcher.plan.json {
        console.say(board.json(launcher.plan.top).map_err(|error| Error::Output(error.into()))?)
    } else if board.rows.is_empty() {
        console.say(Leaderboard::EMPTY)
    } else {
        console.say(board.table(usize::MAX).join("\n"))
    }
}
