//! A match task with one player, whose seat is open.

use std::{mem, time::Duration};

use futures_util::FutureExt;
use tictactoe_protocol::{
    rules::BySeat,
    wire::{ClientMessage, PROBE_TIME, Rejection, ServerMessage, Status, Terms, Wish},
};
use tokio::time::{Instant, sleep_until, timeout};
use tracing::info;

use super::{Delivery, MatchTask, Seeker};
use crate::connection::Departure;

/// How long a player who wants another opponent waits for one before the last will do.
const AVOID_TIME: Duration = Duration::from_secs(10);
/// The least time between two updates of how many are here.
const STATUS_PAUSE: Duration = Duration::from_secs(1);

/// Returns the two players. If no match starts here, whoever is left is put in `unseated`.
pub(super) async fn wait(
    task: &mut MatchTask,
    mut first: Seeker,
    unseated: &mut Vec<Seeker>,
) -> Option<BySeat<Seeker>> {
    let departure = match until_second(task, &mut first).await {
        Ok(Some(second)) => match probe(task, &mut first).await {
            Ok(()) => return Some(BySeat([first, second])),
            Err(departure) => {
                unseated.push(second);
                departure
            }
        },
        Ok(None) => {
            unseated.push(first);
            return None;
        }
        Err(departure) => departure,
    };
    info!(connection = first.peer.id, "left the queue");
    first.peer.dismiss(departure);
    None
}

/// Returns the second player, or `None` once the first is no longer avoiding anyone.
async fn until_second(
    task: &mut MatchTask,
    first: &mut Seeker,
) -> Result<Option<Seeker>, Departure> {
    let began = Instant::now();
    let is_avoiding = matches!(first.seek.wish, Wish::Avoid(_));
    if first.is_waiting {
        task.status.mark_changed();
    }
    first.tell_to_wait(task.terms, *task.status.borrow());
    let mut next_status = began + STATUS_PAUSE;
    loop {
        let status_changed = async {
            sleep_until(next_status).await;
            task.status.changed().await
        };
        // The player's connection is polled before the inbox, so a closed one is never paired.
        tokio::select! {
            biased;
            () = task.stop.cancelled() => return Err(Departure::Left),
            heard = first.peer.listen() => first.peer.handle_idle(heard)?,
            delivery = task.inbox.recv() => match *delivery.ok_or(Departure::Left)? {
                Delivery::Seeker(seeker) | Delivery::Claim(_, seeker) => {
                    if seeker.seek.player.ticket != first.seek.player.ticket {
                        return Ok(Some(*seeker));
                    }
                    first.reconnect(*seeker);
                    first.tell_to_wait(task.terms, *task.status.borrow_and_update());
                }
                Delivery::Resume(peer, _) => peer.reject(Rejection::SeatGone),
                Delivery::Watcher(peer) => peer.reject(Rejection::NoMatch),
                Delivery::Removal(removal) => {
                    if first.seek.player.is(removal.key) {
                        return Err(Departure::Rejected(Rejection::Removed));
                    }
                }
            },
            () = sleep_until(began + AVOID_TIME), if is_avoiding => {
                first.seek.wish = Wish::Anyone;
                first.seek.listed = Some((task.id, began));
                return Ok(None);
            }
            Ok(()) = status_changed => {
                first.peer.send(&ServerMessage::Status(*task.status.borrow_and_update()));
                next_status = Instant::now() + STATUS_PAUSE;
            }
        }
    }
}

/// Makes sure that a player who has been waiting is still there, since their machine may have gone
/// to sleep.
async fn probe(task: &MatchTask, first: &mut Seeker) -> Result<(), Departure> {
    first.peer.probe();
    let answer = timeout(PROBE_TIME, first.peer.listen_for(&ClientMessage::Present));
    match task.stop.run_until_cancelled(answer).await {
        Some(Ok(answer)) => answer,
        Some(Err(_)) | None => Err(Departure::Left),
    }
}

impl Seeker {
    /// Answers a player who has been held up by a probe, and may be held up by more. Fails if the
    /// player has gone meanwhile.
    pub(crate) fn keep_waiting(&mut self, terms: Terms, status: Status) -> Result<(), Departure> {
        self.tell_to_wait(terms, status);
        while let Some(heard) = self.peer.listen().now_or_never() {
            self.peer.handle_idle(heard)?;
        }
        Ok(())
    }

    fn tell_to_wait(&mut self, terms: Terms, status: Status) {
        if !mem::replace(&mut self.is_waiting, true) {
            self.peer.expect_pings();
            self.peer.send(&ServerMessage::Waiting(terms));
            self.peer.send(&ServerMessage::Status(status));
        }
    }

    /// The same player has come on a new connection.
    fn reconnect(&mut self, again: Self) {
        self.peer.place.hand_over(&again.peer.place);
        self.peer = again.peer;
        self.is_waiting = again.is_waiting;
    }
}
