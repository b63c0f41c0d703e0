//! Who has which seat of a match: seating players and watchers, and giving a seat back.

use std::sync::Arc;

use tictactoe_protocol::{
    rules::{BySeat, Score, Seat},
    tls::Fingerprint,
    wire::{MatchInfo, Rejection, ServerMessage, Terms},
};
use tokio::time::Instant;
use tracing::info;

use super::{
    Report, Seeker,
    claims::Claims,
    connections::Connections,
    referee::{Presence, Referee},
};
use crate::{
    connection::{Peer, Place},
    limits,
    player::{Roster, Ticket},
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
    claims: Claims,
    /// A seat keeps its place while its player is away, so that a full server still lets them back.
    places: BySeat<Place>,
}

impl Seating {
    pub(super) fn new(
        roster: Arc<Roster>,
        rivalry: Option<Score>,
        terms: Terms,
        places: BySeat<Place>,
    ) -> Self {
        Self {
            roster,
            connections: Connections::default(),
            reports: Vec::new(),
            rivalry,
            terms,
            token_since: BySeat::default(),
            claims: Claims::default(),
            places,
        }
    }

    /// Seats a player whose connection has brought the seat's token.
    pub(super) fn seat_anew(&mut self, seat: Seat, peer: Peer, referee: &Referee) {
        self.token_since[seat] = Some(peer.opened);
        self.seat(seat, peer, referee);
    }

    /// A Seek is repeated with the same token if its answer was lost.
    pub(super) fn receive(&mut self, seeker: Box<Seeker>, referee: &mut Referee) {
        let ticket = seeker.seek.player.ticket;
        match self.seat_of(ticket) {
            Some(_) => self.resume(seeker.peer, ticket, referee),
            None => self.reports.push(Report::Redirect(seeker)),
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
        self.places[seat].hand_over(&peer.place);
        self.introduce(&mut peer, Some(seat), referee);
        self.connections.players[seat] = Some(peer);
        self.refuse_claims(seat);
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
            peer.send(&ServerMessage::Opponent(self.roster.ids()[seat.other()]));
        }
        if !referee.has_news() {
            peer.send(&ServerMessage::View(referee.view()));
        }
    }

    /// A seat whose player is there is never taken, so a connection in it is probed first.
    pub(super) fn claim(&mut self, seat: Seat, seeker: Box<Seeker>, now: Instant) {
        // A request can outlive its client, while it waits behind a probe or in the network. It must
        // not take the seat from the client that was started in its place.
        let is_stale = Some(seeker.peer.opened) < self.token_since[seat];
        if is_stale || self.claims.is_full() {
            return self.reports.push(Report::Redirect(seeker));
        }
        if let Some(holder) = &mut self.connections.players[seat] {
            holder.probe();
        }
        self.claims.add(seat, seeker, now);
    }

    /// Sends everyone who wants `seat` back to the lobby. Returns whether anyone did.
    pub(super) fn refuse_claims(&mut self, seat: Seat) -> bool {
        let before = self.reports.len();
        self.reports.extend(self.claims.take_all(seat).map(Report::Redirect));
        self.reports.len() > before
    }

    /// Gives each seat whose player is not there to its oldest claim.
    pub(super) fn settle_claims(&mut self, referee: &mut Referee, now: Instant) {
        for seat in Seat::ALL {
            if referee.presence()[seat] == Presence::Gone {
                self.refuse_claims(seat);
            }
        }
        while let Some((seat, seeker)) =
            self.claims.take_granted(now, |seat| self.connections.players[seat].is_none())
        {
            self.give_back(seat, seeker, referee);
        }
    }

    fn give_back(&mut self, seat: Seat, seeker: Box<Seeker>, referee: &mut Referee) {
        if let Some(old) = self.connections.players[seat].take() {
            old.reject(Rejection::SeatGone);
            referee.disconnect(seat);
        }
        // The others see the player go and come back, even if both happen in this one step.
        if referee.has_news() && !referee.is_saving() && referee.game().ending().is_none() {
            self.connections.tell(&ServerMessage::View(referee.view()));
        }
        if !referee.reconnect(seat) {
            return self.reports.push(Report::Redirect(seeker));
        }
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
            referee.request_write();
        }
        self.reports.push(Report::Reclaimed(seat, ticket));
        self.seat_anew(seat, seeker.peer, referee);
    }

    /// Ends this key's connections, and the match if it has a seat.
    pub(super) fn remove(&mut self, key: Fingerprint, referee: &mut Referee) {
        for watcher in self.connections.watchers.extract_if(.., |watcher| watcher.key == key) {
            watcher.reject(Rejection::Removed);
        }
        for seat in Seat::ALL.into_iter().filter(|&seat| self.roster.players[seat].is(key)) {
            referee.remove(seat);
            let claimants = self.claims.take_all(seat).map(|seeker| seeker.peer);
            for peer in claimants.chain(self.connections.players[seat].take()) {
                peer.reject(Rejection::Removed);
            }
        }
    }

    /// Frees the place and the connection of each player who has gone for good and been sent the last view.
    pub(super) fn release_departed(&mut self, referee: &Referee) {
        for seat in Seat::ALL.into_iter().filter(|&seat| referee.has_departed(seat)) {
            self.places[seat] = Place::default();
            if !referee.is_done()
                && let Some(peer) = self.connections.players[seat].take()
            {
                tokio::spawn(peer.close());
            }
        }
    }

    /// When there is next something to do, if nothing is heard.
    pub(super) fn deadline(&self) -> Option<Instant> {
        self.connections.deadline().into_iter().chain(self.claims.deadline()).min()
    }
}
