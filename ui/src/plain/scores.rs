//! `tictactoe scores` and `tictactoe record`.

use tictactoe_protocol::wire::{MAX_STANDINGS, Standing};

use super::console::Console;
use crate::{
    error::Error,
    flow::ScoresQuery,
    online::Leaderboard,
    platform::{Memory, Services},
    record::{Record, in_words},
    text::listed_name,
};

pub(super) async fn print(
    console: &mut Console<'_>,
    services: &Services,
    query: ScoresQuery,
) -> Result<(), Error> {
    let ScoresQuery { top, json, .. } = query;
    let Some(board) = console.unless_interrupted(query.fetch(services.clone())).await? else {
        return Ok(());
    };
    let board = board?;
    if board.was_upgraded {
        console.note(Leaderboard::UPGRADED);
    }
    if top > MAX_STANDINGS && board.rows.len() >= MAX_STANDINGS as usize {
        console.note(format!("a server shows its first {MAX_STANDINGS} players only"));
    }
    if json {
        console.say_json(board.json(top))?;
    } else if board.rows.is_empty() {
        console.say(Leaderboard::EMPTY);
    } else if console.in_words {
        for Standing { rank, id, name, wins, draws, losses, .. } in &board.rows {
            console.say(format!(
                "Place {rank}, {}: {}.",
                listed_name(name, *id),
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
    if json {
        console.say_json(record.json())?;
    } else if record.len() == 0 {
        console.say(Record::EMPTY);
    } else if console.in_words {
        console.say(record.sentences().join("\n"));
    } else {
        console.say(record.table(usize::MAX).join("\n"));
    }
    Ok(())
}
