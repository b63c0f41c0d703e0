//! Who has which seat of a match, and who watches.
//!
//! There are two ways back to a seat. Whoever has its token replaces its connection at once.
//! Whoever has only its key and name makes a *claim*, which wins if the seat is empty or its
//! connection fails a probe.

use std::sync::Arc;

use tictactoe_protocol::{
    PlayerId,
    rules::{BySeat, Score, Seat},
    wire::{MatchInfo, Rejection, ServerMessage, Terms, Wish},
};
use tokio::time::Instant;
use tracing::info;

use super::{
    Report, Seeker,
    connections::Connections,
    referee::{Presence, Referee},
};
use crate::{
    connection::{Peer, Slot},
    limits,
    player::{Roster, Seek, Ticket},
};

pub(super) struct Seating {
    pub(super) roster: Arc<Roster>,
    pub(super) connections: Connections,
    /// What the lobby has yet to be told.
    pub(super) reports: Vec<Report>,
    rivalry: Option<Score>,
    terms: Terms,
    /// When the connection was opened that brought each seat's token, unless that was before a restart.
    token_since: BySeat<Option<Instant>>,
    /// Who waits for the seat's connection to be probed.
    claims: BySeat<Option<Box<Seeker>>>,
    /// A seat keeps its slot while its player is away, so that a full server still lets them back.
    slots: BySeat<Option<Slot>>,
}

impl Seating {
    pub(super) fn new(
        roster: Arc<Roster>,
        rivalry: Option<Score>,
        terms: Terms,
        slots: BySeat<Option<Slot>>,
    ) -> Self {
        Self {
            roster,
            connections: Connections::default(),
            reports: Vec::new(),
            rivalry,
            terms,
            token_since: BySeat::default(),
            claims: BySeat::default(),
            slots,
        }
    }

    /// Seats a player whose connection has brought the seat's token.
    pub(super) fn seat_anew(&mut self, seat: Seat, peer: Peer, referee: &Referee) {
        self.token_since[seat] = Some(peer.opened);
        self.seat(seat, peer, referee);
    }

    pub(super) fn receive(&mut self, seeker: Box<Seeker>, referee: &mut Referee) {
        let player = &seeker.seek.player;
        let has_lost = |&seat: &Seat| {
            referee.presence()[seat] == Presence::Gone
                && self.roster.players[seat].is_same_person(player)
        };
        if referee.hands_back()
            && let Some(seat) = Seat::ALL.into_iter().find(has_lost)
        {
            // They are too late for their seat, and are handed back when the match ends.
            self.claims[seat] = Some(seeker);
            return;
        }
        // A Seek is repeated with the same token if its answer was lost.
        if self.seat_of(player.ticket).is_some() {
            return self.resume(seeker.peer, seeker.seek.player.ticket, referee);
        }
        let own_seats = Seat::ALL.into_iter().filter(|&seat| {
            referee.presence()[seat] != Presence::Gone
                && self.roster.players[seat].is_same_person(player)
        });
        // One person can have both seats, and is then likelier to have lost the quieter one.
        let last_heard =
            |&seat: &Seat| self.connections.players[seat].as_ref().map(|peer| peer.heard);
        match own_seats.min_by_key(last_heard) {
            Some(seat) => self.claim(seat, seeker),
            None => self.redirect(seeker),
        }
    }

    pub(super) fn resume(&mut self, peer: Peer, ticket: Ticket, referee: &mut Referee) {
        match self.seat_of(ticket) {
            Some(seat) if referee.reconnect(seat) => self.seat(seat, peer, referee),
            _ => peer.reject(Rejection::SeatGone),
        }
    }

    pub(super) fn add_watcher(&mut self, mut peer: Peer, referee: &Referee) {
        if self.connections.watchers.len() >= limits::WATCHERS {
            return peer.reject(Rejection::TooManyWatchers);
        }
        peer.log("watching", None);
        self.introduce(&mut peer, None, referee);
        self.connections.watchers.push(peer);
    }

    fn seat_of(&self, ticket: Ticket) -> Option<Seat> {
        Seat::ALL.into_iter().find(|&seat| self.roster.players[seat].ticket == ticket)
    }

    fn seat(&mut self, seat: Seat, mut peer: Peer, referee: &Referee) {
        peer.slot = peer.slot.take().or(self.slots[seat].take());
        self.slots[seat].clone_from(&peer.slot);
        self.introduce(&mut peer, Some(seat), referee);
        self.connections.players[seat] = Some(peer);
        self.refuse_claim(seat);
    }

    fn introduce(&self, peer: &mut Peer, seat: Option<Seat>, referee: &Referee) {
        peer.expect_pings();
        peer.send(&ServerMessage::Seated(MatchInfo {
            id: self.roster.id,
            names: self.roster.names(),
            seat,
            terms: self.terms,
            rivalry: self.rivalry,
        }));
        if let Some(seat) = seat {
            peer.send(&ServerMessage::Opponent(self.roster.ids()[seat.other()].into()));
        }
        if !referee.has_news() {
            peer.send(&ServerMessage::View(referee.view()));
        }
    }

    fn claim(&mut self, seat: Seat, seeker: Box<Seeker>) {
        // A request can outlive its client, while it waits behind a probe or in the network. So of
        // two clients, the one that connected later is the one that counts.
        let rival_since = self.claims[seat].as_ref().map(|rival| rival.peer.opened);
        if Some(seeker.peer.opened) < rival_since.max(self.token_since[seat]) {
            return self.redirect(seeker);
        }
        if let Some(holder) = &mut self.connections.players[seat] {
            holder.probe();
        }
        let ticket = seeker.seek.player.ticket;
        if let Some(rival) = self.claims[seat].replace(seeker)
            && rival.seek.player.ticket != ticket
        {
            self.redirect(rival);
        }
    }

    pub(super) fn refuse_claim(&mut self, seat: Seat) {
        if let Some(seeker) = self.claims[seat].take() {
            self.redirect(seeker);
        }
    }

    /// Sends `seeker` back to whoever started the match, to look for another seat.
    fn redirect(&mut self, mut seeker: Box<Seeker>) {
        seeker.seek.is_newcomer = true;
        self.reports.push(Report::Redirect(seeker));
    }

    /// The connection in `seat` is dead.
    pub(super) fn lose(&mut self, seat: Seat, referee: &mut Referee) {
        if let Some(peer) = self.connections.players[seat].take()
            && self.claims[seat].is_some()
        {
            peer.reject(Rejection::SeatGone);
        }
        referee.disconnect(seat);
    }

    /// Gives each empty seat to whoever claims it.
    pub(super) fn settle_claims(&mut self, referee: &mut Referee) {
        for seat in Seat::ALL {
            if referee.presence()[seat] == Presence::Gone {
                if !referee.hands_back() {
                    self.refuse_claim(seat);
                }
            } else if self.connections.players[seat].is_none()
                && let Some(seeker) = self.claims[seat].take()
            {
                self.give_back(seat, seeker, referee);
            }
        }
    }

    fn give_back(&mut self, seat: Seat, seeker: Box<Seeker>, referee: &mut Referee) {
        // The others see the player go and come back, even if both happen in this one step.
        if referee.has_news() && !referee.is_saving() && referee.game().ending().is_none() {
            self.connections.tell(&ServerMessage::View(referee.view()));
        }
        referee.reconnect(seat);
        let id = self.roster.players[seat].id;
        info!(
            connection = seeker.peer.id,
            player = format_args!("{id:.8}"),
            "a seat was taken back"
        );
        let ticket = seeker.seek.player.ticket;
        Arc::make_mut(&mut self.roster).players[seat].ticket = ticket;
        // The store must have the new token. A match that is over has been removed from it.
        if referee.game().ending().is_none() {
            referee.request_save();
        }
        self.reports.push(Report::Reclaimed(seat, ticket));
        self.seat_anew(seat, seeker.peer, referee);
    }

    /// Ends this key's connections, and the match if it has a seat.
    pub(super) fn remove(&mut self, key: PlayerId, referee: &mut Referee) {
        for watcher in self.connections.watchers.extract_if(.., |watcher| watcher.key == key) {
            watcher.reject(Rejection::Removed);
        }
        for seat in Seat::ALL.into_iter().filter(|&seat| self.roster.players[seat].is(key)) {
            referee.remove(seat);
            let claimant = self.claims[seat].take().map(|seeker| seeker.peer);
            for peer in claimant.into_iter().chain(self.connections.players[seat].take()) {
                peer.reject(Rejection::Removed);
            }
        }
    }

    /// Takes out the players who are still connected, and whoever claims a seat.
    pub(super) fn hand_back(&mut self, referee: &Referee) -> Vec<Seeker> {
        let mut seekers = Vec::new();
        for seat in Seat::ALL {
            if referee.presence()[seat] == Presence::Here
                && let Some(peer) = self.connections.players[seat].take()
            {
                let seek = Seek::new(self.roster.players[seat].clone(), None, Wish::Anyone);
                seekers.push(Seeker { peer, seek, is_waiting: true });
            }
            seekers.extend(self.claims[seat].take().map(|seeker| *seeker));
        }
        seekers
    }

    /// Frees the slot and the connection of each player who has gone for good and been sent the last view.
    pub(super) fn release_departed(&mut self, referee: &Referee) {
        for seat in Seat::ALL.into_iter().filter(|&seat| referee.has_departed(seat)) {
            self.slots[seat] = None;
            if !referee.is_done()
                && let Some(peer) = self.connections.players[seat].take()
            {
                tokio::spawn(peer.close());
            }
        }
    }
}
