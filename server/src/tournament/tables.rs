//! A tournament's match tasks, and the first player of each match that waits for its second.

use std::collections::BTreeMap;

use tictactoe_protocol::{
    rules::{BySeat, Seat},
    text::Name,
    tls::Fingerprint,
    wire::{Rejection, Status, Wish},
};
use tokio::sync::{mpsc, watch};

use super::arbiter::EntrantId;
use crate::{
    connection::Peer,
    match_task::{Context, Delivery, Inbox, Removal, Seeker, Stakes, Start, Tasks, Update},
    player::{Player, Seek, Ticket},
};

/// A match gets nothing but its two players' returns, and a removal.
const INBOX: usize = 16;

pub(super) struct Tables {
    context: Context,
    updates: mpsc::Sender<Update>,
    first_comers: BTreeMap<u64, Sitter>,
    /// A task stays until its players have had the result.
    running: BTreeMap<u64, Running>,
    tasks: Tasks,
}

/// An entrant who has come to their match.
pub(super) struct Sitter {
    pub(super) entrant: EntrantId,
    pub(super) seat: Seat,
    pub(super) name: Name,
    pub(super) ticket: Ticket,
    pub(super) peer: Peer,
}

struct Running {
    entrants: BySeat<EntrantId>,
    /// What the task knows the players by, even if one returns with another ticket.
    players: BySeat<Player>,
    inbox: Inbox,
}

impl Tables {
    pub(super) fn new(context: Context, updates: mpsc::Sender<Update>) -> Self {
        Self {
            context,
            updates,
            first_comers: BTreeMap::new(),
            running: BTreeMap::new(),
            tasks: Tasks::new(),
        }
    }

    /// Returns whether the match has now begun.
    pub(super) fn sit(&mut self, id: u64, sitter: Sitter) -> bool {
        let Some(first) = self.first_comers.remove(&id).filter(|first| first.seat != sitter.seat)
        else {
            self.first_comers.insert(id, sitter);
            return false;
        };
        let sitters = if first.seat == Seat::One { [first, sitter] } else { [sitter, first] };
        let entrants = BySeat(sitters.each_ref().map(|sitter| sitter.entrant));
        let seekers = sitters.map(Sitter::into_seeker);
        let players = BySeat(seekers.each_ref().map(|seeker| seeker.seek.player.clone()));
        let start = Start::Paired(Box::new(BySeat(seekers)));
        let stakes = Stakes::Points(self.updates.clone());
        // Only a player who waits for an opponent is told the server's status.
        let (_, status) = watch::channel(Status::default());
        let inbox = self.context.spawn_match(&mut self.tasks, id, start, stakes, status, INBOX);
        self.running.insert(id, Running { entrants, players, inbox });
        true
    }

    /// Takes an entrant back to a match that has begun.
    pub(super) fn resume(&self, id: u64, entrant: EntrantId, peer: Box<Peer>) {
        let found = self.running.get(&id).and_then(|running| {
            Some((running.player(entrant)?.ticket, running.inbox.try_reserve().ok()?))
        });
        match found {
            Some((ticket, slot)) => slot.send(Box::new(Delivery::Resume(peer, ticket))),
            None => peer.reject(Rejection::SeatGone),
        }
    }

    pub(super) fn remove(&self, entrant: EntrantId) {
        for running in self.running.values() {
            if let Some(player) = running.player(entrant) {
                let removal = Removal { key: player.id, _done: mpsc::channel(1).0 };
                let inbox = running.inbox.clone();
                // The entrant may have filled the inbox, and the director must not wait for a task.
                tokio::spawn(async move {
                    inbox.send(Box::new(Delivery::Removal(removal))).await.is_ok()
                });
            }
        }
    }

    /// Sends away whoever waits at a match that is not `is_on`.
    pub(super) fn clear(&mut self, is_on: impl Fn(u64) -> bool) {
        for (_, sitter) in self.first_comers.extract_if(.., |&id, _| !is_on(id)) {
            sitter.peer.reject(Rejection::SeatTaken);
        }
    }

    /// Waits for a task to end, and returns its id. Cancelling the wait loses nothing.
    pub(super) async fn next_end(&mut self) -> Option<u64> {
        let (id, _) = self.tasks.join_next().await?.ok()?;
        self.running.remove(&id);
        Some(id)
    }

    pub(super) fn is_empty(&self) -> bool {
        self.tasks.is_empty()
    }
}

impl Sitter {
    /// An entrant is known by their name alone, so their opponents get an id that says nothing.
    fn into_seeker(self) -> Seeker {
        let Self { name, ticket, peer, .. } = self;
        let player = Player { ticket, id: Fingerprint::guest(&ticket.token.0), name };
        Seeker { peer, seek: Seek::new(player, None, Wish::Anyone), is_waiting: false }
    }
}

impl Running {
    fn player(&self, entrant: EntrantId) -> Option<&Player> {
        let seat = Seat::ALL.into_iter().find(|&seat| self.entrants[seat] == entrant)?;
        Some(&self.players[seat])
    }
}
