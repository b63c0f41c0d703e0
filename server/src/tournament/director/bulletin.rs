//! What each entrant is told of the tournament, and when.

use std::{collections::BTreeMap, sync::Arc, time::Duration};

use tictactoe_protocol::{
    tournament::{EntrantId, Listed, Overview, Pairing, Part, Placing, Stage},
    wire::ServerMessage,
};
use tokio::time::Instant;

/// How much of the standings entrants see before the end.
const TOP_ROWS: usize = 5;
/// Other people's results move the ranks all the time, so those are told only this often.
const RANK_INTERVAL: Duration = Duration::from_secs(1);

#[derive(PartialEq, Eq)]
struct Bulletin {
    stage: Stage<Instant>,
    part: Part,
    standings: Arc<[Placing]>,
}

/// The last bulletin that each entrant was sent.
#[derive(Default)]
pub(super) struct Bulletins {
    sent: BTreeMap<EntrantId, Bulletin>,
    next_ranks_at: Option<Instant>,
}

impl Bulletins {
    /// An entrant has a new connection, or may have missed something.
    pub(super) fn forget(&mut self, id: EntrantId) {
        self.sent.remove(&id);
    }

    /// The messages that are due to each entrant, which count as sent.
    pub(super) fn due(
        &mut self,
        overview: &Overview,
        now: Instant,
    ) -> Vec<(EntrantId, Pairing, Vec<ServerMessage>)> {
        let Overview { stage, entrants, .. } = overview;
        let are_ranks_due = self.next_ranks_at <= Some(now);
        if are_ranks_due {
            self.next_ranks_at = Some(now + RANK_INTERVAL);
        }
        let rows = if *stage == Stage::Over { entrants.len() } else { TOP_ROWS };
        let standings: Arc<[_]> =
            entrants.iter().take(rows).map(|row| row.placing.clone()).collect();

        let mut before = std::mem::take(&mut self.sent);
        let mut due = Vec::new();
        for &Listed { id, placing: Placing { rank, points, .. }, pairing, .. } in entrants {
            let part = Part { pairing, points, rank, entrants: entrants.len() as u32 };
            let new = Bulletin { stage: *stage, part, standings: Arc::clone(&standings) };
            let is_free = !matches!(pairing, Pairing::Paired(_));
            match before.remove(&id) {
                Some(old)
                    if old == new || !(new.is_urgent_after(&old) || (is_free && are_ranks_due)) =>
                {
                    self.sent.insert(id, old);
                }
                _ => {
                    due.push((id, pairing, new.messages(now)));
                    self.sent.insert(id, new);
                }
            }
        }
        due
    }
}

impl Bulletin {
    /// An entrant's own news does not wait, and nor does a name that has been removed.
    fn is_urgent_after(&self, old: &Self) -> bool {
        let own = |bulletin: &Self| (bulletin.stage, bulletin.part.pairing, bulletin.part.points);
        own(self) != own(old) || self.part.entrants < old.part.entrants
    }

    fn messages(&self, now: Instant) -> Vec<ServerMessage> {
        let ms_left = |end: Instant| (end - now).as_millis().try_into().unwrap_or(u32::MAX);
        let rows = self.standings.iter().cloned().map(ServerMessage::Placing);
        rows.chain([ServerMessage::Part(self.stage.map(ms_left), self.part)]).collect()
    }
}
