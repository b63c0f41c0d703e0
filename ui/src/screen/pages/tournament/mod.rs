//! A tournament's pages: the organiser's `projector`, and the `entrant`'s own. Both end in the `podium`.

mod boards;
mod entrant;
mod podium;
mod projector;
mod roll;
mod wall;

use std::time::Duration;

use tictactoe_protocol::wire::Stage;
use tokio::time::Instant;

pub(crate) use entrant::Entrant;
pub(crate) use projector::Projector;

/// When the clock next shows another second, if it runs.
fn next_second(stage: Stage<Instant>, now: Instant) -> Option<Instant> {
    let Stage::Running(end) = stage else { return None };
    let left = end.checked_duration_since(now).filter(|left| !left.is_zero())?;
    let whole_seconds = (left - Duration::from_nanos(1)).as_secs();
    Some(end - Duration::from_secs(whole_seconds))
}
