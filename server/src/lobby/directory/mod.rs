//! Who waits and who plays where. A plain value: this file keeps it up to date, `matchmaking`
//! decides where an arrival goes, and `listing` says what the lobby shows.

mod listing;
mod matchmaking;
#[cfg(test)]
mod tests;

use std::{
    collections::{BTreeSet, HashMap},
    ops::RangeInclusive,
};

use tictactoe_protocol::{
    PlayerId,
    rules::{BySeat, Seat},
    text::RoomCode,
    tls::Fingerprint,
};
use tokio::time::Instant;

use crate::{
    match_task::{Presence, Progress},
    player::{Player, Ticket},
};

pub(super) use listing::SeatList;
pub(super) use matchmaking::Placement;

/// One key can sit in any number of matches. Only this many of its newest are searched.
const MATCHES_SEARCHED: usize = 64;

/// `T` is the way to reach a match task.
pub(super) struct Directory<T> {
    /// The key of the player who hosts, if one does. A host has one match at a time, and plays in it.
    host: Option<PlayerId>,
    entries: HashMap<u64, DirectoryEntry<T>>,
    by_ticket: HashMap<Ticket, u64>,
    /// In the order in which an operator's ids are looked up. A guest is here by their key and by their id.
    by_key: BTreeSet<(Fingerprint, u64)>,
    /// Each room's entry, until its match is over. A host's public match is the room `None`.
    /// Of two stored matches whose codes are equal, the newer has the room, and both play on.
    rooms: HashMap<Option<RoomCode>, u64>,
    /// Public seats that are open. Ids grow, so the first is the oldest.
    open: BTreeSet<u64>,
    /// Public matches in play.
    live: BTreeSet<u64>,
    /// Waiting players and matches in play, in rooms too.
    headcount: Headcount,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) struct Headcount {
    pub(super) waiting: u32,
    pub(super) matches: u32,
}

impl Headcount {
    pub(super) const fn players(self) -> u32 {
        self.waiting + 2 * self.matches
    }
}

struct DirectoryEntry<T> {
    inbox: T,
    room: Option<RoomCode>,
    /// One player while the seat is open, and then two.
    players: Vec<Player>,
    state: TaskState,
}

#[derive(Clone, Copy, Debug)]
pub(super) enum TaskState {
    Open {
        since: Instant,
        avoids: Option<PlayerId>,
        /// The id by which others may avoid the player.
        last_id: PlayerId,
    },
    /// A second player has been sent, and the first is being asked whether they are there.
    Starting,
    Playing(Progress),
    /// The players can still come back for the result.
    Over(BySeat<Presence>),
}

impl TaskState {
    /// The state of a match that nobody can come back to.
    const GONE: Self = Self::Over(BySeat([Presence::Gone; 2]));

    pub(super) const fn of(progress: Progress) -> Self {
        if progress.is_over { Self::Over(progress.presence) } else { Self::Playing(progress) }
    }
}

impl<T> Directory<T> {
    pub(super) fn new(host: Option<PlayerId>) -> Self {
        Self {
            host,
            entries: HashMap::new(),
            by_ticket: HashMap::new(),
            by_key: BTreeSet::new(),
            rooms: HashMap::new(),
            open: BTreeSet::new(),
            live: BTreeSet::new(),
            headcount: Headcount::default(),
        }
    }

    pub(super) fn insert(
        &mut self,
        id: u64,
        inbox: T,
        room: Option<RoomCode>,
        first: Player,
        state: TaskState,
    ) {
        if self.holds_one_match(room.as_ref()) {
            self.rooms.insert(room.clone(), id);
        }
        self.entries.insert(
            id,
            DirectoryEntry { inbox, room, players: Vec::with_capacity(2), state: TaskState::GONE },
        );
        self.add_player(id, first);
        self.set_state(id, state);
    }

    pub(super) fn add_player(&mut self, id: u64, player: Player) {
        let Some(entry) = self.entries.get_mut(&id) else { return };
        self.by_ticket.insert(player.ticket, id);
        self.by_key.extend([(player.ticket.key.into(), id), (player.id.into(), id)]);
        entry.players.push(player);
    }

    pub(super) fn replace_ticket(&mut self, id: u64, seat: Seat, ticket: Ticket) {
        if let Some(player) =
            self.entries.get_mut(&id).and_then(|entry| entry.players.get_mut(seat as usize))
        {
            self.by_ticket.remove(&player.ticket);
            self.by_ticket.insert(ticket, id);
            player.ticket = ticket;
        }
    }

    pub(super) fn set_state(&mut self, id: u64, state: TaskState) {
        let Some(entry) = self.entries.get_mut(&id) else { return };
        match std::mem::replace(&mut entry.state, state) {
            TaskState::Open { .. } => {
                self.headcount.waiting -= 1;
                self.open.remove(&id);
            }
            TaskState::Starting | TaskState::Playing(_) => {
                self.headcount.matches -= 1;
                self.live.remove(&id);
            }
            TaskState::Over(_) => {}
        }
        let id_if_public = entry.room.is_none().then_some(id);
        match state {
            TaskState::Open { .. } => {
                self.headcount.waiting += 1;
                self.open.extend(id_if_public);
            }
            TaskState::Starting => self.headcount.matches += 1,
            TaskState::Playing(_) => {
                self.headcount.matches += 1;
                self.live.extend(id_if_public);
            }
            // The room may have gone to a newer entry already.
            TaskState::Over(_) if self.rooms.get(&entry.room) == Some(&id) => {
                self.rooms.remove(&entry.room);
            }
            TaskState::Over(_) => {}
        }
    }

    pub(super) fn remove(&mut self, id: u64) {
        self.set_state(id, TaskState::GONE);
        for Player { ticket, id: player_id, .. } in
            self.entries.remove(&id).into_iter().flat_map(|entry| entry.players)
        {
            self.by_key.remove(&(ticket.key.into(), id));
            self.by_key.remove(&(player_id.into(), id));
            if self.by_ticket.get(&ticket) == Some(&id) {
                self.by_ticket.remove(&ticket);
            }
        }
    }

    pub(super) fn inbox(&self, id: u64) -> Option<&T> {
        self.entries.get(&id).map(|entry| &entry.inbox)
    }

    pub(super) fn inboxes(&self) -> impl Iterator<Item = &T> {
        self.entries.values().map(|entry| &entry.inbox)
    }

    /// The keys in this range that have a seat. A key that has several seats is repeated.
    pub(super) fn keys_in(
        &self,
        keys: &RangeInclusive<Fingerprint>,
    ) -> impl Iterator<Item = Fingerprint> {
        self.by_key.range((*keys.start(), 0)..=(*keys.end(), u64::MAX)).map(|&(key, _)| key)
    }

    pub(super) const fn headcount(&self) -> Headcount {
        self.headcount
    }

    /// How many things the directory remembers, of any kind.
    pub(super) fn size(&self) -> usize {
        let indexed = self.by_ticket.len()
            + self.by_key.len()
            + self.rooms.len()
            + self.open.len()
            + self.live.len();
        self.entries.len() + indexed + self.headcount.players() as usize
    }

    /// A room has one match at a time, and so has a host. Otherwise there can be any number.
    fn holds_one_match(&self, room: Option<&RoomCode>) -> bool {
        room.is_some() || self.host.is_some()
    }

    /// The seats that `key` can come back to. Those that are known to be empty come first,
    /// and among those the ones whose match goes on.
    fn seats_of(&self, key: PlayerId) -> Vec<HeldSeat<'_>> {
        let mut seats = Vec::new();
        let own = self.by_key.range((key.into(), 0)..=(key.into(), u64::MAX));
        for &(_, id) in own.rev().take(MATCHES_SEARCHED) {
            let Some(entry) = self.entries.get(&id) else { continue };
            let [one, two] = &entry.players[..] else { continue };
            let (presence, is_over) = match entry.state {
                TaskState::Playing(progress) => (progress.presence, false),
                TaskState::Over(presence) => (presence, true),
                TaskState::Starting => (BySeat([Presence::Here; 2]), false),
                TaskState::Open { .. } => continue,
            };
            for (seat, player, opponent) in [(Seat::One, one, two), (Seat::Two, two, one)] {
                if player.ticket.key == key && presence[seat] != Presence::Gone {
                    let is_away = presence[seat] == Presence::Away;
                    seats.push(HeldSeat {
                        id,
                        room: entry.room.as_ref(),
                        player,
                        opponent,
                        is_away,
                        is_over,
                    });
                }
            }
        }
        seats.sort_by_key(|held| (!held.is_away, held.is_over));
        seats
    }
}

struct HeldSeat<'a> {
    id: u64,
    room: Option<&'a RoomCode>,
    player: &'a Player,
    opponent: &'a Player,
    is_away: bool,
    is_over: bool,
}
