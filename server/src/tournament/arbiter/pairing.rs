//! Who plays whom. Whoever has waited longest gets the free entrant whom they have met least.

use std::{collections::BTreeMap, time::Duration};

use tictactoe_protocol::{rules::BySeat, wire::Pairing};
use tokio::time::Instant;

use super::{Entrant, EntrantId};

/// How long an entrant waits for someone new, before someone whom they have met will do.
const PATIENCE: Duration = Duration::from_secs(5);
/// The same before their last opponent will do, while others are playing.
const LONG_PATIENCE: Duration = Duration::from_millis(8500);
/// All the rest that a player gets when two others have waited that long, so that no wait reaches 10 s.
const SHORT_REST: Duration = Duration::from_secs(1);

type Entrants = BTreeMap<EntrantId, Entrant>;

pub(super) fn choose(entrants: &Entrants, now: Instant) -> Vec<BySeat<EntrantId>> {
    let is_play_on = entrants.values().any(|entrant| matches!(entrant.pairing, Pairing::Paired(_)));
    let overdue = free(entrants).filter(|(_, entrant)| entrant.free_since + LONG_PATIENCE <= now);
    let is_urgent = overdue.count() >= 2;
    let (mut queue, resting): (Vec<_>, Vec<_>) = free(entrants).partition(|(_, entrant)| {
        entrant.rested_at <= now || (is_urgent && entrant.free_since + SHORT_REST <= now)
    });
    queue.sort_by_key(|(_, entrant)| entrant.free_since);

    let mut pairs = Vec::new();
    let mut index = 0;
    while let Some(&(id, entrant)) = queue.get(index) {
        let candidates = queue.iter().enumerate().filter(|&(at, _)| at != index);
        let best = candidates.map(|(at, &(other_id, other))| {
            let is_repeat =
                entrant.opponents.last() == Some(&other_id) || other.opponents.last() == Some(&id);
            let meetings = entrant.opponents.iter().filter(|&&met| met == other_id).count();
            (is_repeat, meetings, at)
        });
        let Some((is_repeat, meetings, at)) = best.min() else { break };
        let patience = if is_repeat && is_play_on { LONG_PATIENCE } else { PATIENCE };
        let may_do_better = (is_repeat && !resting.is_empty())
            || (meetings > 0 && now < entrant.free_since + patience);
        if may_do_better {
            index += 1;
            continue;
        }
        let other_id = queue[at].0;
        pairs.push(BySeat([id, other_id]));
        queue.retain(|&(queued, _)| queued != id && queued != other_id);
        index = 0;
    }
    pairs
}

/// When [`choose`] may next decide otherwise, with nothing else changed.
pub(super) fn next_chance(entrants: &Entrants, now: Instant) -> Option<Instant> {
    let times = free(entrants).flat_map(|(_, entrant)| {
        let waits = [SHORT_REST, PATIENCE, LONG_PATIENCE].map(|wait| entrant.free_since + wait);
        waits.into_iter().chain([entrant.rested_at])
    });
    times.filter(|&time| time > now).min()
}

fn free(entrants: &Entrants) -> impl Iterator<Item = (EntrantId, &Entrant)> {
    let is_free = |entrant: &Entrant| entrant.pairing == Pairing::Free && !entrant.is_away;
    entrants.iter().filter(move |(_, entrant)| is_free(entrant)).map(|(&id, entrant)| (id, entrant))
}
