//! Where an arrival goes.

use tictactoe_protocol::{
    text::RoomCode,
    wire::{Rejection, Wish},
};

use super::{Directory, TaskState};
use crate::{
    context::HostState,
    player::{Seek, Ticket},
};

/// Where a player goes who wants a seat.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(in crate::lobby) enum Placement {
    /// To a new open seat.
    Open,
    /// To this open seat, as its second player.
    Pair(u64),
    /// To a match in which they may have a seat. If they have none, it sends them back.
    Return(u64),
}

impl<T> Directory<T> {
    pub(in crate::lobby) fn place(&self, seek: &Seek) -> Result<Placement, Rejection> {
        // A repeated request skips finished matches: that client was never seated.
        if let Some(&id) = self.by_ticket.get(&seek.player.ticket)
            && !matches!(self.state(id), TaskState::Over(_))
        {
            return Ok(Placement::Return(id));
        }
        let room = seek.room.clone();
        if let Some(id) = self.match_with_own_seat(seek) {
            return Ok(Placement::Return(id));
        }
        if let Wish::Seat(id) = seek.wish {
            return match self.state_in(room.as_ref(), id) {
                Some(TaskState::Open { .. }) => self.pair(seek, id),
                _ => Err(Rejection::SeatTaken),
            };
        }
        if self.holds_one_match(room.as_ref()) {
            let Some(&id) = self.rooms.get(&room) else { return Ok(Placement::Open) };
            return match self.state(id) {
                TaskState::Open { .. } => self.pair(seek, id),
                // If that match does not start, the room is free after all.
                TaskState::Starting => Ok(Placement::Return(id)),
                TaskState::Playing(_) | TaskState::Over(_) => Err(Rejection::RoomFull),
            };
        }
        if seek.wish == Wish::Wait {
            return Ok(Placement::Open);
        }
        Ok(self.oldest_seat_for(seek).map_or(Placement::Open, Placement::Pair))
    }

    /// At a host, a visitor who waits is waiting for the host, and no other visitor gets that seat.
    fn pair(&self, seek: &Seek, id: u64) -> Result<Placement, Rejection> {
        let has_host = self.host.is_none_or(|host| host == seek.player.ticket.key)
            || matches!(self.host_state(), HostState::Waiting(_));
        if has_host { Ok(Placement::Pair(id)) } else { Err(Rejection::RoomFull) }
    }

    /// The match in which `ticket` has a seat.
    pub(in crate::lobby) fn resume(&self, ticket: Ticket) -> Result<u64, Rejection> {
        match self.by_ticket.get(&ticket) {
            Some(&id) if self.has_started(id) => Ok(id),
            _ => Err(Rejection::SeatGone),
        }
    }

    /// The match with this id, or else the room's, or else the newest public one.
    pub(in crate::lobby) fn watch(
        &self,
        room: &Option<RoomCode>,
        id: Option<u64>,
    ) -> Result<u64, Rejection> {
        let newest = if room.is_some() { self.rooms.get(room) } else { self.live.last() };
        match id.or(newest.copied()) {
            Some(id) if self.state_in(room.as_ref(), id).is_some() && self.has_started(id) => {
                Ok(id)
            }
            _ => Err(Rejection::NoMatch),
        }
    }

    fn match_with_own_seat(&self, seek: &Seek) -> Option<u64> {
        if seek.is_newcomer {
            return None;
        }
        let held = self.seats_of(seek.player.ticket.key).into_iter().find(|held| {
            let is_wanted = !matches!(seek.wish, Wish::Seat(id) if id != held.id);
            is_wanted && held.room == seek.room.as_ref() && held.player.is_same_person(&seek.player)
        })?;
        Some(held.id)
    }

    fn oldest_seat_for(&self, seek: &Seek) -> Option<u64> {
        self.open.iter().copied().find(|id| {
            let TaskState::Open { avoids, last_id, .. } = self.state(*id) else { return false };
            avoids != Some(seek.last_id) && seek.wish != Wish::Avoid(last_id.into())
        })
    }

    fn state(&self, id: u64) -> TaskState {
        self.entries.get(&id).map_or(TaskState::GONE, |entry| entry.state)
    }

    /// An id alone never leads into a room: the entry must be in the room that was asked for.
    fn state_in(&self, room: Option<&RoomCode>, id: u64) -> Option<TaskState> {
        self.entries.get(&id).filter(|entry| entry.room.as_ref() == room).map(|entry| entry.state)
    }

    fn has_started(&self, id: u64) -> bool {
        self.entries.get(&id).is_some_and(|entry| entry.players.len() == 2)
    }
}
