//! A table with one player.

use std::future::poll_fn;

use tictactoe_protocol::{
    rules::{BySeat, Refusal},
    wire::{ClientMessage, ServerMessage},
};
use tokio::time::{Instant, sleep_until};
use tracing::info;

use super::Table;
use crate::{arrival::Guest, peer::Heard};

/// Returns both players, unless the first goes before the second comes.
pub(super) async fn wait(table: &mut Table, mut first: Box<Guest>) -> Option<BySeat<Guest>> {
    let waiting = ServerMessage::Waiting(table.shared.config.terms);
    first.peer.send(&waiting);
    loop {
        let silent = sleep_until(first.peer.deadline());
        // The player comes before the inbox, so that one who has died is not paired.
        tokio::select! {
            biased;
            () = table.shared.stop.cancelled() => return None,
            heard = poll_fn(|cx| first.peer.poll(cx, Instant::now())) => match heard {
                Heard::Message(ClientMessage::Leave) | Heard::Lost => {
                    info!(connection = first.peer.id, "left the queue");
                    return None;
                }
                Heard::Message(ClientMessage::Ping) => {}
                Heard::Message(_) => first.peer.refuse(Refusal::NotAsked),
                Heard::Offence(reason) => {
                    first.peer.reject(reason, &table.shared);
                    return None;
                }
            },
            guest = table.inbox.recv() => {
                let guest = guest?;
                if guest.request.ticket() != first.request.ticket() {
                    return Some(BySeat([*first, *guest]));
                }
                first.peer = guest.peer;
                first.peer.send(&waiting);
            }
            () = silent => {}
        }
    }
}
