//! A match task with two players. It carries what is heard to the referee, and what the referee
//! decides to the store, the lobby and the connections.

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
    rules::{BySeat, Match, Seat},
    wire::{ClientMessage, Phrase, ServerMessage, Unheard},
};
use tokio::time::{Instant, timeout};
use tracing::{info, warn};

use super::{
    referee::{Referee, Write},
    seating::Seating,
    stalls::Stalls,
    task::{Delivery, MatchTask, Progress, Report},
    timer::Timer,
};
use crate::{
    connection::arrival::{Arrival, Request},
    connection::capacity::Permit,
    connection::peer::Heard,
    limits::{self, Allowance},
    player::Roster,
    store::{Receipt, Restored},
};

/// If the store takes longer than this to find the players' rivalry, the match starts without it.
const RIVALRY_TIME: Duration = Duration::from_secs(1);

pub(super) struct Playing {
    referee: Referee,
    seating: Seating,
    receipt: Option<Receipt>,
    timer: Timer,
    phrases: BySeat<Allowance>,
    /// What the lobby knows of the match.
    reported: Progress,
}

enum Input {
    Player(Seat, Heard),
    Delivery(Delivery),
    Saved(bool),
    Timer,
    /// The server has not been running.
    Stall {
        is_long: bool,
    },
    Stop,
}

impl Playing {
    pub(super) async fn start(arrivals: BySeat<Arrival>, task: &MatchTask) -> Option<Box<Self>> {
        let [one, two] = arrivals.0;
        let (Request::Join(first), Request::Join(second)) = (one.request, two.request) else {
            return None;
        };
        let roster = Arc::new(Roster {
            id: task.id,
            room: first.room,
            players: BySeat([first.player, second.player]),
        });
        let rivalry = timeout(RIVALRY_TIME, task.store.rivalry(roster.keys())).await;
        let rivalry = rivalry.map(Result::unwrap_or_default).unwrap_or_else(|_| {
            warn!("the store is slow, so this match starts without its all-time score");
            None
        });
        let game = Match::new(task.first_move);
        task.store.save(&roster, game);
        task.report(Report::Progress(Progress::default())).await;
        info!(connections = ?[one.peer.id, two.peer.id], "match started");
        let referee = Referee::new(game, task.terms, Instant::now());
        let mut seating = Seating::new(roster, rivalry, task.terms, BySeat([one.place, two.place]));
        seating.holder_since = BySeat([Some(one.opened), Some(two.opened)]);
        seating.seat(Seat::One, one.peer, &referee);
        seating.seat(Seat::Two, two.peer, &referee);
        Some(Self::new(referee, seating))
    }

    pub(super) fn restore(
        restored: Restored,
        places: BySeat<Option<Permit>>,
        task: &MatchTask,
    ) -> Box<Self> {
        let mut referee = Referee::restored(restored.game, task.terms, Instant::now());
        // A guest was one connection, which has not outlived the restart.
        for seat in Seat::ALL.into_iter().filter(|&seat| restored.roster.keys()[seat].is_guest()) {
            referee.remove(seat);
        }
        Self::new(referee, Seating::new(restored.roster, restored.rivalry, task.terms, places))
    }

    fn new(referee: Referee, seating: Seating) -> Box<Self> {
        let (reported, phrases) = (progress(&referee), BySeat([limits::PHRASES; 2]));
        Box::new(Self { referee, seating, receipt: None, timer: Timer::new(), phrases, reported })
    }

    pub(super) async fn run(&mut self, task: &mut MatchTask, stalls: &Stalls) {
        let mut stop = pin!(task.stop.clone().cancelled_owned().fuse());
        let (mut is_stopping, mut known_stalls) = (false, stalls.count());
        // A restored match may have ended already.
        self.save(task);
        self.announce(task).await;
        while self.referee.is_saving() || !(self.referee.is_done() || is_stopping) {
            let (input, now) = poll_fn(|cx| {
                let now = Instant::now();
                let before = mem::replace(&mut known_stalls, stalls.count());
                if before != known_stalls {
                    let is_long = before.long != known_stalls.long;
                    return Poll::Ready((Input::Stall { is_long }, Instant::now()));
                }
                match self.poll_input(cx, task, now) {
                    Poll::Pending => stop.poll_unpin(cx).map(|()| (Input::Stop, now)),
                    Poll::Ready(input) => Poll::Ready((input, now)),
                }
            })
            .await;
            is_stopping |= matches!(input, Input::Stop);
            self.handle(input, now, task);
            self.announce(task).await;
            self.seating.release_departed(&self.referee);
        }
        let game = self.referee.game();
        if game.ending().is_none() {
            return task.store.suspend(&self.seating.roster, game);
        }
        task.inbox.close();
        Box::pin(mem::take(&mut self.seating.connections).close()).await;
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
        if let Poll::Ready((seat, heard)) = self.seating.connections.poll(cx, now) {
            return Poll::Ready(Input::Player(seat, heard));
        }
        if let Poll::Ready(Some(delivery)) = task.inbox.poll_recv(cx) {
            return Poll::Ready(Input::Delivery(delivery));
        }
        match self.seating.deadline().into_iter().chain(self.referee.deadline()).min() {
            Some(deadline) => self.timer.poll(cx, deadline).map(|()| Input::Timer),
            None => Poll::Pending,
        }
    }

    fn handle(&mut self, input: Input, now: Instant, task: &MatchTask) {
        if let Input::Stall { .. } = input {
            self.referee.skip_to(now);
        }
        self.referee.advance(now);
        match input {
            Input::Player(seat, heard) => self.hear(seat, heard, now),
            Input::Delivery(Delivery::Arrival(arrival)) => {
                self.seating.receive(arrival, &mut self.referee, now)
            }
            Input::Delivery(Delivery::Removal(removal)) => {
                self.seating.remove(removal.key, &mut self.referee);
                // Before `removal` is dropped, which lets the store erase the player.
                self.save(task);
            }
            Input::Saved(is_saved) => self.referee.saved(is_saved),
            // What waits on the old connections proves nothing: their clients may have given up since.
            Input::Stall { is_long: true } if self.referee.game().ending().is_none() => {
                self.seating.connections.players = BySeat::default();
                self.referee.restart();
            }
            Input::Stall { .. } | Input::Timer | Input::Stop => {}
        }
        if self.seating.settle_claims(&mut self.referee, now) {
            self.referee.request_write();
        }
        if self.referee.game().ending().is_some() {
            for seat in Seat::ALL {
                self.seating.refuse_claims(seat);
            }
        }
        self.save(task);
    }

    fn hear(&mut self, seat: Seat, heard: Heard, now: Instant) {
        let verdict = match heard {
            Heard::Message(ClientMessage::Say(phrase)) => return self.pass_on(seat, phrase, now),
            Heard::Message(ClientMessage::Present) => {
                // One answer can settle several probes, so a spare one is no fault. It costs what a ping does.
                if !self.seating.refuse_claims(seat) {
                    self.seating.connections.answer_useless(seat, &ServerMessage::Pong);
                }
                self.referee.hear(seat, &ClientMessage::Ping)
            }
            Heard::Message(message) => self.referee.hear(seat, &message),
            Heard::Lost => {
                self.seating.connections.players[seat] = None;
                return self.referee.disconnect(seat);
            }
            Heard::Violation(reason) => {
                if let Some(peer) = self.seating.connections.players[seat].take() {
                    peer.reject(reason);
                }
                return self.referee.leave(seat);
            }
        };
        if let Err(refusal) = verdict {
            self.seating.connections.answer_useless(seat, &ServerMessage::Refused(refusal));
        }
    }

    fn pass_on(&mut self, seat: Seat, phrase: Phrase, now: Instant) {
        // To the referee, a phrase shows only that the link works.
        let _ = self.referee.hear(seat, &ClientMessage::Ping);
        let (connections, said) =
            (&mut self.seating.connections, ServerMessage::Said(seat, phrase));
        if !self.phrases[seat].spend(now) {
            return connections.answer_useless(seat, &ServerMessage::Unheard(Unheard::TooOften));
        }
        connections.tell(&said);
        if connections.players[seat.other()].is_none() {
            connections.answer_useless(seat, &ServerMessage::Unheard(Unheard::Away));
        }
    }

    fn save(&mut self, task: &MatchTask) {
        let (roster, game) = (&self.seating.roster, self.referee.game());
        match self.referee.take_write() {
            Some(Write::Awaited) => self.receipt = Some(task.store.commit(roster, game)),
            Some(Write::Unawaited) => task.store.save(roster, game),
            None => {}
        }
        if !self.referee.is_saving() && self.receipt.take().is_some() {
            warn!("a result was not saved within {:?}; play goes on", limits::SAVE_TIME);
        }
    }

    /// The lobby hears first, so that players who learn of the end can rejoin their room at once.
    async fn announce(&mut self, task: &MatchTask) {
        let (has_news, game) = (self.referee.take_news(), self.referee.game());
        if has_news && let Some(ending) = game.ending() {
            info!(?ending, rounds = game.score().rounds(), "match ended");
            task.report(Report::Ended).await;
        } else if has_news && self.reported != progress(&self.referee) {
            self.reported = progress(&self.referee);
            task.report(Report::Progress(self.reported)).await;
        }
        for report in mem::take(&mut self.seating.reports) {
            task.report(report).await;
        }
        if has_news {
            self.seating.connections.tell(&ServerMessage::View(self.referee.view()));
        }
    }
}

fn progress(referee: &Referee) -> Progress {
    let view = referee.view();
    Progress { score: view.game.score(), away: view.away }
}
