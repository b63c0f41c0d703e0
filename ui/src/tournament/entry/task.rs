//! The task that has an entrant's link. It sorts what comes into their situation and their open match.

use std::{mem, time::Duration};

use futures_util::future::OptionFuture;
use tictactoe_protocol::{
    tournament::{MAX_ENTRANTS, Pairing, Part, Placing, Stage},
    wire::{ClientMessage, MatchInfo, Rejection, ServerMessage, View, WireError},
};
use tokio::{
    sync::{mpsc, watch},
    time::Instant,
};

use super::{EntryState, Situation};
use crate::{
    error::Error,
    online::{Link, LinkEvent},
    play::{Channels, Game, MatchEvent, MatchLength, Mode},
};

pub(super) struct EntryTask {
    link: Link,
    /// Whether an entrant of this name is known to be the player.
    is_sure: bool,
    /// Whether this connection has said `Enter`.
    has_entered: bool,
    /// The rows that have come ahead of the next `Part`.
    rows: Vec<Placing>,
    /// The seat that has come ahead of the next `View`.
    seat: Option<MatchInfo>,
    open_match: Option<(MatchInfo, Channels)>,
    situation: watch::Sender<Situation>,
    matches: mpsc::Sender<Result<Game, Error>>,
}

impl EntryTask {
    pub(super) fn new(
        link: Link,
        is_sure: bool,
        situation: watch::Sender<Situation>,
        matches: mpsc::Sender<Result<Game, Error>>,
    ) -> Self {
        Self {
            link,
            is_sure,
            has_entered: false,
            rows: vec![],
            seat: None,
            open_match: None,
            situation,
            matches,
        }
    }

    pub(super) async fn run(mut self, mut answers: mpsc::Receiver<ClientMessage>) {
        self.enter();
        while self.situation.borrow().state != EntryState::Closed {
            let intent = self.open_match.as_mut().map(|(_, channels)| channels.intents.recv());
            let outcome = tokio::select! {
                biased;
                Some(intent) = OptionFuture::from(intent) => {
                    self.pass_on(intent);
                    continue;
                }
                Some(answer) = answers.recv() => {
                    self.answer(&answer);
                    continue;
                }
                event = self.link.next() => self.follow(event).await,
            };
            if let Err(error) = outcome {
                self.open_match = None;
                let _ = self.matches.send(Err(error)).await;
                return;
            }
        }
    }

    /// Accepts the tournament, which each new connection offers again.
    fn enter(&mut self) {
        self.has_entered = true;
        self.link.send(&ClientMessage::Enter { is_sure: self.is_sure });
    }

    /// Sends what the open match's game wants sent. There is no intent once that has been dropped.
    fn pass_on(&mut self, intent: Option<ClientMessage>) {
        match intent {
            Some(ClientMessage::Leave) if !self.link.is_connected() => self.open_match = None,
            Some(message) => self.link.send(&message),
            None => self.open_match = None,
        }
    }

    /// Sends an answer, unless its question has been answered already or has gone with its connection.
    fn answer(&mut self, answer: &ClientMessage) {
        let state = self.situation.borrow().state.clone();
        match (answer, state) {
            (ClientMessage::Ready, EntryState::Admitted) => self.link.send(answer),
            (ClientMessage::Enter { .. }, EntryState::Asked(_)) => {
                self.link.send(answer);
                self.is_sure = true;
                self.set(EntryState::Connecting);
            }
            _ => {}
        }
    }

    async fn follow(&mut self, event: Result<LinkEvent, Error>) -> Result<(), Error> {
        match event {
            Ok(LinkEvent::Message(message)) => return self.hear(message).await,
            // By the time that a connection could be made again, the port may be another game's.
            Ok(LinkEvent::Lost) if self.situation.borrow().stage == Stage::Over => {
                self.set(EntryState::Closed)
            }
            Ok(LinkEvent::Lost) => {
                (self.has_entered, self.seat) = (false, None);
                self.rows.clear();
                self.set(EntryState::Reconnecting);
                self.report(MatchEvent::LinkLost).await;
            }
            Err(Error::Rejected(Rejection::Removed)) => return Err(Error::Disqualified),
            Err(Error::Rejected(Rejection::BadMessage))
                if self.situation.borrow().server_key.is_none() =>
            {
                return Err(Error::OlderTournament);
            }
            Err(error) => return Err(error),
        }
        Ok(())
    }

    async fn hear(&mut self, message: ServerMessage) -> Result<(), Error> {
        match message {
            ServerMessage::Tournament if !self.has_entered => self.enter(),
            _ if !self.has_entered => return Err(Error::TournamentGone),
            ServerMessage::IsThatYou(entrant) if !self.is_sure => {
                self.set(EntryState::Asked(entrant))
            }
            ServerMessage::Placing(row) if self.rows.len() < MAX_ENTRANTS => self.rows.push(row),
            ServerMessage::Part(stage, part) => self.take_part(stage, part),
            ServerMessage::Seated(info) => self.seat = Some(info),
            ServerMessage::View(view) => self.take_view(view).await,
            ServerMessage::Opponent(_) => {}
            ServerMessage::Said(..) | ServerMessage::Unheard(_) | ServerMessage::Refused(_) => {
                self.report(MatchEvent::Message(message)).await;
            }
            _ => return Err(Error::BadServer(WireError::OutOfPlace)),
        }
        Ok(())
    }

    fn take_part(&mut self, stage: Stage<u32>, part: Part) {
        // A match that has been called off gets no last view.
        self.open_match.take_if(|(info, _)| part.pairing != Pairing::Paired(info.id));
        let standings = mem::take(&mut self.rows);
        self.admit(|situation| {
            situation.stage = stage.map(|ms| Instant::now() + Duration::from_millis(ms.into()));
            situation.part = Some(part);
            situation.standings = standings;
        });
    }

    async fn take_view(&mut self, view: View) {
        let has_ended = view.game.ending().is_some();
        if let Some(info) = self.seat.take() {
            let is_new = self.open_match.as_ref().is_none_or(|(open, _)| *open != info);
            // Whoever returns is sent their last match again, in case they have missed its end.
            if is_new && has_ended {
                return;
            }
            self.admit(|situation| {
                situation.part.get_or_insert_default().pairing = Pairing::Paired(info.id)
            });
            if is_new {
                self.begin_match(info.clone()).await;
            }
            self.report(MatchEvent::Message(ServerMessage::Seated(info))).await;
        }
        self.report(MatchEvent::Message(ServerMessage::View(view))).await;
        self.open_match.take_if(|_| has_ended);
    }

    async fn begin_match(&mut self, info: MatchInfo) {
        let (mut game, channels) = Game::new(Mode::Online, MatchLength::Fixed);
        game.session.server_key = self.link.server_key();
        self.open_match = Some((info, channels));
        let _ = self.matches.send(Ok(game)).await;
    }

    /// Changes the situation, and notes that the entrant is in, as any part or seat shows.
    fn admit(&mut self, change: impl FnOnce(&mut Situation)) {
        self.is_sure = true;
        self.situation.send_modify(|situation| {
            situation.state = EntryState::Admitted;
            situation.server_key = self.link.server_key();
            change(situation);
        });
    }

    fn set(&self, state: EntryState) {
        self.situation.send_modify(|situation| situation.state = state);
    }

    async fn report(&mut self, event: MatchEvent) {
        if let Some((_, channels)) = &mut self.open_match {
            channels.report(event).await;
        }
    }
}
