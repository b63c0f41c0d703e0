//! The task that carries a game's messages to and from a server, across lost connections.

use std::time::Duration;

use futures_util::future::OptionFuture;
use tictactoe_protocol::wire::{ClientMessage, Opening, Rejection, ServerMessage, WireError};
use tokio::time::{Instant, sleep_until, timeout};

use super::{
    backoff::SETTLED,
    dialer::{Dialer, Opened},
    heartbeat::Heartbeat,
};
use crate::{
    error::Error,
    play::{Channels, Event},
};

pub(crate) struct Link {
    dialer: Dialer,
    /// What the next connection opens with.
    opening: Opening,
    grace: Duration,
    /// When the turn clock reaches zero. The server only ends a turn when it hears from that
    /// player, so an extra ping goes out then.
    time_up: Option<Instant>,
}

impl Link {
    pub(crate) const fn new(dialer: Dialer, opening: Opening) -> Self {
        Self { dialer, opening, grace: Duration::ZERO, time_up: None }
    }

    pub(crate) async fn run(mut self, mut channels: Channels) {
        if let Err(error) = self.connect_and_carry(&mut channels).await {
            channels.report(Event::Failed(error)).await;
        }
    }

    async fn connect_and_carry(&mut self, channels: &mut Channels) -> Result<(), Error> {
        let Some(opened) = channels.unless_left(self.dialer.connect(&self.opening)).await else {
            return Ok(());
        };
        let mut opened = opened?;
        if opened.answer == ServerMessage::Tournament {
            return Err(Error::Tournament);
        }
        channels.report(Event::Connected(opened.key)).await;
        loop {
            let began = Instant::now();
            match self.carry(opened, channels).await {
                Ok(()) => return Ok(()),
                Err(error) if error.is_violation() => return Err(Error::BadServer(error)),
                Err(_) => channels.report(Event::LinkLost).await,
            }
            self.dialer.backoff.note_loss(began);
            match channels.unless_left(self.reconnect()).await {
                Some(again) => opened = again?,
                None => return Ok(()),
            }
        }
    }

    async fn reconnect(&mut self) -> Result<Opened, Error> {
        let returning = self.dialer.reconnect(&self.opening);
        // Even with no grace, the server may not have noticed the loss yet.
        match timeout(self.grace.max(SETTLED), returning).await {
            Err(_) if self.dialer.has_server_gone => Err(Error::Gone),
            Err(_) => Err(Error::Lost),
            Ok(Err(Error::Rejected(Rejection::NoMatch))) => Err(Error::MissedTheEnd),
            Ok(outcome) => outcome,
        }
    }

    /// Returns `Ok` once the game has nothing more to say or hear.
    async fn carry(&mut self, opened: Opened, channels: &mut Channels) -> Result<(), WireError> {
        let mut connection = Heartbeat::new(opened.connection);
        let mut is_on = self.pass_on(opened.answer, channels).await;
        while is_on {
            tokio::select! {
                biased;
                intent = channels.intents.recv() => match intent {
                    Some(message) => connection.send(&message),
                    None => break,
                },
                received = connection.receive() => match received? {
                    ServerMessage::Probe => connection.send(&ClientMessage::Present),
                    message => is_on = self.pass_on(message, channels).await,
                },
                Some(()) = OptionFuture::from(self.time_up.map(sleep_until)) => {
                    self.time_up = None;
                    connection.send(&ClientMessage::Ping);
                }
            }
        }
        connection.leave().await;
        Ok(())
    }

    /// Hands a message to the game, noting what a reconnection will need. Returns whether more will come.
    async fn pass_on(&mut self, message: ServerMessage, channels: &Channels) -> bool {
        let mut is_on = true;
        match &message {
            ServerMessage::Waiting(terms) => self.grace = terms.grace(),
            ServerMessage::Seated(info) => {
                self.grace = info.terms.grace();
                match &mut self.opening {
                    // From here on, a server that has forgotten the seat must not start a new match.
                    &mut Opening::Seek { token, .. } => self.opening = Opening::Resume(token),
                    Opening::Watch { id, .. } => *id = Some(info.id),
                    _ => {}
                }
            }
            ServerMessage::View(view) => {
                is_on = view.game.ending().is_none();
                self.time_up = match view.clock_ms {
                    Some(ms) if view.clock_runs() => {
                        Some(Instant::now() + Duration::from_millis(u64::from(ms) + 1))
                    }
                    _ => None,
                };
            }
            ServerMessage::Rejected(_) => is_on = false,
            _ => {}
        }
        channels.report(Event::Message(message)).await;
        is_on
    }
}
