//! A match task before its match: one player waits for a second, and then both are checked on.

use std::{mem, time::Duration};

use tictactoe_protocol::{
    rules::BySeat,
    wire::{Rejection, ServerMessage, Status, Terms, Wish},
};
use tokio::{
    sync::watch,
    time::{Instant, sleep_until},
};
use tracing::info;

use super::{Delivery, MatchTask, Seeker};
use crate::connection::Departure;

/// How long a player who wants another opponent waits for one before the last will do.
const AVOID_TIME: Duration = Duration::from_secs(10);
/// The least time between two updates of how many are here.
const STATUS_PAUSE: Duration = Duration::from_secs(1);

/// Returns the two players. A first player who is to look for another seat is put in `unseated`.
pub(super) async fn for_second(
    task: &mut MatchTask,
    mut first: Seeker,
    status: watch::Receiver<Status>,
    unseated: &mut Vec<Seeker>,
) -> Option<BySeat<Seeker>> {
    match until_second(task, &mut first, status).await {
        Ok(Some(second)) => return Some(BySeat([first, second])),
        Ok(None) => unseated.push(first),
        Err(departure) => first.dismiss(departure),
    }
    None
}

/// Makes sure that whoever has been waiting is still there. If one is not, the other is put in
/// `unseated`.
pub(super) async fn confirm_both(
    task: &MatchTask,
    mut pair: BySeat<Seeker>,
    unseated: &mut Vec<Seeker>,
) -> Option<BySeat<Seeker>> {
    let [one, two] = &mut pair.0;
    let probes = async { tokio::join!(biased; one.confirm_presence(), two.confirm_presence()) };
    let answers = match task.stop.run_until_cancelled(probes).await {
        Some((Ok(()), Ok(()))) => return Some(pair),
        Some((one, two)) => [one, two],
        None => [Ok(()); 2],
    };
    for (seeker, answer) in pair.0.into_iter().zip(answers) {
        match answer {
            Ok(()) => unseated.push(seeker),
            Err(departure) => seeker.dismiss(departure),
        }
    }
    None
}

/// Returns the second player, or `None` once the first is no longer avoiding anyone.
async fn until_second(
    task: &mut MatchTask,
    first: &mut Seeker,
    mut status: watch::Receiver<Status>,
) -> Result<Option<Seeker>, Departure> {
    let began = Instant::now();
    let is_avoiding = matches!(first.seek.wish, Wish::Avoid(_));
    if first.is_waiting {
        status.mark_changed();
    }
    first.tell_to_wait(task.format.terms, *status.borrow());
    let (_, since) = *first.seek.listed.get_or_insert((task.id, began));
    let mut next_status = began + STATUS_PAUSE;
    loop {
        let status_changed = async {
            sleep_until(next_status).await;
            status.changed().await
        };
        // The player's connection is polled before the inbox, so a closed one is never paired.
        tokio::select! {
            biased;
            () = task.stop.cancelled() => return Err(Departure::Left),
            heard = first.peer.listen() => first.peer.handle_idle(heard)?,
            delivery = task.inbox.recv() => match *delivery.ok_or(Departure::Left)? {
                Delivery::Seeker(seeker) => {
                    if seeker.seek.player.ticket != first.seek.player.ticket {
                        return Ok(Some(*seeker));
                    }
                    first.reconnect(*seeker);
                    first.tell_to_wait(task.format.terms, *status.borrow_and_update());
                }
                Delivery::Resume(peer, _) => peer.reject(Rejection::SeatGone),
                Delivery::Watcher(peer) => peer.reject(Rejection::NoMatch),
                Delivery::Messages(..) => {}
                Delivery::Removal { id, .. } => {
                    if first.seek.player.is(id) {
                        return Err(Departure::Rejected(Rejection::Removed));
                    }
                }
            },
            () = sleep_until(since + AVOID_TIME), if is_avoiding => {
                first.seek.wish = Wish::Anyone;
                return Ok(None);
            }
            Ok(()) = status_changed => {
                first.peer.send(&ServerMessage::Status(*status.borrow_and_update()));
                next_status = Instant::now() + STATUS_PAUSE;
            }
        }
    }
}

impl Seeker {
    /// Someone who has only just come needs no probe.
    async fn confirm_presence(&mut self) -> Result<(), Departure> {
        if self.is_waiting { self.peer.confirm_presence().await } else { Ok(()) }
    }

    fn dismiss(self, departure: Departure) {
        info!(connection = self.peer.id, "left the queue");
        self.peer.dismiss(departure);
    }

    pub(crate) fn tell_to_wait(&mut self, terms: Terms, status: Status) {
        if !mem::replace(&mut self.is_waiting, true) {
            self.peer.expect_pings();
            self.peer.send(&ServerMessage::Waiting(terms));
            self.peer.send(&ServerMessage::Status(status));
        }
    }

    /// The same player has come on a new connection.
    fn reconnect(&mut self, mut again: Self) {
        again.peer.slot = again.peer.slot.take().or(self.peer.slot.take());
        self.peer = again.peer;
        self.is_waiting = again.is_waiting;
    }
}
