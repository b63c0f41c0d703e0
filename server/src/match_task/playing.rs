//! A table with a match. It carries what is heard to the referee, and what the referee decides to
//! the store and the audience.

use std::{
    future::poll_fn,
    mem,
    pin::pin,
    sync::Arc,
    task::{Context, Poll},
    time::Duration,
};

use futures_util::FutureExt;
use tictactoe_protocol::{
    rules::{BySeat, Match, Score, Seat},
    wire::{MatchInfo, Rejection, ServerMessage},
};
use tokio::{
    sync::OwnedSemaphorePermit,
    time::{Instant, timeout},
};
use tracing::{info, warn};

use super::{
    Table,
    alarm::Alarm,
    connections::Audience,
    referee::{Referee, Write},
};
use crate::{
    arrival::{Guest, Player, Request},
    limits,
    peer::{Heard, Peer},
    store::{Receipt, Restored, Roster},
};

/// A match starts without the rivalry sooner than wait longer for it.
const RIVALRY_TIME: Duration = Duration::from_secs(1);

pub(super) struct Playing {
    referee: Referee,
    roster: Arc<Roster>,
    rivalry: Option<Score>,
    audience: Audience,
    receipt: Option<Receipt>,
    alarm: Alarm,
    places: BySeat<Option<OwnedSemaphorePermit>>,
}

enum Input {
    Player(Seat, Heard),
    Guest(Box<Guest>),
    Saved(bool),
    Alarm,
    Stop,
}

impl Playing {
    pub(super) async fn start(guests: BySeat<Guest>, table: &Table) -> Option<Box<Self>> {
        let [one, two] = guests.0;
        let player = |request| match request {
            Request::Join { ticket, name, room } => Some((Player { ticket, name }, room)),
            _ => None,
        };
        let ((first, room), (second, _)) = (player(one.request)?, player(two.request)?);
        let roster = Arc::new(Roster { id: table.id, room, players: BySeat([first, second]) });
        let (config, store) = (&table.shared.config, &table.shared.store);
        let rivalry = timeout(RIVALRY_TIME, store.rivalry(roster.keys())).await.ok().flatten();
        let game = Match::new(config.first_move);
        store.save(&roster, game);
        info!(connections = ?[one.peer.id, two.peer.id], "match started");
        let referee = Referee::new(game, config.terms, Instant::now());
        let mut playing = Self::new(referee, roster, rivalry, BySeat([one.place, two.place]));
        playing.seat(Seat::One, one.peer, table);
        playing.seat(Seat::Two, two.peer, table);
        Some(playing)
    }

    pub(super) fn restore(
        Restored { roster, game, rivalry }: Restored,
        table: &Table,
    ) -> Box<Self> {
        let referee = Referee::restored(game, table.shared.config.terms, Instant::now());
        let places = BySeat::from_fn(|_| table.shared.take_place());
        Self::new(referee, roster, rivalry, places)
    }

    fn new(
        referee: Referee,
        roster: Arc<Roster>,
        rivalry: Option<Score>,
        places: BySeat<Option<OwnedSemaphorePermit>>,
    ) -> Box<Self> {
        let (audience, alarm) = (Audience::default(), Alarm::new());
        Box::new(Self { referee, roster, rivalry, audience, receipt: None, alarm, places })
    }

    pub(super) async fn run(&mut self, table: &mut Table) {
        // A token of its own: polling the server's would take one lock for all tables.
        let mut stop = pin!(table.shared.stop.child_token().cancelled_owned().fuse());
        let mut is_stopping = false;
        while self.referee.is_saving() || !(self.referee.is_done() || is_stopping) {
            let (input, now) = poll_fn(|cx| {
                let now = Instant::now();
                if self.alarm.overslept(now) {
                    self.referee.skip_to(now);
                }
                match self.poll_input(cx, table, now) {
                    Poll::Pending => stop.poll_unpin(cx).map(|()| (Input::Stop, now)),
                    Poll::Ready(input) => Poll::Ready((input, now)),
                }
            })
            .await;
            self.referee.advance(now);
            match input {
                Input::Player(seat, heard) => self.hear(seat, heard, table),
                Input::Guest(guest) => self.receive(*guest, table),
                Input::Saved(is_saved) => self.referee.saved(is_saved),
                Input::Alarm => {}
                Input::Stop => is_stopping = true,
            }
            self.save(table);
            self.announce(table).await;
            self.see_off();
        }
        let game = self.referee.game();
        if game.ending().is_none() {
            return table.shared.store.suspend(&self.roster, game);
        }
        table.inbox.close();
        Box::pin(mem::take(&mut self.audience).close()).await;
    }

    fn poll_input(&mut self, cx: &mut Context<'_>, table: &mut Table, now: Instant) -> Poll<Input> {
        if let Some(Poll::Ready(saved)) =
            self.receipt.as_mut().map(|receipt| receipt.poll_unpin(cx))
        {
            self.receipt = None;
            return Poll::Ready(Input::Saved(saved == Ok(true)));
        }
        if let Poll::Ready((seat, heard)) = self.audience.poll(cx, now, &table.shared) {
            return Poll::Ready(Input::Player(seat, heard));
        }
        if let Poll::Ready(Some(guest)) = table.inbox.poll_recv(cx) {
            return Poll::Ready(Input::Guest(guest));
        }
        let deadline = self.audience.deadline().into_iter().chain(self.referee.deadline()).min();
        deadline
            .map_or(Poll::Pending, |deadline| self.alarm.poll(cx, deadline).map(|()| Input::Alarm))
    }

    fn hear(&mut self, seat: Seat, heard: Heard, table: &Table) {
        let Some(peer) = &mut self.audience.players[seat] else { return };
        match heard {
            Heard::Message(message) => {
                self.referee.hear(seat, &message).unwrap_or_else(|refusal| peer.refuse(refusal))
            }
            Heard::Lost => {
                self.audience.players[seat] = None;
                self.referee.lose(seat);
            }
            Heard::Offence(reason) => {
                self.referee.leave(seat);
                if let Some(peer) = self.audience.players[seat].take() {
                    peer.reject(reason, &table.shared);
                }
            }
        }
    }

    fn receive(&mut self, mut guest: Guest, table: &Table) {
        let ticket = guest.request.ticket();
        match Seat::ALL.into_iter().find(|&seat| Some(self.roster.players[seat].ticket) == ticket) {
            Some(seat) if self.referee.welcome_back(seat) => self.seat(seat, guest.peer, table),
            _ if ticket.is_some() => guest.peer.reject(Rejection::SeatGone, &table.shared),
            _ if self.audience.watchers.len() >= limits::WATCHERS => {
                guest.peer.reject(Rejection::TooManyWatchers, &table.shared);
            }
            _ => {
                self.introduce(&mut guest.peer, None, table);
                self.audience.watchers.push(guest);
            }
        }
    }

    fn seat(&mut self, seat: Seat, mut peer: Peer, table: &Table) {
        self.introduce(&mut peer, Some(seat), table);
        self.audience.players[seat] = Some(peer);
    }

    fn introduce(&self, peer: &mut Peer, seat: Option<Seat>, table: &Table) {
        let names = BySeat::from_fn(|seat| self.roster.players[seat].name.clone());
        let (terms, rivalry) = (table.shared.config.terms, self.rivalry);
        peer.send(&ServerMessage::Seated(MatchInfo { id: table.id, names, seat, terms, rivalry }));
        if !self.referee.has_news() {
            peer.send(&self.view(table));
        }
    }

    fn save(&mut self, table: &Table) {
        let (store, game) = (&table.shared.store, self.referee.game());
        match self.referee.take_write() {
            Some(Write::Awaited) => self.receipt = Some(store.commit(&self.roster, game)),
            Some(Write::Unawaited) => store.save(&self.roster, game),
            None => {}
        }
        if !self.referee.is_saving() && self.receipt.take().is_some() {
            warn!("a result was not saved within {:?}; play goes on", limits::SAVE_TIME);
        }
    }

    async fn announce(&mut self, table: &Table) {
        if !self.referee.take_news() {
            return;
        }
        let game = self.referee.game();
        if let Some(ending) = game.ending() {
            info!(?ending, rounds = game.score().rounds(), "match ended");
            // The room is free before anyone is told, so that they can meet there again.
            let _ = table.endings.send(table.id).await;
        }
        self.audience.tell(&self.view(table));
    }

    /// Frees what a player who has gone for good still holds, once they have been told the end.
    fn see_off(&mut self) {
        for seat in Seat::ALL.into_iter().filter(|&seat| self.referee.is_through(seat)) {
            self.places[seat] = None;
            if !self.referee.is_done()
                && let Some(peer) = self.audience.players[seat].take()
            {
                tokio::spawn(peer.close());
            }
        }
    }

    fn view(&self, _table: &Table) -> ServerMessage {
        #[cfg(feature = "simulation")]
        _table.shared.witness.note_view(_table.id, self.referee.game());
        ServerMessage::View(self.referee.view())
    }
}
