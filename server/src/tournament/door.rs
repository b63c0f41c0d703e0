//! Those who have reached a tournament, until they have said that they want to enter.

use std::{convert::Infallible, time::Duration};

use tictactoe_protocol::{
    tournament::{MAX_ENTRANTS, Placing},
    wire::{ClientMessage, HANDSHAKE_TIME, Opening, Rejection, ServerMessage, Status, Wish},
};
use tokio::{sync::mpsc, task::JoinSet, time::timeout};

use crate::{
    connection::{Arrival, Departure, Heard, Peer, Role},
    context::Context,
    match_task::Seeker,
    player::{Player, Seek, Ticket},
};

/// How long a person has to say whether an entrant is them.
const QUESTION_TIME: Duration = Duration::from_secs(150);
/// Room for the whole standings twice, with the longest names.
const MAX_UNSENT: usize = MAX_ENTRANTS * 1100;

pub(super) struct Door {
    context: Context,
    arrivals: mpsc::Receiver<Arrival>,
    /// One for each client that has yet to answer, or only looks.
    tasks: JoinSet<Option<Application>>,
}

pub(super) struct Application {
    pub(super) seeker: Seeker,
    /// Whether they need not be asked if an entrant of their name is them.
    pub(super) is_sure: bool,
}

impl Door {
    pub(super) fn new(context: Context, arrivals: mpsc::Receiver<Arrival>) -> Self {
        Self { context, arrivals, tasks: JoinSet::new() }
    }

    /// Whoever only looks is told that `present` entrants are here. This is cancel safe.
    pub(super) async fn next(&mut self, present: usize) -> Application {
        loop {
            tokio::select! {
                biased;
                Some(done) = self.tasks.join_next() => {
                    if let Ok(Some(application)) = done {
                        return application;
                    }
                }
                Some(arrival) = self.arrivals.recv() => self.receive(arrival, present),
                else => std::future::pending().await,
            }
        }
    }

    /// If the answer is yes, `seeker` applies again.
    pub(super) fn ask_if_it_is(&mut self, entrant: Placing, mut seeker: Seeker) {
        seeker.peer.send(&ServerMessage::IsThatYou(entrant));
        self.tasks.spawn(await_answer(seeker, QUESTION_TIME));
    }

    fn receive(&mut self, Arrival { mut peer, opening }: Arrival, present: usize) {
        let role =
            if matches!(opening, Opening::Seek { .. }) { Role::Player } else { Role::Visitor };
        if let Err(reason) = peer.take_slot(&self.context.capacity, role) {
            return peer.reject(reason);
        }
        peer.expect_pings();
        match opening {
            Opening::Seek { name, token, .. } => {
                // A client that knows no tournaments would only hold its opponents up.
                peer.send(&ServerMessage::Tournament);
                peer.allow_unsent(MAX_UNSENT);
                let player = Player { ticket: Ticket { key: peer.key, token }, id: peer.key, name };
                let seek = Seek::new(player, None, Wish::Anyone);
                let seeker = Seeker { peer: *peer, seek, is_waiting: false };
                self.tasks.spawn(await_answer(seeker, HANDSHAKE_TIME));
            }
            Opening::Resume(_) => peer.reject(Rejection::SeatGone),
            Opening::Watch { .. } => peer.reject(Rejection::NoMatch),
            // To a client that looks first, a tournament is a host with nothing to list.
            Opening::Scores { .. } => {
                peer.send(&ServerMessage::EndOfScores);
                tokio::spawn(peer.close());
            }
            Opening::Lobby { .. } => {
                let has_ssh = self.context.config.ssh;
                peer.send(&ServerMessage::Status(Status {
                    players: present as u32,
                    is_host: true,
                    has_ssh,
                }));
                self.tasks.spawn(let_look(*peer));
            }
        }
    }
}

async fn await_answer(mut seeker: Seeker, limit: Duration) -> Option<Application> {
    let answer = seeker.peer.idle_until(|heard| match *heard {
        Heard::Message(ClientMessage::Enter { is_sure }) => Some(is_sure),
        _ => None,
    });
    match timeout(limit, answer).await.unwrap_or(Err(Departure::Rejected(Rejection::TooSlow))) {
        Ok(is_sure) => Some(Application { seeker, is_sure }),
        Err(departure) => {
            seeker.peer.dismiss(departure);
            None
        }
    }
}

async fn let_look(mut peer: Peer) -> Option<Application> {
    let Err(departure) = peer.idle_until(|_| None::<Infallible>).await;
    peer.dismiss(departure);
    None
}
