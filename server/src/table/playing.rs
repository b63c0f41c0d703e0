//! A table with a match. It carries what is heard to the referee, and the referee's view to all.

use std::{
    future::poll_fn,
    pin::pin,
    task::{Context, Poll},
};

use futures_util::future::join_all;
use tictactoe_protocol::{
    rules::{BySeat, Match, Refusal, Seat},
    wire::{ClientMessage, MatchInfo, Rejection, ServerMessage},
};
use tokio::{sync::OwnedSemaphorePermit, time::Instant};
use tracing::info;

use super::{Table, alarm::Alarm, referee::Referee};
use crate::{
    guest::{Guest, Player, Request},
    limits,
    peer::{Heard, Peer},
};

pub(super) struct Playing {
    referee: Referee,
    players: BySeat<Player>,
    peers: BySeat<Option<Peer>>,
    _places: BySeat<Option<OwnedSemaphorePermit>>,
    watchers: Vec<Guest>,
    /// The seats take turns to be heard first, so that neither can crowd out the other.
    last_heard: Seat,
    alarm: Alarm,
}

enum Input {
    Seat(Seat, Heard),
    Watcher(usize, Heard),
    Guest(Box<Guest>),
    Alarm,
    Stop,
}

impl Playing {
    pub(super) fn start(guests: BySeat<Guest>, table: &Table) -> Option<Box<Self>> {
        let [one, two] = guests.0;
        let player = |request| match request {
            Request::Join { ticket, name, .. } => Some(Player { ticket, name }),
            _ => None,
        };
        let players = BySeat([player(one.request)?, player(two.request)?]);
        info!(connections = ?[one.peer.id, two.peer.id], "match started");
        let (config, now) = (&table.shared.config, Instant::now());
        let mut playing = Box::new(Self {
            referee: Referee::new(Match::new(config.first_move), config.terms, now),
            players,
            peers: BySeat::default(),
            _places: BySeat([one.place, two.place]),
            watchers: Vec::new(),
            last_heard: Seat::Two,
            alarm: Alarm::new(),
        });
        playing.seat(Seat::One, one.peer, table);
        playing.seat(Seat::Two, two.peer, table);
        Some(playing)
    }

    pub(super) async fn run(&mut self, table: &mut Table) {
        // A token of its own: polling the server's would take one lock for all tables.
        let mut stop = pin!(table.shared.stop.child_token().cancelled_owned());
        let mut is_over = false;
        while !self.referee.is_done() {
            let (input, now) = poll_fn(|cx| {
                let now = Instant::now();
                if self.alarm.overslept(now) {
                    self.referee.skip_to(now);
                }
                let input = match self.poll_input(cx, table, now) {
                    Poll::Pending => stop.as_mut().poll(cx).map(|()| Input::Stop),
                    ready => ready,
                };
                input.map(|input| (input, now))
            })
            .await;
            self.referee.advance(now);
            match input {
                Input::Seat(seat, heard) => self.hear_player(seat, heard, table),
                Input::Watcher(index, heard) => self.hear_watcher(index, heard, table),
                Input::Guest(guest) => self.receive(*guest, table),
                Input::Alarm => {}
                Input::Stop => break,
            }
            if self.referee.take_change() {
                let game = self.referee.view().game;
                if let Some(ending) = game.ending() {
                    is_over = true;
                    info!(?ending, rounds = game.score().rounds(), "match ended");
                    // The room is free before anyone is told, so that they can meet there again.
                    let _ = table.endings.send(table.id).await;
                }
                self.announce(table);
            }
        }
        if is_over {
            table.inbox.close();
            let players = self.peers.0.iter_mut().filter_map(Option::take);
            join_all(players.chain(self.watchers.drain(..).map(|w| w.peer)).map(Peer::close)).await;
        }
    }

    fn poll_input(&mut self, cx: &mut Context<'_>, table: &mut Table, now: Instant) -> Poll<Input> {
        for seat in [self.last_heard.other(), self.last_heard] {
            if let Some(Poll::Ready(heard)) =
                self.peers[seat].as_mut().map(|peer| peer.poll(cx, now))
            {
                self.last_heard = seat;
                return Poll::Ready(Input::Seat(seat, heard));
            }
        }
        for (index, watcher) in self.watchers.iter_mut().enumerate() {
            if let Poll::Ready(heard) = watcher.peer.poll(cx, now) {
                return Poll::Ready(Input::Watcher(index, heard));
            }
        }
        if let Poll::Ready(Some(guest)) = table.inbox.poll_recv(cx) {
            return Poll::Ready(Input::Guest(guest));
        }
        let peers = self.peers.0.iter().flatten().chain(self.watchers.iter().map(|w| &w.peer));
        let deadline = peers.map(Peer::deadline).chain(self.referee.deadline()).min();
        deadline
            .map_or(Poll::Pending, |deadline| self.alarm.poll(cx, deadline).map(|()| Input::Alarm))
    }

    fn hear_player(&mut self, seat: Seat, heard: Heard, table: &Table) {
        match heard {
            Heard::Message(message) => {
                if let (Err(refusal), Some(peer)) =
                    (self.referee.hear(seat, &message), &mut self.peers[seat])
                {
                    peer.refuse(refusal);
                }
            }
            Heard::Lost => {
                self.peers[seat] = None;
                self.referee.lose(seat);
            }
            Heard::Offence(reason) => {
                self.referee.leave(seat);
                self.peers[seat]
                    .take()
                    .into_iter()
                    .for_each(|peer| peer.reject(reason, &table.shared));
            }
        }
    }

    fn hear_watcher(&mut self, index: usize, heard: Heard, table: &Table) {
        match heard {
            Heard::Message(ClientMessage::Leave) | Heard::Lost => {
                drop(self.watchers.swap_remove(index))
            }
            Heard::Message(_) => self.watchers[index].peer.refuse(Refusal::NotAsked),
            Heard::Offence(reason) => {
                self.watchers.swap_remove(index).peer.reject(reason, &table.shared)
            }
        }
    }

    fn receive(&mut self, mut guest: Guest, table: &Table) {
        let ticket = guest.request.ticket();
        match Seat::ALL.into_iter().find(|&seat| Some(self.players[seat].ticket) == ticket) {
            Some(seat) if self.referee.welcome_back(seat) => self.seat(seat, guest.peer, table),
            _ if ticket.is_some() => guest.peer.reject(Rejection::SeatGone, &table.shared),
            _ if self.watchers.len() >= limits::WATCHERS => {
                guest.peer.reject(Rejection::TooManyWatchers, &table.shared);
            }
            _ => {
                self.introduce(&mut guest.peer, None, table);
                self.watchers.push(guest);
            }
        }
    }

    /// An earlier connection is dropped here, so nothing that it does later can touch the seat.
    fn seat(&mut self, seat: Seat, mut peer: Peer, table: &Table) {
        self.introduce(&mut peer, Some(seat), table);
        self.peers[seat] = Some(peer);
    }

    fn introduce(&self, peer: &mut Peer, seat: Option<Seat>, table: &Table) {
        let names = BySeat::from_fn(|seat| self.players[seat].name.clone());
        let terms = table.shared.config.terms;
        peer.send(&ServerMessage::Seated(MatchInfo { id: table.id, names, seat, terms }));
        peer.send(&self.view(table));
    }

    fn announce(&mut self, table: &Table) {
        let view = self.view(table);
        let watchers = self.watchers.iter_mut().map(|watcher| &mut watcher.peer);
        self.peers.0.iter_mut().flatten().chain(watchers).for_each(|peer| peer.send(&view));
    }

    fn view(&self, _table: &Table) -> ServerMessage {
        let view = self.referee.view();
        #[cfg(feature = "simulation")]
        _table.shared.witness.note_view(_table.id, view.game);
        ServerMessage::View(view)
    }
}
