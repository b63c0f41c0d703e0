//! The player's session, joined to the task that runs the match.

use std::time::Duration;

use futures_util::future::OptionFuture;
use tictactoe_protocol::{
    rules::{Board, BySeat, FirstMove},
    text::Name,
    wire::{ClientMessage, Phrase, ServerMessage, Unheard},
};
use tokio::{
    sync::mpsc,
    task::JoinHandle,
    time::{Instant, sleep_until, timeout},
};

use super::{Answer, MatchEvent, MatchLength, Mode, Notice, Recorder, Session, offline::Offline};
use crate::{error::Error, solver::Computer};

const INTENTS: usize = 8;
/// How much of the queue phrases leave free, so that an answer and a goodbye always fit.
const RESERVED_INTENTS: usize = 4;
const EVENTS: usize = 32;
/// How long the match's task gets to tell the server that the player has left.
const CLOSE_TIME: Duration = Duration::from_millis(500);

pub(crate) struct Game {
    pub(crate) session: Session,
    intents: mpsc::Sender<ClientMessage>,
    events: mpsc::Receiver<MatchEvent>,
    /// The task that runs the match. There is none if the match is only one part of a longer task.
    task: Option<JoinHandle<()>>,
    /// Where an offline match is told to take moves back. The wire has no message for that.
    undo: Option<mpsc::Sender<Board>>,
    pub(crate) recorder: Option<Recorder>,
}

impl Game {
    /// A game, and the ends of its queues for whoever runs its match.
    pub(crate) fn new(mode: Mode, length: MatchLength) -> (Self, Channels) {
        let (intents, far_intents) = mpsc::channel(INTENTS);
        let (far_events, events) = mpsc::channel(EVENTS);
        let mut session = Session::new(mode);
        session.length = length;
        let game = Self { session, intents, events, task: None, undo: None, recorder: None };
        (game, Channels { intents: far_intents, events: far_events })
    }

    pub(crate) fn start<F>(mode: Mode, run_match: impl FnOnce(Channels) -> F) -> Self
    where
        F: Future<Output = ()> + Send + 'static,
    {
        let (game, channels) = Self::new(mode, MatchLength::Open);
        Self { task: Some(tokio::spawn(run_match(channels))), ..game }
    }

    /// Starts a game with no server. The `computer`, if it plays, waits for its pause before each move.
    pub(crate) fn offline(
        names: BySeat<Name>,
        first_move: FirstMove,
        computer: Option<(Computer, Duration)>,
    ) -> Self {
        let mode = if computer.is_some() { Mode::Computer } else { Mode::OneKeyboard };
        let (sender, undo) = mpsc::channel(1);
        let offline = Offline { names, first_move, computer, undo };
        Self { undo: Some(sender), ..Self::start(mode, |channels| offline.run(channels)) }
    }

    /// Waits for the state to change. Cancel safe.
    pub(crate) async fn next(&mut self) -> Vec<Notice> {
        if self.session.is_finished() {
            return std::future::pending().await;
        }
        let deadline = OptionFuture::from(self.session.deadline().map(sleep_until));
        tokio::select! {
            biased;
            Some(()) = deadline => self.session.tick(Instant::now()),
            event = self.events.recv() => self.handle(event.unwrap_or(MatchEvent::Failed(Error::Lost))),
        }
    }

    fn handle(&mut self, event: MatchEvent) -> Vec<Notice> {
        let mut warning = None;
        if let MatchEvent::Message(ServerMessage::View(view)) = &event
            && let Some(recorder) = &mut self.recorder
        {
            warning = recorder.see(&view.game, &mut self.session);
        }
        let mut notices = self.session.handle(event, Instant::now());
        notices.extend(warning);
        notices
    }

    /// Sends an answer, or returns why the rules refuse it.
    pub(crate) fn answer(&mut self, answer: Answer) -> Option<Notice> {
        match self.session.answer(answer) {
            Ok(message) => {
                let _ = self.intents.try_send(message);
                None
            }
            Err(refusal) => Some(Notice::Refused(refusal)),
        }
    }

    /// Offline, takes back the player's last move, or returns why not.
    pub(crate) fn undo(&mut self) -> Option<Notice> {
        let undo = self.undo.as_ref()?;
        let Some(board) = self.session.undo() else { return Some(Notice::NothingToUndo) };
        let _ = undo.try_send(board);
        None
    }

    /// Sends a phrase, or returns why it cannot be sent.
    pub(crate) fn say(&mut self, phrase: Phrase) -> Option<Notice> {
        if self.session.clocks.is_reconnecting() {
            return Some(Notice::Reconnecting);
        }
        if self.intents.capacity() <= RESERVED_INTENTS {
            return Some(Notice::Unheard(Unheard::TooOften));
        }
        let _ = self.intents.try_send(ClientMessage::Say(phrase));
        None
    }

    pub(crate) fn leave(&mut self) {
        let _ = self.intents.try_send(self.session.leave(Instant::now()));
    }

    /// Drops the connection with no goodbye, so that the seat waits.
    pub(crate) fn abandon(&self) {
        self.task.iter().for_each(JoinHandle::abort);
    }

    /// Leaves the match if that has not happened yet, and waits briefly for the server to be told.
    pub(crate) async fn close(self) {
        let Self { intents, events, task, .. } = self;
        drop((intents, events));
        if let Some(mut task) = task
            && timeout(CLOSE_TIME, &mut task).await.is_err()
        {
            task.abort();
        }
    }
}

/// The match's end of the queues. The task that holds this ends with the match, or when `intents` closes.
pub(crate) struct Channels {
    pub(crate) intents: mpsc::Receiver<ClientMessage>,
    pub(crate) events: mpsc::Sender<MatchEvent>,
}

impl Channels {
    pub(crate) async fn report(&self, event: MatchEvent) {
        // A failure means that the game is gone, which the task learns from `intents`.
        let _ = self.events.send(event).await;
    }
}
