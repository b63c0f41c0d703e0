//! Who plays whom. Whoever has waited longest gets the free entrant whom they have met least.

use std::{collections::BTreeMap, time::Duration};

use tictactoe_protocol::{rules::BySeat, wire::Pairing};
use tokio::time::Instant;

use super::{Entrant, EntrantId};

/// How long an entrant waits for someone new, before someone whom they have met will do.
const PATIENCE: Duration = Duration::from_secs(5);

type Entrants = BTreeMap<EntrantId, Entrant>;

pub(super) fn choose(entrants: &Entrants, now: Instant) -> Vec<BySeat<EntrantId>> {
    let (mut queue, resting): (Vec<_>, Vec<_>) =
        free(entrants).partition(|(_, entrant)| entrant.rested_at <= now);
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
        let may_do_better = if is_repeat && !resting.is_empty() {
            true
        } else {
            meetings > 0 && now < entrant.free_since + PATIENCE
        };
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
    let times =
        free(entrants).flat_map(|(_, entrant)| [entrant.rested_at, entrant.free_since + PATIENCE]);
    times.filter(|&time| time > now).min()
}

fn free(entrants: &Entrants) -> impl Iterator<Item = (EntrantId, &Entrant)> {
    let is_free = |entrant: &Entrant| entrant.pairing == Pairing::Free && !entrant.is_away;
    entrants.iter().filter(move |(_, entrant)| is_free(entrant)).map(|(&id, entrant)| (id, entrant))
}
