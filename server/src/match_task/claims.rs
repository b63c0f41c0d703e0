//! Newcomers who want to take back a seat whose connection still looks alive. Each waits until
//! that connection has answered a probe, or has failed to.

use tictactoe_protocol::{rules::Seat, wire::PROBE_TIME};
use tokio::time::Instant;

use super::Seeker;

/// Only the seat's own key can make a claim, so more than one at a time is rare.
const MAX_CLAIMS: usize = 16;

struct Claim {
    seat: Seat,
    seeker: Box<Seeker>,
    deadline: Instant,
}

/// Oldest first.
#[derive(Default)]
pub(super) struct Claims(Vec<Claim>);

impl Claims {
    pub(super) const fn is_full(&self) -> bool {
        self.0.len() >= MAX_CLAIMS
    }

    /// A repeat of a claim replaces it.
    pub(super) fn add(&mut self, seat: Seat, seeker: Box<Seeker>, now: Instant) {
        self.0.retain(|claim| claim.seeker.seek.player.ticket != seeker.seek.player.ticket);
        self.0.push(Claim { seat, seeker, deadline: now + PROBE_TIME });
    }

    pub(super) fn deadline(&self) -> Option<Instant> {
        self.0.first().map(|claim| claim.deadline)
    }

    /// Removes the oldest claim that has won: its seat is empty, or its probe has gone unanswered.
    pub(super) fn take_granted(
        &mut self,
        now: Instant,
        is_empty: impl Fn(Seat) -> bool,
    ) -> Option<(Seat, Box<Seeker>)> {
        let index =
            self.0.iter().position(|claim| is_empty(claim.seat) || claim.deadline <= now)?;
        let Claim { seat, seeker, .. } = self.0.remove(index);
        Some((seat, seeker))
    }

    /// Removes all claims to a seat.
    pub(super) fn take_all(&mut self, seat: Seat) -> impl Iterator<Item = Box<Seeker>> {
        self.0.extract_if(.., move |claim| claim.seat == seat).map(|claim| claim.seeker)
    }
}
