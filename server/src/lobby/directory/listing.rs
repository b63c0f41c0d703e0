//! What the lobby shows. It takes the same time however many matches there are.

use tictactoe_protocol::{
    PlayerId,
    rules::BySeat,
    text::RoomCode,
    wire::{LiveMatch, MAX_LISTED, OwnSeat},
};
use tokio::time::Instant;

use super::{Directory, TaskState};
use crate::{context::HostState, match_task::Presence, player::Player};

/// The seats that have been open longest, and the newest matches. Both are in order of id.
#[derive(Debug, Default, PartialEq, Eq)]
pub(in crate::lobby) struct SeatList {
    pub(in crate::lobby) open: Vec<(u64, Player, Instant)>,
    pub(in crate::lobby) live: Vec<LiveMatch>,
}

impl<T> Directory<T> {
    /// What is in `room`, or without one, what is public.
    pub(in crate::lobby) fn listing(&self, room: &Option<RoomCode>) -> SeatList {
        let mut ids: Vec<_> = match room {
            Some(_) => self.rooms.get(room).into_iter().collect(),
            None => self
                .open
                .iter()
                .take(MAX_LISTED)
                .chain(self.live.iter().rev().take(MAX_LISTED))
                .collect(),
        };
        ids.sort();
        let mut listing = SeatList::default();
        for (&id, entry) in ids.into_iter().filter_map(|id| self.entries.get_key_value(id)) {
            match (entry.state, &entry.players[..]) {
                (TaskState::Open { since, .. }, [waiter]) => {
                    listing.open.push((id, waiter.clone(), since))
                }
                (TaskState::Playing(progress), [one, two]) => {
                    let names = BySeat([one.name.clone(), two.name.clone()]);
                    listing.live.push(LiveMatch { id, names, score: progress.score });
                }
                _ => {}
            }
        }
        listing
    }

    /// A seat whose player is away leaves a host open, so that they are offered to join it again.
    pub(in crate::lobby) fn host_state(&self) -> HostState {
        let Some(host) = self.host else { return HostState::Other };
        let Some(entry) = self.rooms.values().next().and_then(|id| self.entries.get(id)) else {
            return HostState::Other;
        };
        match (entry.state, &entry.players[..]) {
            (_, [waiting]) if waiting.ticket.key == host => {
                HostState::Waiting(waiting.name.clone())
            }
            (TaskState::Playing(progress), _)
                if progress.presence == BySeat([Presence::Here; 2]) =>
            {
                HostState::Full
            }
            _ => HostState::Other,
        }
    }

    pub(in crate::lobby) fn has_seat(&self, key: PlayerId) -> bool {
        !self.seats_of(key).is_empty()
    }

    /// A seat in `room` that waits for `key` to come back.
    pub(in crate::lobby) fn own_seat(
        &self,
        key: PlayerId,
        room: Option<&RoomCode>,
    ) -> Option<OwnSeat> {
        let held = self.seats_of(key).into_iter().find(|held| held.is_away && held.room == room)?;
        Some(OwnSeat {
            id: held.id,
            name: held.player.name.clone(),
            opponent: held.opponent.name.clone(),
        })
    }
}
