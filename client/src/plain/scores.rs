//! `tictactoe scores`.

use std::io::{self, Write};

use tictactoe_protocol::wire::MAX_STANDINGS;

use super::Console;
use crate::{error::Failure, game::Venue, state::Leaderboard};

pub(super) async fn print(console: &mut Console, venue: &Venue) -> Result<(), Failure> {
    let board = tokio::select! {
        board = venue.leaderboard() => board?,
        interrupt = console.listen(false) => return interrupt.map(drop),
    };
    if venue.plan.top > MAX_STANDINGS && board.rows.len() >= MAX_STANDINGS as usize {
        let _ =
            writeln!(io::stderr(), "note: a server shows its first {MAX_STANDINGS} players only");
    }
    if venue.plan.json {
        console.say(board.json(venue.plan.top).map_err(|error| Failure::Output(error.into()))?)
    } else if board.rows.is_empty() {
        console.say(Leaderboard::EMPTY)
    } else {
        console.say(board.table(usize::MAX).join("\n"))
    }
}
