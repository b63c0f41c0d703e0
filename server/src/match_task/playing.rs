//! A match task with two players. It carries what is heard to the referee, and what the referee
//! decides to the results, the match's owner and the connections.

use std::{
    mem,
    pin::{Pin, pin},
    sync::Arc,
    time::Duration,
};

use futures_util::future::OptionFuture;
use tictactoe_protocol::{
    rules::{BySeat, Ending, Match, Score, Seat},
    wire::{ClientMessage, Phrase, ServerMessage, Unheard},
};
use tokio::{
    sync::oneshot,
    time::{Instant, Sleep, sleep},
};
use tracing::{info, warn};

use super::{
    Delivery, MatchTask, Presence, Progress, Report, Seeker,
    referee::{Referee, Save},
    seating::Seating,
    stalls::Stall,
};
use crate::{
    connection::{Heard, Slot},
    limits::{self, Allowance},
    metrics,
    player::Roster,
    results::{Change, Restored},
};

pub(super) struct Playing {
    referee: Referee,
    seating: Seating,
    /// Says whether the latest result has been saved.
    receipt: Option<oneshot::Receiver<bool>>,
    phrases: BySeat<Allowance>,
    /// What the match's owner knows of it.
    reported: Progress,
}

enum Wake {
    Player(Seat, Heard),
    Delivery(Delivery),
    Saved(bool),
    Timer,
    Stop,
}

impl Playing {
    pub(super) async fn start(pair: BySeat<Seeker>, task: &MatchTask) -> Box<Self> {
        let [one, two] = pair.0;
        let players = BySeat([one.seek.player, two.seek.player]);
        let roster = Arc::new(Roster { id: task.id, room: one.seek.room, players });
        let game = Match::new(task.format.first_move);
        let rivalry = task.results.rivalry(&roster).await;
        task.results.record(&roster, game, Change::Major);
        task.report(Report::Progress(Progress::default())).await;
        info!(connection_1 = one.peer.id, connection_2 = two.peer.id, "match started");

        let referee = Referee::new(game, task.format, Instant::now());
        let mut seating = Seating::new(roster, rivalry, task.format.terms, BySeat::default());
        seating.seat_anew(Seat::One, one.peer, &referee);
        seating.seat_anew(Seat::Two, two.peer, &referee);
        Self::new(referee, seating)
    }

    pub(super) fn restore(
        restored: Restored,
        slots: BySeat<Option<Slot>>,
        task: &MatchTask,
    ) -> Box<Self> {
        let referee = Referee::restored(restored.game, task.format, Instant::now());
        Self::new(
            referee,
            Seating::new(restored.roster, restored.rivalry, task.format.terms, slots),
        )
    }

    fn new(referee: Referee, seating: Seating) -> Box<Self> {
        let reported = progress(&referee);
        let phrases = BySeat([limits::PHRASES; 2]);
        Box::new(Self { referee, seating, receipt: None, phrases, reported })
    }

    /// Returns the players to hand back.
    pub(super) async fn run(&mut self, task: &mut MatchTask) -> Vec<Seeker> {
        let mut timer = pin!(sleep(Duration::ZERO));
        let mut stop = pin!(task.stop.clone().cancelled_owned());
        let mut is_stopping = false;
        let mut known_stalls = task.stalls.count();
        while self.referee.is_saving() || !(self.referee.is_done() || is_stopping) {
            self.set_timer(timer.as_mut());
            let input = tokio::select! {
                biased;
                Some(saved) = OptionFuture::from(self.receipt.as_mut()) => Wake::Saved(saved == Ok(true)),
                (seat, heard) = self.seating.connections.listen() => Wake::Player(seat, heard),
                Some(delivery) = task.inbox.recv() => Wake::Delivery(*delivery),
                () = &mut timer => Wake::Timer,
                () = &mut stop, if !is_stopping => Wake::Stop,
            };
            is_stopping |= matches!(input, Wake::Stop);
            let stall = task.stalls.since(&mut known_stalls);
            self.handle(input, stall, task);
            self.announce(task).await;
            self.seating.release_departed(&self.referee);
        }

        let game = self.referee.game();
        if game.ending().is_none() {
            task.results.record(&self.seating.roster, game, Change::Suspended);
            return Vec::new();
        }
        task.inbox.close();
        let players = if self.referee.hands_back() {
            self.seating.hand_back(&self.referee)
        } else {
            Vec::new()
        };
        Box::pin(mem::take(&mut self.seating.connections).close()).await;
        players
    }

    /// Deadlines move later with every message, and resetting the timer each time would be costly.
    /// So a running timer is only moved to an earlier time, and it may fire before anything is due.
    fn set_timer(&self, timer: Pin<&mut Sleep>) {
        let due =
            self.seating.connections.deadline().into_iter().chain(self.referee.deadline()).min();
        let due = due.unwrap_or_else(|| Instant::now() + limits::SAVE_TIME);
        if timer.is_elapsed() || due < timer.deadline() {
            timer.reset(due);
        }
    }

    fn handle(&mut self, mut input: Wake, stall: Option<Stall>, task: &MatchTask) {
        let now = Instant::now();
        if stall.is_some() {
            self.referee.skip_to(now);
        }
        if stall == Some(Stall::Long) && self.referee.game().ending().is_none() {
            // What waits on the old connections proves nothing: their clients may have given up since.
            self.seating.connections.players = BySeat::default();
            self.referee.restart();
            if let Wake::Player(..) = input {
                input = Wake::Timer;
            }
        }
        self.referee.advance(now);
        match input {
            Wake::Player(seat, heard) => self.hear(seat, heard, now),
            Wake::Delivery(delivery) => self.receive(delivery, task),
            Wake::Saved(is_saved) => {
                self.receipt = None;
                self.referee.saved(is_saved);
            }
            Wake::Stop => self.referee.stop(),
            Wake::Timer => {}
        }
        self.seating.settle_claims(&mut self.referee);
        self.save(task);
    }

    fn receive(&mut self, delivery: Delivery, task: &MatchTask) {
        match delivery {
            Delivery::Seeker(seeker) => self.seating.receive(seeker, &mut self.referee),
            Delivery::Resume(peer, ticket) => self.seating.resume(*peer, ticket, &mut self.referee),
            Delivery::Watcher(peer) => self.seating.add_watcher(*peer, &self.referee),
            Delivery::Messages(seat, messages) => {
                if let Some(peer) = &mut self.seating.connections.players[seat] {
                    messages.iter().for_each(|message| peer.send(message));
                }
            }
            Delivery::Removal { id, done } => {
                self.seating.remove(id, &mut self.referee);
                self.save(task);
                drop(done);
            }
        }
    }

    fn hear(&mut self, seat: Seat, heard: Heard, now: Instant) {
        match heard {
            Heard::Message(ClientMessage::Say(phrase)) => {
                self.referee.hear_from(seat);
                self.pass_on(seat, phrase, now);
            }
            Heard::Present => {
                self.referee.hear_from(seat);
                self.seating.refuse_claim(seat);
            }
            // An answer to no probe costs what a ping does.
            Heard::Message(ClientMessage::Present) => {
                self.referee.hear_from(seat);
                self.seating.connections.answer_useless(seat, &ServerMessage::Pong);
            }
            Heard::Message(message) => {
                if let Err(refusal) = self.referee.hear(seat, &message) {
                    self.seating.connections.answer_useless(seat, &ServerMessage::Refused(refusal));
                }
            }
            Heard::Lost => self.seating.lose(seat, &mut self.referee),
            Heard::Violation(reason) => {
                if let Some(peer) = self.seating.connections.players[seat].take() {
                    peer.reject(reason);
                }
                self.referee.leave(seat);
            }
        }
    }

    fn pass_on(&mut self, seat: Seat, phrase: Phrase, now: Instant) {
        let connections = &mut self.seating.connections;
        if !self.phrases[seat].spend(now) {
            return connections.answer_useless(seat, &ServerMessage::Unheard(Unheard::TooOften));
        }
        connections.tell(&ServerMessage::Said(seat, phrase));
        if connections.players[seat.other()].is_none() {
            connections.answer_useless(seat, &ServerMessage::Unheard(Unheard::Away));
        }
    }

    fn save(&mut self, task: &MatchTask) {
        let change = match self.referee.take_save() {
            Some(Save::Awaited) => {
                let (saved, receipt) = oneshot::channel();
                self.receipt = Some(receipt);
                Some(Change::Result(saved))
            }
            Some(Save::Unawaited) => Some(Change::Major),
            None => self.referee.has_news().then_some(Change::Minor),
        };
        if let Some(change) = change {
            task.results.record(&self.seating.roster, self.referee.game(), change);
        }
        if !self.referee.is_saving() && self.receipt.take().is_some() {
            warn!("a result was not saved within {:?}; play goes on", limits::SAVE_TIME);
        }
    }

    /// Logs what the operator would want to know of the change from the last report to `progress`.
    fn log(&self, progress: Progress) {
        if self.reported.is_over {
            return;
        }
        let name = |seat: Seat| self.seating.roster.players[seat].name.as_str();
        let Some(ending) = self.referee.game().ending() else {
            for seat in Seat::ALL {
                if progress.presence[seat] == Presence::Away
                    && self.reported.presence[seat] == Presence::Here
                {
                    info!(name = name(seat), "a player lost the connection");
                }
            }
            return;
        };
        let [name_1, name_2] = Seat::ALL.map(name);
        let Score { wins: BySeat([wins_1, wins_2]), draws } = progress.score;
        let reason = match ending {
            Ending::Left(seat) => format!("{} left", name(seat)),
            Ending::OutOfTime(seat) => format!("{} ran out of time", name(seat)),
            Ending::Abandoned => "neither player answered or returned".into(),
            Ending::Completed => "it had its rounds, or was stopped".into(),
        };
        info!(name_1, wins_1, name_2, wins_2, draws, reason, "match ended");
    }

    /// The owner hears first, so that players who learn of the end can rejoin their room at once.
    async fn announce(&mut self, task: &MatchTask) {
        let progress = progress(&self.referee);
        if !self.referee.is_saving() && progress != self.reported {
            self.log(progress);
            metrics::count_rounds(progress.score.saturating_sub(self.reported.score).rounds());
            self.reported = progress;
            task.report(Report::Progress(progress)).await;
        }
        for report in mem::take(&mut self.seating.reports) {
            task.report(report).await;
        }
        if self.referee.take_news() {
            self.seating.connections.tell(&ServerMessage::View(self.referee.view()));
        }
    }
}

fn progress(referee: &Referee) -> Progress {
    let game = referee.game();
    Progress { score: game.score(), presence: referee.presence(), is_over: game.ending().is_some() }
}
