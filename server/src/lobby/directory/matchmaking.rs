//! Where an arrival goes.

use tictactoe_protocol::{
    rules::Seat,
    text::RoomCode,
    wire::{Rejection, Wish},
};

use super::{Directory, Stage};
use crate::{
    config::Scope,
    connection::arrival::{Join, Request},
    player::Ticket,
};

/// How many seats with their key and name a player tries to take back before getting a new one.
const MAX_TRIES: usize = 8;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(in crate::lobby) enum Destination {
    /// To a new open seat.
    Open,
    /// To this open seat, as its second player.
    Pair(u64),
    /// Back to the seat that their ticket has.
    Return(u64),
    /// To take this seat back, if its player is not there.
    Reclaim(u64, Seat),
    /// To a room's match that is starting. If it does not start, the room is free after all.
    Behind(u64),
    Watch(u64),
    /// To this many rows of the leaderboard.
    Scores(u32),
    /// To the lobby's list.
    List,
}

impl<T> Directory<T> {
    pub(in crate::lobby) fn destination(
        &self,
        request: &Request,
    ) -> Result<Destination, Rejection> {
        match request {
            Request::Join(join) => self.join(join),
            Request::Resume(ticket) => self.resume(*ticket).map(Destination::Return),
            Request::Watch { room, id } => self.watch(room, *id).map(Destination::Watch),
            Request::Scores { top } => Ok(Destination::Scores(*top)),
            Request::Lobby { .. } => Ok(Destination::List),
        }
    }

    pub(super) fn join(&self, join: &Join) -> Result<Destination, Rejection> {
        // A repeated Join skips finished matches: that client was never seated.
        if let Some(&id) = self.by_ticket.get(&join.player.ticket)
            && !matches!(self.stage(id), Stage::Over)
        {
            return Ok(Destination::Return(id));
        }
        let room = join.room.clone();
        if matches!(&self.scope, Scope::Hosted(only) if *only != room) {
            return Err(Rejection::WrongRoom);
        }
        if let Some((id, seat)) = self.seat_to_reclaim(join, room.as_ref()) {
            return Ok(Destination::Reclaim(id, seat));
        }
        match join.wish {
            Wish::Seat(id) => match self.stage_in(room.as_ref(), id) {
                Some(Stage::Open { .. }) => Ok(Destination::Pair(id)),
                _ => Err(Rejection::SeatTaken),
            },
            _ if self.holds_one_match(room.as_ref()) => match self.rooms.get(&room) {
                None => Ok(Destination::Open),
                Some(&id) => match self.stage(id) {
                    Stage::Open { .. } => Ok(Destination::Pair(id)),
                    Stage::Starting => Ok(Destination::Behind(id)),
                    _ => Err(Rejection::RoomFull),
                },
            },
            Wish::Wait => Ok(Destination::Open),
            Wish::Anyone | Wish::Avoid(_) => {
                Ok(self.oldest_seat_for(join).map_or(Destination::Open, Destination::Pair))
            }
        }
    }

    /// The match in which `ticket` has a seat.
    pub(super) fn resume(&self, ticket: Ticket) -> Result<u64, Rejection> {
        match self.by_ticket.get(&ticket) {
            Some(&id) if self.has_started(id) => Ok(id),
            _ => Err(Rejection::SeatGone),
        }
    }

    /// The match with this id, or else the room's, or else the newest public one.
    pub(super) fn watch(&self, room: &Option<RoomCode>, id: Option<u64>) -> Result<u64, Rejection> {
        let newest = if room.is_some() { self.rooms.get(room) } else { self.live.last() };
        match id.or(newest.copied()) {
            Some(id) if self.stage_in(room.as_ref(), id).is_some() && self.has_started(id) => {
                Ok(id)
            }
            _ => Err(Rejection::NoMatch),
        }
    }

    /// Seats that are known to be empty are tried before those whose players must be asked.
    fn seat_to_reclaim(&self, join: &Join, room: Option<&RoomCode>) -> Option<(u64, Seat)> {
        if !join.may_reclaim || join.tried.len() >= MAX_TRIES {
            return None;
        }
        let mut seats = self.seats_of(join.player.ticket.key, room);
        seats.retain(|held| {
            let is_wanted = !matches!(join.wish, Wish::Seat(id) if id != held.id);
            is_wanted
                && held.player.name == join.player.name
                && !join.tried.contains(&(held.id, held.seat))
        });
        let best = seats.iter().find(|held| held.is_away).or(seats.first())?;
        Some((best.id, best.seat))
    }

    fn oldest_seat_for(&self, join: &Join) -> Option<u64> {
        self.open.iter().copied().find(|id| {
            let Some(entry) = self.entries.get(id) else { return false };
            let is_avoided = matches!(entry.stage, Stage::Open { avoids: Some(key), .. } if key == join.player.ticket.key);
            let avoids = entry.players.iter().any(|waiter| join.wish == Wish::Avoid(waiter.ticket.key));
            !is_avoided && !avoids
        })
    }

    fn stage(&self, id: u64) -> Stage {
        self.entries.get(&id).map_or(Stage::Over, |entry| entry.stage)
    }

    /// An id alone never leads into a room: the entry must be in the room that was asked for.
    fn stage_in(&self, room: Option<&RoomCode>, id: u64) -> Option<Stage> {
        self.entries.get(&id).filter(|entry| entry.room.as_ref() == room).map(|entry| entry.stage)
    }

    fn has_started(&self, id: u64) -> bool {
        self.entries.get(&id).is_some_and(|entry| entry.players.len() == 2)
    }
}
