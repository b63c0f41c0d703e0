//! The task that carries a game's messages to and from a server, across lost connections.

use std::time::Duration;

use fastrand::Rng;
use tictactoe_protocol::wire::{
    ClientMessage, PING_INTERVAL, Rejection, SILENCE_LIMIT, ServerMessage, ToServer, WireError,
};
use tokio::time::{Instant, sleep, sleep_until, timeout, timeout_at};

use super::{
    dialer::{DIAL_TIME, Dialer, Opened},
    tcp::{Dial, Tcp},
};
use crate::{
    error::{ConnectError, Error},
    game::Channels,
    state::Event,
};

/// Short, because the system's own retries soon grow further apart than a new attempt would be.
const REDIAL_TIME: Duration = Duration::from_secs(3);
/// A server that is besieged may cut a handshake short, and take the next.
const FIRST_ATTEMPTS: u32 = 7;
const SHORTEST_PAUSE: Duration = Duration::from_millis(100);
const LONGEST_PAUSE: Duration = Duration::from_secs(2);
/// A connection that lasts this long was a success, and the next loss is retried at once.
const SETTLED: Duration = Duration::from_secs(1);

pub(crate) struct Link<D = Tcp> {
    dialer: Dialer<D>,
    /// What the next connection opens with.
    opening: ClientMessage,
    grace: Duration,
    /// Since the last connection that settled.
    attempts: u32,
    rng: Rng,
    ping_at: Instant,
    /// The server calls time only on a player whom it hears, so one more ping goes out then.
    time_up: Option<Instant>,
}

impl<D: Dial> Link<D> {
    pub(crate) fn new(dialer: Dialer<D>, opening: ClientMessage, rng: Rng) -> Self {
        Self {
            dialer,
            opening,
            grace: Duration::ZERO,
            attempts: 0,
            rng,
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

    /// The first is made at once. The pauses are random, so that a crowd does not return in step.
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
        part(connection).await;
        Ok(())
    }

    fn next_ping(&self) -> Instant {
        self.time_up.map_or(self.ping_at, |time_up| time_up.min(self.ping_at))
    }

    /// Learns what a reconnection will need. Returns whether there is more to come.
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
                let left = view.clock_ms.filter(|_| view.clock_runs());
                self.time_up =
                    left.map(|ms| Instant::now() + Duration::from_millis(u64::from(ms) + 1));
            }
            ServerMessage::Rejected(_) => is_on = false,
            _ => {}
        }
        channels.report(Event::Message(message)).await;
        is_on
    }
}

async fn part(mut connection: ToServer) {
    connection.send(&ClientMessage::Leave);
    let _ = timeout(SETTLED, connection.close()).await;
}
