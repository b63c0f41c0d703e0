//! A running match as a front end holds it: the state, and a line to whoever runs the match.

mod launcher;
mod offline;

use std::time::Duration;

use tictactoe_protocol::wire::ClientMessage;
use tokio::{
    sync::mpsc,
    task::JoinHandle,
    time::{Instant, sleep_until, timeout},
};

use crate::{
    error::Error,
    state::{Answer, Event, Notice, Session},
};
pub(crate) use launcher::Launcher;

/// A player has one answer and one goodbye on the way at most.
const INTENTS: usize = 4;
const EVENTS: usize = 32;
/// How long a goodbye has to get out.
const CLOSE_TIME: Duration = Duration::from_millis(500);

pub(crate) struct Game {
    pub(crate) session: Session,
    intents: mpsc::Sender<ClientMessage>,
    events: mpsc::Receiver<Event>,
    opponent: JoinHandle<()>,
}

/// The other end of a [`Game`]. Its task ends with the match, or when `intents` closes.
pub(crate) struct Channels {
    pub(crate) intents: mpsc::Receiver<ClientMessage>,
    events: mpsc::Sender<Event>,
}

impl Channels {
    pub(crate) async fn report(&self, event: Event) {
        // If the game has gone, `intents` says so next.
        let _ = self.events.send(event).await;
    }

    /// Runs `work`, unless the player leaves first. Answers given meanwhile are dropped.
    pub(crate) async fn unless_left<T>(&mut self, work: impl Future<Output = T>) -> Option<T> {
        let left =
            async { while self.intents.recv().await.is_some_and(|i| i != ClientMessage::Leave) {} };
        tokio::select! {
            biased;
            () = left => None,
            done = work => Some(done),
        }
    }
}

impl Game {
    pub(crate) fn start<F>(session: Session, opponent: impl FnOnce(Channels) -> F) -> Self
    where
        F: Future<Output = ()> + Send + 'static,
    {
        let (intents, far_intents) = mpsc::channel(INTENTS);
        let (far_events, events) = mpsc::channel(EVENTS);
        let opponent =
            tokio::spawn(opponent(Channels { intents: far_intents, events: far_events }));
        Self { session, intents, events, opponent }
    }

    /// Waits for the state to change. Cancelling the wait loses nothing.
    pub(crate) async fn next(&mut self) -> Vec<Notice> {
        if self.session.is_finished() {
            return std::future::pending().await;
        }
        let deadline = self.session.deadline();
        tokio::select! {
            biased;
            () = sleep_until(deadline.unwrap_or_else(Instant::now)), if deadline.is_some() => {
                self.session.tick(Instant::now())
            }
            event = self.events.recv() => {
                let event = event.unwrap_or(Event::Failed(Error::Lost));
                self.session.handle(event, Instant::now())
            }
        }
    }

    /// Sends an answer, or returns why the rules refuse it.
    pub(crate) fn answer(&mut self, answer: Answer) -> Option<Notice> {
        let sent = self.session.answer(answer).map(|message| self.intents.try_send(message));
        sent.err().map(Notice::Refused)
    }

    pub(crate) fn leave(&mut self) {
        let _ = self.intents.try_send(self.session.leave(Instant::now()));
    }

    /// Leaves if that has not happened yet, and lets the goodbye get out.
    pub(crate) async fn close(self) {
        let Self { intents, events, mut opponent, .. } = self;
        drop((intents, events));
        if timeout(CLOSE_TIME, &mut opponent).await.is_err() {
            opponent.abort();
        }
    }
}
