//! A task with a match. It carries what is heard to the referee, and what the referee decides to
//! the store and the connections.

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
use tokio::time::{Instant, timeout};
use tracing::{info, warn};

use super::{
    MatchTask,
    connections::Connections,
    referee::{Referee, Write},
    timer::Timer,
};
use crate::{
    arrival::{Arrival, Request},
    capacity::Permit,
    limits,
    peer::{Heard, Peer},
    player::{Player, Roster},
    store::{Receipt, Restored},
};

/// If the store takes longer than this to find the players' rivalry, the match starts without it.
const RIVALRY_TIME: Duration = Duration::from_secs(1);

pub(super) struct Playing {
    referee: Referee,
    roster: Arc<Roster>,
    rivalry: Option<Score>,
    connections: Connections,
    receipt: Option<Receipt>,
    timer: Timer,
    places: BySeat<Option<Permit>>,
}

enum Input {
    Player(Seat, Heard),
    Arrival(Box<Arrival>),
    Saved(bool),
    Timer,
    Stop,
}

impl Playing {
    pub(super) async fn start(arrivals: BySeat<Arrival>, task: &MatchTask) -> Option<Box<Self>> {
        let [one, two] = arrivals.0;
        let player = |request| match request {
            Request::Join { ticket, name, room } => Some((Player { ticket, name }, room)),
            _ => None,
        };
        let ((first, room), (second, _)) = (player(one.request)?, player(two.request)?);
        let roster = Arc::new(Roster { id: task.id, room, players: BySeat([first, second]) });
        let rivalry = timeout(RIVALRY_TIME, task.store.rivalry(roster.keys())).await.ok().flatten();
        let game = Match::new(task.first_move);
        task.store.save(&roster, game);
        info!(connections = ?[one.peer.id, two.peer.id], "match started");
        let referee = Referee::new(game, task.terms, Instant::now());
        let mut playing = Self::new(referee, roster, rivalry, BySeat([one.place, two.place]));
        playing.seat(Seat::One, one.peer, task);
        playing.seat(Seat::Two, two.peer, task);
        Some(playing)
    }

    pub(super) fn restore(
        Restored { roster, game, rivalry }: Restored,
        places: BySeat<Option<Permit>>,
        task: &MatchTask,
    ) -> Box<Self> {
        let referee = Referee::restored(game, task.terms, Instant::now());
        Self::new(referee, roster, rivalry, places)
    }

    fn new(
        referee: Referee,
        roster: Arc<Roster>,
        rivalry: Option<Score>,
        places: BySeat<Option<Permit>>,
    ) -> Box<Self> {
        let (connections, timer) = (Connections::default(), Timer::new());
        Box::new(Self { referee, roster, rivalry, connections, receipt: None, timer, places })
    }

    pub(super) async fn run(&mut self, task: &mut MatchTask) {
        let mut stop = pin!(task.stop.clone().cancelled_owned().fuse());
        let mut is_stopping = false;
        while self.referee.is_saving() || !(self.referee.is_done() || is_stopping) {
            let (input, now) = poll_fn(|cx| {
                let now = Instant::now();
                if self.timer.overslept(now) {
                    self.referee.skip_to(now);
                }
                match self.poll_input(cx, task, now) {
                    Poll::Pending => stop.poll_unpin(cx).map(|()| (Input::Stop, now)),
                    Poll::Ready(input) => Poll::Ready((input, now)),
                }
            })
            .await;
            self.referee.advance(now);
            match input {
                Input::Player(seat, heard) => self.hear(seat, heard),
                Input::Arrival(arrival) => self.receive(*arrival, task),
                Input::Saved(is_saved) => self.referee.saved(is_saved),
                Input::Timer => {}
                Input::Stop => is_stopping = true,
            }
            self.save(task);
            self.announce(task).await;
            self.release_departed();
        }
        let game = self.referee.game();
        if game.ending().is_none() {
            return task.store.suspend(&self.roster, game);
        }
        task.inbox.close();
        Box::pin(mem::take(&mut self.connections).close()).await;
    }

    fn poll_input(
        &mut self,
        cx: &mut Context<'_>,
        task: &mut MatchTask,
        now: Instant,
    ) -> Poll<Input> {
        if let Some(Poll::Ready(saved)) =
            self.receipt.as_mut().map(|receipt| receipt.poll_unpin(cx))
        {
            self.receipt = None;
            return Poll::Ready(Input::Saved(saved == Ok(true)));
        }
        if let Poll::Ready((seat, heard)) = self.connections.poll(cx, now) {
            return Poll::Ready(Input::Player(seat, heard));
        }
        if let Poll::Ready(Some(arrival)) = task.inbox.poll_recv(cx) {
            return Poll::Ready(Input::Arrival(arrival));
        }
        let deadline = self.connections.deadline().into_iter().chain(self.referee.deadline()).min();
        deadline
            .map_or(Poll::Pending, |deadline| self.timer.poll(cx, deadline).map(|()| Input::Timer))
    }

    fn hear(&mut self, seat: Seat, heard: Heard) {
        let Some(peer) = &mut self.connections.players[seat] else { return };
        match heard {
            Heard::Message(message) => {
                self.referee.hear(seat, &message).unwrap_or_else(|refusal| peer.refuse(refusal))
            }
            Heard::Lost => {
                self.connections.players[seat] = None;
                self.referee.disconnect(seat);
            }
            Heard::Violation(reason) => {
                self.referee.leave(seat);
                if let Some(peer) = self.connections.players[seat].take() {
                    peer.reject(reason);
                }
            }
        }
    }

    fn receive(&mut self, mut arrival: Arrival, task: &MatchTask) {
        let ticket = arrival.request.ticket();
        match Seat::ALL.into_iter().find(|&seat| Some(self.roster.players[seat].ticket) == ticket) {
            Some(seat) if self.referee.reconnect(seat) => self.seat(seat, arrival.peer, task),
            _ if ticket.is_some() => arrival.peer.reject(Rejection::SeatGone),
            _ if self.connections.watchers.len() >= limits::WATCHERS => {
                arrival.peer.reject(Rejection::TooManyWatchers);
            }
            _ => {
                self.introduce(&mut arrival.peer, None, task);
                self.connections.watchers.push(arrival);
            }
        }
    }

    fn seat(&mut self, seat: Seat, mut peer: Peer, task: &MatchTask) {
        self.introduce(&mut peer, Some(seat), task);
        self.connections.players[seat] = Some(peer);
    }

    fn introduce(&self, peer: &mut Peer, seat: Option<Seat>, task: &MatchTask) {
        let names = BySeat::from_fn(|seat| self.roster.players[seat].name.clone());
        let (terms, rivalry) = (task.terms, self.rivalry);
        peer.send(&ServerMessage::Seated(MatchInfo { id: task.id, names, seat, terms, rivalry }));
        if !self.referee.has_news() {
            peer.send(&self.view());
        }
    }

    fn save(&mut self, task: &MatchTask) {
        let (store, game) = (&task.store, self.referee.game());
        match self.referee.take_write() {
            Some(Write::Awaited) => self.receipt = Some(store.commit(&self.roster, game)),
            Some(Write::Unawaited) => store.save(&self.roster, game),
            None => {}
        }
        if !self.referee.is_saving() && self.receipt.take().is_some() {
            warn!("a result was not saved within {:?}; play goes on", limits::SAVE_TIME);
        }
    }

    async fn announce(&mut self, task: &MatchTask) {
        if !self.referee.take_news() {
            return;
        }
        let game = self.referee.game();
        if let Some(ending) = game.ending() {
            info!(?ending, rounds = game.score().rounds(), "match ended");
            // The lobby frees the room before the players hear of the end, so they can rejoin it at once.
            let _ = task.endings.send(task.id).await;
        }
        self.connections.tell(&self.view());
    }

    /// Frees the place and the connection of each player who has gone for good and been sent the last view.
    fn release_departed(&mut self) {
        for seat in Seat::ALL.into_iter().filter(|&seat| self.referee.has_departed(seat)) {
            self.places[seat] = None;
            if !self.referee.is_done()
                && let Some(peer) = self.connections.players[seat].take()
            {
                tokio::spawn(peer.close());
            }
        }
    }

    fn view(&self) -> ServerMessage {
        ServerMessage::View(self.referee.view())
    }
}
