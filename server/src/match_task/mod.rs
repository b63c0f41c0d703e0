//! One task per match. It owns the board and the connections, and checks every move.
//!
//! A task starts when its first player arrives. It is `waiting` until the second comes, then
//! `playing`: the `referee` makes every decision, and the `connections` are told of them.

mod connections;
mod playing;
mod referee;
mod task;
mod timer;
mod waiting;

use tictactoe_protocol::rules::BySeat;

use crate::{arrival::Arrival, capacity::Permit, store::Restored};
use playing::Playing;
pub(crate) use task::MatchTask;

/// How a task begins.
pub(crate) enum Opening {
    Player(Box<Arrival>),
    /// With a place for each player, as far as the server has them.
    Restored(Box<Restored>, BySeat<Option<Permit>>),
}

/// What a task's task leaves behind.
pub(crate) struct Closed {
    pub(crate) id: u64,
    /// Arrivals who were sent here too late. The lobby finds them another answer.
    pub(crate) unserved: Vec<Arrival>,
}

pub(crate) async fn run(mut task: MatchTask, opening: Opening) -> Closed {
    // Boxed, so that the memory used while waiting is freed once the match starts.
    if let Some(mut playing) = Box::pin(begin(&mut task, opening)).await {
        playing.run(&mut task).await;
    }
    task.inbox.close();
    let unserved = std::iter::from_fn(|| task.inbox.try_recv().ok()).map(|arrival| *arrival);
    Closed { unserved: unserved.collect(), id: task.id }
}

async fn begin(task: &mut MatchTask, opening: Opening) -> Option<Box<Playing>> {
    match opening {
        Opening::Player(first) => Playing::start(waiting::wait(task, first).await?, task).await,
        Opening::Restored(restored, places) => Some(Playing::restore(*restored, places, task)),
    }
}
