//! Who belongs at which match task. A plain value: it decides, and the lobby delivers.

use std::collections::{BTreeSet, HashMap};

use tictactoe_protocol::{text::RoomCode, wire::Rejection};

use crate::{arrival::Request, config::Scope, player::Ticket};

/// `T` is the way to reach a match task.
pub(super) struct Directory<T> {
    scope: Scope,
    tasks: HashMap<u64, Entry<T>>,
    seats: HashMap<Ticket, u64>,
    /// Each room's match task until its match is over. `None` is the public queue, until it is paired.
    rooms: HashMap<Option<RoomCode>, u64>,
    /// Public matches in play. Ids grow, so the last is the newest.
    public: BTreeSet<u64>,
}

struct Entry<T> {
    inbox: T,
    room: Option<RoomCode>,
    first: Ticket,
    second: Option<Ticket>,
    is_over: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Destination {
    /// To a new match task, to wait.
    Open,
    /// To this match task, as its second player.
    Pair(u64),
    /// Back to this match task.
    Return(u64),
    Watch(u64),
    /// To no match task: the arrival only wants the leaderboard.
    Scores,
}

impl<T> Directory<T> {
    pub(super) fn new(scope: Scope) -> Self {
        let (tasks, seats, rooms, public) = Default::default();
        Self { scope, tasks, seats, rooms, public }
    }

    pub(super) fn destination(&self, request: &Request) -> Result<Destination, Rejection> {
        // A repeated Join skips finished matches: that client was never seated.
        let is_theirs = |id: &&u64| match (request, self.tasks.get(id)) {
            (Request::Resume(_), Some(entry)) => entry.second.is_some(),
            (_, entry) => entry.is_some_and(|entry| !entry.is_over),
        };
        if let Some(&id) =
            request.ticket().and_then(|ticket| self.seats.get(&ticket)).filter(is_theirs)
        {
            return Ok(Destination::Return(id));
        }
        let is_paired = |id: &u64| self.tasks.get(id).is_some_and(|entry| entry.second.is_some());
        match request {
            Request::Resume(_) => Err(Rejection::SeatGone),
            Request::Scores { .. } => Ok(Destination::Scores),
            Request::Join { room, .. } => match (&self.scope, self.rooms.get(room)) {
                (Scope::Hosted(only), _) if only != room => Err(Rejection::WrongRoom),
                (Scope::Hosted(_), _) if !self.public.is_empty() => Err(Rejection::RoomFull),
                (_, Some(id)) if is_paired(id) => Err(Rejection::RoomFull),
                (_, Some(&id)) => Ok(Destination::Pair(id)),
                (_, None) => Ok(Destination::Open),
            },
            Request::Watch { room, id } => {
                let is_in_room = |id: &u64| self.tasks.get(id).is_some_and(|t| t.room == *room);
                let newest = if room.is_some() { self.rooms.get(room) } else { self.public.last() };
                let wanted = id.or(newest.copied()).filter(is_in_room).filter(is_paired);
                wanted.map(Destination::Watch).ok_or(Rejection::NoMatch)
            }
        }
    }

    pub(super) fn inbox(&self, id: u64) -> Option<&T> {
        self.tasks.get(&id).map(|entry| &entry.inbox)
    }

    pub(super) fn open(&mut self, id: u64, inbox: T, room: Option<RoomCode>, first: Ticket) {
        self.rooms.insert(room.clone(), id);
        self.seats.insert(first, id);
        self.tasks.insert(id, Entry { inbox, room, first, second: None, is_over: false });
    }

    pub(super) fn pair(&mut self, id: u64, second: Ticket) {
        let Some(entry) = self.tasks.get_mut(&id) else { return };
        entry.second = Some(second);
        self.seats.insert(second, id);
        if entry.room.is_none() {
            self.rooms.remove(&None);
            self.public.insert(id);
        }
    }

    /// Frees the room of a match that is over. Its players can still come back for the result.
    pub(super) fn end(&mut self, id: u64) {
        self.public.remove(&id);
        let Some(entry) = self.tasks.get_mut(&id) else { return };
        entry.is_over = true;
        if self.rooms.get(&entry.room) == Some(&id) {
            self.rooms.remove(&entry.room);
        }
    }

    pub(super) fn remove(&mut self, id: u64) {
        self.end(id);
        if let Some(entry) = self.tasks.remove(&id) {
            for ticket in [Some(entry.first), entry.second].iter().flatten() {
                if self.seats.get(ticket) == Some(&id) {
                    self.seats.remove(ticket);
                }
            }
        }
    }

    /// How many players are waiting, and how many matches are in play.
    pub(super) fn census(&self) -> (usize, usize) {
        let waiting = self.tasks.values().filter(|entry| entry.second.is_none()).count();
        (waiting, self.public.len() + self.rooms.len().saturating_sub(waiting))
    }

    /// How many things it remembers, of any kind.
    pub(super) fn size(&self) -> usize {
        self.tasks.len() + self.seats.len() + self.rooms.len() + self.public.len()
    }
}

#[cfg(test)]
mod tests {
    use tictactoe_protocol::{tls::Fingerprint, wire::Token};

    use super::*;

    fn ticket(key: u8, token: u8) -> Ticket {
        Ticket { key: Fingerprint([key; 32]), token: Token([token; 16]) }
    }

    fn join(who: u8, room: &str) -> Request {
        Request::Join {
            ticket: ticket(who, who),
            name: Default::default(),
            room: room.parse().ok(),
        }
    }

    fn watch(room: &str, id: Option<u64>) -> Request {
        Request::Watch { room: room.parse().ok(), id }
    }

    /// MatchTask `n` seats players `2n` and `2n + 1`.
    fn playing(scope: Scope, rooms: &[&str]) -> Directory<()> {
        let mut directory = Directory::new(scope);
        for (id, room) in (1..).zip(rooms) {
            directory.open(id.into(), (), room.parse().ok(), ticket(2 * id, 2 * id));
            directory.pair(id.into(), ticket(2 * id + 1, 2 * id + 1));
        }
        directory
    }

    #[test]
    fn a_waiting_player_meets_only_their_own_room_and_never_themselves() {
        let mut directory = Directory::new(Scope::Dedicated);
        directory.open(1, (), "otter".parse().ok(), ticket(1, 1));
        assert_eq!(directory.destination(&join(2, " OTTER ")), Ok(Destination::Pair(1)));
        assert_eq!(directory.destination(&join(2, "")), Ok(Destination::Open));
        assert_eq!(directory.destination(&join(1, "otter")), Ok(Destination::Return(1)));
        assert_eq!(directory.destination(&watch("otter", None)), Err(Rejection::NoMatch));
    }

    #[test]
    fn a_seat_needs_both_its_key_and_its_token() {
        let directory = playing(Scope::Dedicated, &[""]);
        assert_eq!(
            directory.destination(&Request::Resume(ticket(2, 2))),
            Ok(Destination::Return(1))
        );
        for wrong in [ticket(2, 3), ticket(3, 2)] {
            assert_eq!(directory.destination(&Request::Resume(wrong)), Err(Rejection::SeatGone));
        }
    }

    #[test]
    fn a_watcher_gets_the_newest_public_match_and_a_private_one_only_by_its_code() {
        let directory = playing(Scope::Dedicated, &["", "", "otter"]);
        assert_eq!(directory.destination(&watch("", None)), Ok(Destination::Watch(2)));
        assert_eq!(directory.destination(&watch("", Some(1))), Ok(Destination::Watch(1)));
        assert_eq!(directory.destination(&watch("otter", None)), Ok(Destination::Watch(3)));
        assert_eq!(directory.destination(&watch("", Some(3))), Err(Rejection::NoMatch));
    }

    #[test]
    fn a_room_is_free_once_its_match_is_over_and_the_old_task_cannot_take_it_back() {
        let mut directory = playing(Scope::Dedicated, &["otter"]);
        assert_eq!(directory.destination(&join(8, "otter")), Err(Rejection::RoomFull));
        directory.end(1);
        directory.open(2, (), "otter".parse().ok(), ticket(8, 8));
        directory.remove(1);
        assert_eq!(directory.destination(&join(9, "otter")), Ok(Destination::Pair(2)));
        directory.remove(2);
        assert_eq!(directory.size(), 0);
    }

    #[test]
    fn one_whose_match_ended_before_they_heard_of_it_is_queued_again() {
        let mut directory = playing(Scope::Dedicated, &[""]);
        directory.end(1);
        assert_eq!(
            directory.destination(&Request::Resume(ticket(3, 3))),
            Ok(Destination::Return(1))
        );
        assert_eq!(directory.destination(&join(2, "")), Ok(Destination::Open));
        directory.open(2, (), None, ticket(2, 2));
        directory.remove(1);
        assert_eq!(directory.destination(&join(2, "")), Ok(Destination::Return(2)));
    }

    #[test]
    fn a_host_runs_one_match_in_one_room() {
        let directory = playing(Scope::Hosted(None), &[""]);
        assert_eq!(directory.destination(&join(8, "")), Err(Rejection::RoomFull));
        assert_eq!(directory.destination(&join(8, "otter")), Err(Rejection::WrongRoom));
    }
}
