//! A match task with one player, whose seat is open.

use std::time::Duration;

use tictactoe_protocol::{
    rules::Refusal,
    wire::{ClientMessage, PROBE_TIME, Rejection, ServerMessage, Wish},
};
use tokio::time::{Instant, sleep_until, timeout};
use tracing::info;

use super::task::{Delivery, MatchTask};
use crate::{
    connection::arrival::{Arrival, Request},
    connection::peer::{Heard, Peer},
};

/// How long a player who wants another opponent waits for one before the last will do.
const AVOID_TIME: Duration = Duration::from_secs(10);
/// The least time between two updates of how many are here.
const STATUS_PAUSE: Duration = Duration::from_secs(1);

pub(super) enum Outcome {
    Paired(Box<Arrival>, Box<Arrival>),
    /// No match starts here. Whoever is left goes back to the lobby.
    Unpaired(Option<Box<Arrival>>),
}

/// Why a player's wait is over.
enum Gone {
    Left,
    Rejected(Rejection),
}

pub(super) async fn wait(task: &mut MatchTask, mut first: Box<Arrival>) -> Outcome {
    let (second, outcome) = match listen(task, &mut first).await {
        Ok(second) => (
            second,
            task.stop.run_until_cancelled(probe(&mut first.peer)).await.unwrap_or(Err(Gone::Left)),
        ),
        Err(gone) => (None, Err(gone)),
    };
    match (outcome, second) {
        (Ok(()), Some(second)) => Outcome::Paired(first, second),
        (Ok(()), None) => Outcome::Unpaired(Some(first)),
        (Err(Gone::Left), second) => {
            info!(connection = first.peer.id, "left the queue");
            Outcome::Unpaired(second)
        }
        (Err(Gone::Rejected(reason)), second) => {
            first.peer.reject(reason);
            Outcome::Unpaired(second)
        }
    }
}

/// Returns the second player, or `None` once the first is no longer avoiding anyone.
async fn listen(task: &mut MatchTask, first: &mut Arrival) -> Result<Option<Box<Arrival>>, Gone> {
    let Arrival { peer, request: Request::Join(join), .. } = first else { return Err(Gone::Left) };
    let (began, is_avoiding) = (Instant::now(), matches!(join.wish, Wish::Avoid(_)));
    if join.listed.is_none() {
        greet(peer, task);
    }
    let mut next_status = began + STATUS_PAUSE;
    loop {
        let status_changed = async {
            sleep_until(next_status).await;
            task.status.changed().await
        };
        // The player's connection is polled before the inbox, so a closed one is never paired.
        tokio::select! {
            biased;
            () = task.stop.cancelled() => return Err(Gone::Left),
            heard = peer.listen() => hear(peer, heard)?,
            delivery = task.inbox.recv() => match delivery.ok_or(Gone::Left)? {
                Delivery::Arrival(arrival) if arrival.request.ticket() == Some(join.player.ticket) => {
                    *peer = arrival.peer;
                    greet(peer, task);
                }
                Delivery::Arrival(second) => return Ok(Some(second)),
                Delivery::Removal(removal) if removal.key == peer.key => return Err(Gone::Rejected(Rejection::Removed)),
                Delivery::Removal(_) => {}
            },
            () = sleep_until(began + AVOID_TIME), if is_avoiding => {
                (join.wish, join.listed) = (Wish::Anyone, Some((task.id, began)));
                return Ok(None);
            }
            Ok(()) = status_changed => {
                peer.send(&ServerMessage::Status(*task.status.borrow_and_update()));
                next_status = Instant::now() + STATUS_PAUSE;
            }
        }
    }
}

fn greet(peer: &mut Peer, task: &mut MatchTask) {
    peer.expect_pings();
    peer.send(&ServerMessage::Waiting(task.terms));
    peer.send(&ServerMessage::Status(*task.status.borrow_and_update()));
}

/// Makes sure that a player who has been waiting is still there, since their machine may have gone
/// to sleep.
async fn probe(peer: &mut Peer) -> Result<(), Gone> {
    peer.send(&ServerMessage::Probe);
    let answer = async {
        loop {
            match peer.listen().await {
                Heard::Message(ClientMessage::Present) => return Ok(()),
                heard => hear(peer, heard)?,
            }
        }
    };
    timeout(PROBE_TIME, answer).await.unwrap_or(Err(Gone::Left))
}

fn hear(peer: &mut Peer, heard: Heard) -> Result<(), Gone> {
    match heard {
        Heard::Message(ClientMessage::Leave) | Heard::Lost => return Err(Gone::Left),
        Heard::Violation(reason) => return Err(Gone::Rejected(reason)),
        Heard::Message(ClientMessage::Ping) => {}
        Heard::Message(_) => peer.refuse(Refusal::NotAsked),
    }
    Ok(())
}
