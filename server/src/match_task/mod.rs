//! One task per match. It owns the board and the connections, and checks every move.
//!
//! A task starts when its first player arrives. It is `waiting` until the second comes, then
//! `playing`: the `referee` makes every decision, and the `connections` are told of them.

mod claims;
mod connections;
mod playing;
mod referee;
mod seating;
mod stalls;
mod task;
mod timer;
mod waiting;

use tictactoe_protocol::{rules::BySeat, wire::Rejection};

use crate::{connection::arrival::Arrival, connection::capacity::Permit, store::Restored};
use playing::Playing;
pub(crate) use stalls::Stalls;
pub(crate) use task::{Delivery, MatchTask, Progress, Removal, Report};
use waiting::Outcome;

/// How a task begins.
pub(crate) enum Opening {
    Player(Box<Arrival>),
    /// From before a restart. A player has no place if the server is full.
    Restored(Box<Restored>, BySeat<Option<Permit>>),
}

/// Returns those who have not been served. The lobby looks again for each.
pub(crate) async fn run(mut task: MatchTask, opening: Opening, stalls: Stalls) -> Vec<Arrival> {
    let mut unserved = Vec::new();
    // Boxed, so that the memory used while waiting is freed once the match starts.
    if let Some(mut playing) = Box::pin(begin(&mut task, opening, &mut unserved)).await {
        playing.run(&mut task, &stalls).await;
    }
    task.inbox.close();
    while let Ok(delivery) = task.inbox.try_recv() {
        match delivery {
            Delivery::Arrival(arrival) => unserved.push(*arrival),
            Delivery::Removal(removal) => {
                for removed in unserved.extract_if(.., |arrival| arrival.peer.key == removal.key) {
                    removed.peer.reject(Rejection::Removed);
                }
            }
        }
    }
    unserved
}

async fn begin(
    task: &mut MatchTask,
    opening: Opening,
    unserved: &mut Vec<Arrival>,
) -> Option<Box<Playing>> {
    match opening {
        Opening::Restored(restored, places) => Some(Playing::restore(*restored, places, task)),
        Opening::Player(first) => match waiting::wait(task, first).await {
            Outcome::Paired(first, second) => Playing::start(BySeat([*first, *second]), task).await,
            Outcome::Unpaired(left_over) => {
                unserved.extend(left_over.map(|arrival| *arrival));
                None
            }
        },
    }
}
