//! The task that carries a game's messages to and from a server, across lost connections.

use std::time::Duration;

use fastrand::Rng;
use tictactoe_protocol::wire::{
    ClientMessage, PING_INTERVAL, Rejection, SILENCE_LIMIT, ServerMessage, ToServer, WireError,
};
use tokio::time::{Instant, sleep, sleep_until, timeout, timeout_at};

use super::dialer::{DIAL_TIME, Dialer, Opened};
use crate::{
    channels::Channels,
    error::{ConnectError, Error},
    state::Event,
};

/// Kept short, because TCP's own retries slow down, and a fresh attempt gets through sooner.
const REDIAL_TIME: Duration = Duration::from_secs(3);
/// An overloaded server may drop a handshake and accept the next, so the first connection retries.
const FIRST_ATTEMPTS: u32 = 7;
const SHORTEST_PAUSE: Duration = Duration::from_millis(100);
const LONGEST_PAUSE: Duration = Duration::from_secs(2);
/// A connection that lasts this long was a success, and the next loss is retried at once.
const SETTLED: Duration = Duration::from_secs(1);

pub(crate) struct Link {
    dialer: Dialer,
    /// What the next connection opens with.
    opening: ClientMessage,
    grace: Duration,
    /// Attempts to connect since the last connection that lasted.
    attempts: u32,
    rng: Rng,
    ping_at: Instant,
    /// When the turn clock reaches zero. The server only ends a turn when it hears from that
    /// player, so an extra ping goes out then.
    time_up: Option<Instant>,
}

impl Link {
    pub(crate) fn new(dialer: Dialer, opening: ClientMessage) -> Self {
        Self {
            dialer,
            opening,
            grace: Duration::ZERO,
            attempts: 0,
            rng: Rng::new(),
            ping_at: Instant::now(),
            time_up: None,
        }
    }

    pub(crate) async fn run(mut self, mut channels: Channels) {
        if let Err(error) = self.connect_and_carry(&mut channels).await {
            channels.report(Event::Failed(error)).await;
        }
    }

    async fn connect_and_carry(&mut self, channels: &mut Channels) -> Result<(), Error> {
        let Some(mut opened) = channels.unless_left(self.connect()).await.transpose()? else {
            return Ok(());
        };
        channels.report(Event::Connected(opened.key)).await;
        loop {
            let began = Instant::now();
            match self.carry(opened, channels).await {
                Ok(()) => return Ok(()),
                Err(error) if error.is_violation() => return Err(Error::BadServer(error)),
                Err(_) => channels.report(Event::LinkLost).await,
            }
            if began.elapsed() >= SETTLED {
                self.attempts = 0;
            }
            match channels.unless_left(self.reconnect()).await {
                Some(again) => opened = again?,
                None => return Ok(()),
            }
        }
    }

    async fn connect(&mut self) -> Result<Opened, Error> {
        loop {
            match self.attempt(DIAL_TIME).await {
                Err(Error::Connect(_, ConnectError::Handshake(error)))
                    if error.is_hangup() && self.attempts < FIRST_ATTEMPTS => {}
                outcome => {
                    self.attempts = 0;
                    return outcome;
                }
            }
        }
    }

    async fn reconnect(&mut self) -> Result<Opened, Error> {
        // Even with no grace, the server may not have noticed the loss yet.
        let deadline = Instant::now() + self.grace.max(SETTLED);
        loop {
            match timeout_at(deadline, self.attempt(REDIAL_TIME)).await {
                Err(_) => return Err(Error::Lost),
                Ok(Err(Error::Connect(_, error))) if !matches!(error, ConnectError::Version(_)) => {
                }
                Ok(Err(Error::Rejected(Rejection::ServerFull | Rejection::TooSlow))) => {}
                Ok(Err(Error::Rejected(Rejection::NoMatch))) => {
                    return Err(Error::MissedTheEnd);
                }
                Ok(outcome) => return outcome,
            }
        }
    }

    /// Only the first attempt is made at once. Random pauses keep a crowd from returning all together.
    async fn attempt(&mut self, dial_time: Duration) -> Result<Opened, Error> {
        if self.attempts > 0 {
            let longest = LONGEST_PAUSE.min(SHORTEST_PAUSE * (1 << self.attempts.min(8)));
            sleep(longest.mul_f64(self.rng.f64())).await;
        }
        self.attempts = self.attempts.saturating_add(1);
        self.dialer.open(&self.opening, dial_time).await
    }

    /// Returns `Ok` once the game has nothing more to say or hear.
    async fn carry(&mut self, opened: Opened, channels: &mut Channels) -> Result<(), WireError> {
        let Opened { mut connection, answer, .. } = opened;
        let mut heard = Instant::now();
        self.ping_at = heard + PING_INTERVAL;
        let mut is_on = self.pass_on(answer, channels).await;
        while is_on {
            tokio::select! {
                biased;
                intent = channels.intents.recv() => match intent {
                    Some(message) => connection.send(&message),
                    None => break,
                },
                received = connection.receive() => {
                    heard = Instant::now();
                    is_on = self.pass_on(received?, channels).await;
                }
                () = sleep_until((heard + SILENCE_LIMIT).min(self.next_ping())) => {
                    if heard.elapsed() >= SILENCE_LIMIT {
                        return Err(WireError::Silent);
                    }
                    connection.send(&ClientMessage::Ping);
                    self.ping_at = Instant::now() + PING_INTERVAL;
                    self.time_up.take_if(|at| *at <= Instant::now());
                }
            }
        }
        leave(connection).await;
        Ok(())
    }

    fn next_ping(&self) -> Instant {
        self.time_up.map_or(self.ping_at, |time_up| time_up.min(self.ping_at))
    }

    /// Hands a message to the game, noting what a reconnection will need. Returns whether more will come.
    async fn pass_on(&mut self, message: ServerMessage, channels: &Channels) -> bool {
        let mut is_on = true;
        match &message {
            ServerMessage::Pong => return true,
            ServerMessage::Waiting(terms) => self.grace = terms.grace(),
            ServerMessage::Seated(info) => {
                self.grace = info.terms.grace();
                match &mut self.opening {
                    // From here on, a server that has forgotten the seat must not start a new match.
                    &mut ClientMessage::Join { token, .. } => {
                        self.opening = ClientMessage::Resume(token)
                    }
                    ClientMessage::Watch { id, .. } => *id = Some(info.id),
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

async fn leave(mut connection: ToServer) {
    connection.send(&ClientMessage::Leave);
    let _ = timeout(SETTLED, connection.close()).await;
}
