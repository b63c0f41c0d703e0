//! `tictactoe scores` and `tictactoe record`.

use tictactoe_protocol::wire::{MAX_STANDINGS, Standing};

use super::console::Console;
use crate::{
    error::Error,
    flow::ScoresQuery,
    online::{Leaderboard, fetch_scores},
    platform::{Memory, Services},
    record::{Record, in_words},
    text::listed_name,
};

pub(crate) async fn print(
    console: &mut Console<'_>,
    services: &Services,
    query: ScoresQuery,
) -> Result<(), Error> {
    let (ScoresQuery { server, top, json }, network) = (query, &services.network);
    let rows = match console.unless_interrupted(fetch_scores(server.dialer(services), top)).await? {
        None => return Ok(()),
        // With no address given, the player's own hosted matches stand in if no server is running.
        Some(Err(error @ Error::Connect(..))) if server.address.is_none() => {
            if network.upgrade_hosted_scores()? {
                console.note(
                    "your hosted scores were upgraded, so an older tictactoe cannot open them",
                );
            }
            network.hosted_scores(top)?.ok_or(error)?
        }
        Some(rows) => rows?,
    };
    let board = Leaderboard { rows, own: network.player_id()? };
    if top > MAX_STANDINGS && board.rows.len() >= MAX_STANDINGS as usize {
        console.note(format!("a server shows its first {MAX_STANDINGS} players only"));
    }
    if json {
        console.say(board.json(top));
    } else if board.rows.is_empty() {
        console.say(Leaderboard::EMPTY);
    } else if console.in_words {
        for Standing { rank, id, name, wins, draws, losses, .. } in &board.rows {
            let name = listed_name(name, *id);
            console.say(format!("Place {rank}, {name}: {}.", in_words([wins, draws, losses])));
        }
    } else {
        console.say_all(board.table(usize::MAX));
    }
    Ok(())
}

pub(crate) fn print_record(
    console: &mut Console<'_>,
    memory: &dyn Memory,
    json: bool,
) -> Result<(), Error> {
    let record = Record::new(memory.record()?);
    if json {
        console.say(record.json());
    } else if record.len() == 0 {
        console.say(Record::EMPTY);
    } else if console.in_words {
        console.say_all(record.sentences());
    } else {
        console.say_all(record.table(usize::MAX));
    }
    Ok(())
}
