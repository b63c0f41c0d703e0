//! An entrant's part in a tournament: where they stand, what they are asked, and their matches.

mod situation;
mod task;

use std::mem;

use tictactoe_protocol::{
    text::Name,
    tournament::RETURN_TIME,
    wire::{ClientMessage, Rejection, ServerMessage, WireError},
};
use tokio::sync::{mpsc, watch};
use tokio_util::task::AbortOnDropHandle;

use crate::{
    error::Error,
    flow::{Flow, Join},
    online::Handover,
    play::Game,
};
pub(crate) use situation::{EntryNotice, EntryQuestion, EntryState, Situation};
use task::EntryTask;

/// A player's entry in a tournament. To the tournament, dropping this is a lost connection.
pub(crate) struct Entry {
    pub(crate) name: Name,
    /// The situation as [`next`](Self::next) has last told it.
    pub(crate) known: Situation,
    pub(crate) latest: watch::Receiver<Situation>,
    /// Each new match, and last the error that ends the entry, if there is one.
    matches: mpsc::Receiver<Result<Game, Error>>,
    answers: mpsc::Sender<ClientMessage>,
    _task: AbortOnDropHandle<()>,
}

pub(crate) enum EntryNews {
    Match(Box<Game>),
    /// The known situation has changed.
    Changed(Vec<EntryNotice>),
}

impl Entry {
    /// Enters the tournament that has been offered to `join`. Only a person is asked whether an
    /// entrant of their name is them.
    pub(crate) fn start(join: &Join, handover: Handover, flow: &Flow) -> Result<Self, Error> {
        let Handover { mut link, offer: ServerMessage::Tournament } = handover else {
            return Err(Error::BadServer(WireError::OutOfPlace));
        };
        link.reconnect_time = Some(RETURN_TIME);
        let name = join.name.clone().unwrap_or_default();
        let (situation, latest) = watch::channel(Situation::default());
        let (new_matches, matches) = mpsc::channel(1);
        let (answers, far_answers) = mpsc::channel(1);
        let task = EntryTask::new(link, !flow.can_converse(), situation, new_matches);
        let task = AbortOnDropHandle::new(tokio::spawn(task.run(far_answers)));
        Ok(Self { name, known: Situation::default(), latest, matches, answers, _task: task })
    }

    /// Waits for the next news. Nothing comes after an error. Cancel safe.
    pub(crate) async fn next(&mut self) -> Result<EntryNews, Error> {
        tokio::select! {
            biased;
            Ok(()) = self.latest.changed() => {
                let latest = self.latest.borrow_and_update().clone();
                let before = mem::replace(&mut self.known, latest);
                Ok(EntryNews::Changed(self.known.notices_since(&before)))
            }
            Some(game) = self.matches.recv() => Ok(EntryNews::Match(Box::new(game?))),
            else => std::future::pending().await,
        }
    }

    /// Answers the situation's [question](Situation::question). Whoever is not that entrant needs
    /// another name.
    pub(crate) fn answer(&self, is_yes: bool) -> Result<(), Error> {
        let answer = match self.known.state {
            EntryState::Asked(_) if is_yes => ClientMessage::Enter { is_sure: true },
            EntryState::Asked(_) => return Err(Error::Rejected(Rejection::NameTaken)),
            _ => ClientMessage::Ready,
        };
        let _ = self.answers.try_send(answer);
        Ok(())
    }
}
