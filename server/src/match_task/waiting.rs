//! A task with one player.

use std::future::poll_fn;

use tictactoe_protocol::{
    rules::{BySeat, Refusal},
    wire::{ClientMessage, ServerMessage},
};
use tokio::time::{Instant, sleep_until};
use tracing::info;

use super::MatchTask;
use crate::{arrival::Arrival, peer::Heard};

/// Returns both players, unless the first goes before the second comes.
pub(super) async fn wait(task: &mut MatchTask, mut first: Box<Arrival>) -> Option<BySeat<Arrival>> {
    let waiting = ServerMessage::Waiting(task.terms);
    first.peer.send(&waiting);
    loop {
        let silent = sleep_until(first.peer.deadline());
        // The player's connection is polled before the inbox, so a closed one is never paired.
        tokio::select! {
            biased;
            () = task.stop.cancelled() => return None,
            heard = poll_fn(|cx| first.peer.poll(cx, Instant::now())) => match heard {
                Heard::Message(ClientMessage::Leave) | Heard::Lost => {
                    info!(connection = first.peer.id, "left the queue");
                    return None;
                }
                Heard::Message(ClientMessage::Ping) => {}
                Heard::Message(_) => first.peer.refuse(Refusal::NotAsked),
                Heard::Violation(reason) => {
                    first.peer.reject(reason);
                    return None;
                }
            },
            arrival = task.inbox.recv() => {
                let arrival = arrival?;
                if arrival.request.ticket() != first.request.ticket() {
                    return Some(BySeat([*first, *arrival]));
                }
                first.peer = arrival.peer;
                first.peer.send(&waiting);
            }
            () = silent => {}
        }
    }
}
