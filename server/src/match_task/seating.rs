//! Who has which seat of a match: seating players and watchers, and giving a seat back.

use std::sync::Arc;

use tictactoe_protocol::{
    rules::{BySeat, Score, Seat},
    tls::Fingerprint,
    wire::{MatchInfo, Rejection, ServerMessage, Terms},
};
use tokio::time::Instant;
use tracing::info;

use super::{claims::Claims, connections::Connections, referee::Referee, task::Report};
use crate::{
    connection::arrival::{Arrival, Join, Request},
    connection::capacity::Permit,
    connection::peer::Peer,
    limits,
    player::Roster,
};

pub(super) struct Seating {
    pub(super) roster: Arc<Roster>,
    pub(super) connections: Connections,
    /// What the lobby has yet to be told.
    pub(super) reports: Vec<Report>,
    rivalry: Option<Score>,
    terms: Terms,
    /// When the connection was opened that brought each seat's token, unless that was before a restart.
    pub(super) holder_since: BySeat<Option<Instant>>,
    claims: Claims,
    places: BySeat<Option<Permit>>,
}

impl Seating {
    pub(super) fn new(
        roster: Arc<Roster>,
        rivalry: Option<Score>,
        terms: Terms,
        places: BySeat<Option<Permit>>,
    ) -> Self {
        let (connections, holder_since, claims) = Default::default();
        Self { roster, connections, reports: vec![], rivalry, terms, holder_since, claims, places }
    }

    pub(super) fn receive(
        &mut self,
        mut arrival: Box<Arrival>,
        referee: &mut Referee,
        now: Instant,
    ) {
        let ticket = arrival.request.ticket();
        let own_seat =
            Seat::ALL.into_iter().find(|&seat| Some(self.roster.players[seat].ticket) == ticket);
        match (own_seat, &arrival.request) {
            (Some(seat), _) if referee.reconnect(seat) => self.seat(seat, arrival.peer, referee),
            (Some(_), _) | (None, Request::Resume(_)) => arrival.peer.reject(Rejection::SeatGone),
            (None, Request::Join(Join { tried, .. })) => match tried.last() {
                Some(&(id, seat)) if id == self.roster.id => self.claim(seat, arrival, now),
                _ => self.reports.push(Report::Redirect(arrival)),
            },
            _ if self.connections.watchers.len() >= limits::WATCHERS => {
                arrival.peer.reject(Rejection::TooManyWatchers)
            }
            _ => {
                arrival.log();
                self.introduce(&mut arrival.peer, None, referee);
                self.connections.watchers.push(*arrival);
            }
        }
    }

    pub(super) fn seat(&mut self, seat: Seat, mut peer: Peer, referee: &Referee) {
        self.introduce(&mut peer, Some(seat), referee);
        self.connections.players[seat] = Some(peer);
        self.refuse_claims(seat);
    }

    fn introduce(&self, peer: &mut Peer, seat: Option<Seat>, referee: &Referee) {
        let Self { roster, rivalry, terms, .. } = self;
        peer.expect_pings();
        peer.send(&ServerMessage::Seated(MatchInfo {
            id: roster.id,
            names: roster.names(),
            seat,
            terms: *terms,
            rivalry: *rivalry,
        }));
        if let Some(seat) = seat {
            peer.send(&ServerMessage::Opponent(roster.keys()[seat.other()]));
        }
        if !referee.has_news() {
            peer.send(&ServerMessage::View(referee.view()));
        }
    }

    /// A seat whose player is there is never taken, so one that has a connection is asked first.
    fn claim(&mut self, seat: Seat, arrival: Box<Arrival>, now: Instant) {
        if self.claims.is_full() || self.is_stale(seat, &arrival) {
            return self.reports.push(Report::Redirect(arrival));
        }
        if let Some(holder) = &mut self.connections.players[seat] {
            holder.send(&ServerMessage::Probe);
        }
        self.claims.add(seat, arrival, now);
    }

    /// A request can outlive its client, while it waits behind a probe or in the network. It must
    /// not take the seat from the client that was started in its place.
    fn is_stale(&self, seat: Seat, arrival: &Arrival) -> bool {
        Some(arrival.opened) < self.holder_since[seat]
    }

    /// Sends everyone who wants `seat` back to the lobby. Returns whether anyone did.
    pub(super) fn refuse_claims(&mut self, seat: Seat) -> bool {
        let before = self.reports.len();
        self.reports.extend(self.claims.take_all(seat).map(Report::Redirect));
        self.reports.len() > before
    }

    /// Gives each seat whose player is not there to its oldest claim. Returns whether a token has changed.
    pub(super) fn settle_claims(&mut self, referee: &mut Referee, now: Instant) -> bool {
        let mut has_changed = false;
        while let Some((seat, arrival)) =
            self.claims.take_granted(now, |seat| self.connections.players[seat].is_none())
        {
            let (Some(ticket), None) = (arrival.request.ticket(), referee.game().ending()) else {
                self.reports.push(Report::Redirect(arrival));
                continue;
            };
            if let Some(old) = self.connections.players[seat].take() {
                old.reject(Rejection::SeatGone);
                referee.disconnect(seat);
            }
            // The others see the player go and come back, even if both happen in this one step.
            if referee.has_news() && !referee.is_saving() {
                self.connections.tell(&ServerMessage::View(referee.view()));
            }
            if !referee.reconnect(seat) {
                self.reports.push(Report::Redirect(arrival));
                continue;
            }
            info!(connection = arrival.peer.id, "a seat was taken back");
            Arc::make_mut(&mut self.roster).players[seat].ticket = ticket;
            self.holder_since[seat] = Some(arrival.opened);
            self.reports.push(Report::Reclaimed(seat, ticket));
            self.seat(seat, arrival.peer, referee);
            has_changed = true;
        }
        has_changed
    }

    /// Ends this key's connections, and the match if it has a seat.
    pub(super) fn remove(&mut self, key: Fingerprint, referee: &mut Referee) {
        for watcher in self.connections.watchers.extract_if(.., |watcher| watcher.peer.key == key) {
            watcher.peer.reject(Rejection::Removed);
        }
        for seat in Seat::ALL.into_iter().filter(|&seat| self.roster.keys()[seat] == key) {
            referee.remove(seat);
            let claimants = self.claims.take_all(seat).map(|arrival| arrival.peer);
            for peer in claimants.chain(self.connections.players[seat].take()) {
                peer.reject(Rejection::Removed);
            }
        }
    }

    /// Frees the place and the connection of each player who has gone for good and been sent the last view.
    pub(super) fn release_departed(&mut self, referee: &Referee) {
        for seat in Seat::ALL.into_iter().filter(|&seat| referee.has_departed(seat)) {
            self.places[seat] = None;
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
