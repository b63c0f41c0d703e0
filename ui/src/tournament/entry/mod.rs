//! An entrant's part in a tournament: where they stand, what they are asked, and their matches.

mod task;

use std::mem;

use tictactoe_protocol::{
    text::Name,
    tls::Fingerprint,
    tournament::{Pairing, Part, Placing, Stage, in_points},
    wire::{ClientMessage, Rejection, ServerMessage, WireError},
};
use tokio::{
    sync::{mpsc, watch},
    time::Instant,
};
use tokio_util::task::AbortOnDropHandle;

use super::time_left;
use crate::{
    error::Error,
    flow::{Flow, Join},
    online::Handover,
    play::Game,
};
use task::EntryTask;

/// To the tournament, dropping this is a lost connection.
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

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) struct Situation {
    pub(crate) state: EntryState,
    /// Known once the tournament has let the entrant in.
    pub(crate) server_key: Option<Fingerprint>,
    pub(crate) stage: Stage<Instant>,
    pub(crate) part: Option<Part>,
    /// The top of the table, and at the end all of it.
    pub(crate) standings: Vec<Placing>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) enum EntryState {
    #[default]
    Connecting,
    /// The tournament wants to know whether the player is this entrant.
    Asked(Placing),
    Admitted,
    Reconnecting,
    /// The connection has ended after the tournament did.
    Closed,
}

pub(crate) enum EntryNews {
    Match(Box<Game>),
    /// The situation has changed from this one.
    Changed(Situation),
}

impl Entry {
    /// Enters the tournament that has been offered to `join`. Only a person is asked whether an
    /// entrant of their name is them.
    pub(crate) fn start(join: &Join, handover: Handover, flow: &Flow) -> Result<Self, Error> {
        let Handover { link, offer: ServerMessage::Tournament } = handover else {
            return Err(Error::BadServer(WireError::OutOfPlace));
        };
        let name = join.name.clone().unwrap_or_default();
        let (situation, latest) = watch::channel(Situation::default());
        let (new_matches, matches) = mpsc::channel(1);
        let (answers, far_answers) = mpsc::channel(1);
        let task = EntryTask::new(link, !flow.can_converse(), situation, new_matches);
        let task = AbortOnDropHandle::new(tokio::spawn(task.run(far_answers)));
        Ok(Self { name, known: Situation::default(), latest, matches, answers, _task: task })
    }

    /// Nothing comes after an error. Cancel safe.
    pub(crate) async fn next(&mut self) -> Result<EntryNews, Error> {
        tokio::select! {
            biased;
            Ok(()) = self.latest.changed() => {
                let latest = self.latest.borrow_and_update().clone();
                Ok(EntryNews::Changed(mem::replace(&mut self.known, latest)))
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

impl Situation {
    pub(crate) fn pairing(&self) -> Pairing {
        self.part.unwrap_or_default().pairing
    }

    pub(crate) fn question(&self) -> Option<String> {
        match (&self.state, self.stage, self.pairing()) {
            (EntryState::Asked(Placing { name, points, .. }), ..) => Some(format!(
                "{} is in this tournament already, with {}.\nIs that you? (y/n)",
                name.shown(),
                in_points(*points)
            )),
            (EntryState::Admitted, Stage::Gathering | Stage::Running(_), Pairing::Paused) => {
                Some("Ready? Press Enter.".into())
            }
            _ => None,
        }
    }

    /// `Place 2 of 12, 7 points`
    pub(crate) fn place(&self) -> String {
        let Part { rank, entrants, points, .. } = self.part.unwrap_or_default();
        format!("Place {rank} of {entrants}, {}", in_points(points))
    }

    /// The entrant's place, and how far the tournament has come.
    pub(crate) fn summary(&self) -> String {
        match self.stage {
            Stage::Gathering => "Waiting for the organiser to start.".into(),
            Stage::Running(_) => {
                format!("{}. {}.", self.place(), time_left(self.stage, Instant::now()))
            }
            Stage::Finishing => format!("{}. The last matches are being played.", self.place()),
            Stage::Over if self.state == EntryState::Closed => {
                "The organiser has gone. If they go on, run the same command.".into()
            }
            Stage::Over => "Stay, in case the organiser starts another.".into(),
        }
    }
}
