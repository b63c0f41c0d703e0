//! Who plays whom. Whoever has waited longest gets the free entrant whom they have met least. Nobody
//! meets their last opponent again while another entrant is playing or free, unless both have waited long.

use std::{collections::BTreeMap, time::Duration};

use tictactoe_protocol::{
    rules::BySeat,
    tournament::{EntrantId, Pairing},
};
use tokio::time::Instant;

use super::{Attendance, Entrant};

/// How long the result of a match is left on the screen before the next match can replace it.
const REST_TIME: Duration = Duration::from_secs(3);
/// How long two entrants wait for anyone else before they meet again.
const REPEAT_WAIT: Duration = Duration::from_secs(90);

pub(super) fn choose(
    entrants: &BTreeMap<EntrantId, Entrant>,
    now: Instant,
    is_available: impl Fn(EntrantId) -> bool,
) -> Vec<BySeat<EntrantId>> {
    let active = || {
        entrants.iter().filter(|(_, entrant)| {
            entrant.attendance == Attendance::Here && entrant.pairing != Pairing::Paused
        })
    };
    let is_anyone_else = active().count() > 2;
    let is_rested = |entrant: &Entrant| {
        entrant.last_match.as_ref().is_none_or(|last| last.ended_at + REST_TIME <= now)
    };
    let mut queue = Vec::from_iter(active().filter(|&(&id, entrant)| {
        entrant.pairing == Pairing::Free && is_rested(entrant) && is_available(id)
    }));
    queue.sort_by_key(|(_, entrant)| entrant.free_since);

    let mut pairs = Vec::new();
    while !queue.is_empty() {
        let (id, entrant) = queue.remove(0);
        let may_meet = |other_id, other: &Entrant| {
            let is_repeat =
                entrant.opponents.last() == Some(other_id) || other.opponents.last() == Some(id);
            // Of the two, `other` has waited the shorter time.
            !is_repeat || !is_anyone_else || other.free_since + REPEAT_WAIT <= now
        };
        let candidates =
            queue.iter().enumerate().filter(|(_, (other_id, other))| may_meet(other_id, other));
        let meetings = |other_id| entrant.opponents.iter().filter(|&met| met == other_id).count();
        if let Some((at, _)) = candidates.min_by_key(|&(_, &(other_id, _))| meetings(other_id)) {
            pairs.push(BySeat([*id, *queue.remove(at).0]));
        }
    }
    pairs
}
