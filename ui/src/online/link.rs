//! A lasting link to a server, which pings when it is quiet and reconnects when it is lost.

use std::{future::pending, time::Duration};

use futures_util::{FutureExt, future::BoxFuture};
use tictactoe_protocol::{
    tls::Fingerprint,
    wire::{
        ClientMessage, Opening, PING_INTERVAL, SILENCE_LIMIT, ServerMessage, ToServer, View,
        WireError,
    },
};
use tokio::time::{Instant, sleep_until, timeout};

use super::dialer::{Dialed, Dialer};
use crate::error::Error;

/// How long a connection must last to count as a success, whose loss is retried with no pause.
const SETTLED: Duration = Duration::from_secs(1);
const CLOSE_TIME: Duration = Duration::from_secs(1);

/// A connection to a server that outlasts drops. It works only while [`next`](Self::next) is
/// awaited. To the server, dropping it is a lost connection.
pub(crate) struct Link {
    /// What the next connection opens with.
    pub(crate) opening: Opening,
    /// How long to try to reconnect. Without a limit, the link never gives up.
    pub(crate) reconnect_time: Option<Duration>,
    dialer: Dialer,
    state: LinkState,
}

enum LinkState {
    Dialing(BoxFuture<'static, Result<Dialed, Error>>),
    Open(Box<Heartbeat>),
    Failed,
}

pub(crate) enum LinkEvent {
    /// Anything but a pong, a probe or a rejection, which the link deals with.
    Message(ServerMessage),
    /// The link is reconnecting. The next message is the server's answer to the opening.
    Lost,
}

impl Link {
    pub(crate) fn new(dialer: Dialer, opening: Opening) -> Self {
        let state = LinkState::Dialing(dialer.clone().connect(opening.clone()).boxed());
        Self { opening, reconnect_time: None, dialer, state }
    }

    /// Waits for the next news. Nothing comes after an error. Cancel safe.
    pub(crate) async fn next(&mut self) -> Result<LinkEvent, Error> {
        let event = self.advance().await;
        if event.is_err() {
            self.state = LinkState::Failed;
        }
        event
    }

    async fn advance(&mut self) -> Result<LinkEvent, Error> {
        match &mut self.state {
            LinkState::Dialing(dialing) => {
                let Dialed { dialer, connection, answer } = dialing.await?;
                self.dialer = dialer;
                self.state = LinkState::Open(Box::new(Heartbeat::new(connection)));
                Ok(LinkEvent::Message(answer))
            }
            LinkState::Open(heartbeat) => match heartbeat.receive().await {
                Ok(ServerMessage::Rejected(reason)) => Err(Error::Rejected(reason)),
                Ok(message) => Ok(LinkEvent::Message(message)),
                Err(error) if error.is_violation() => Err(Error::BadServer(error)),
                Err(_) => {
                    if heartbeat.opened.elapsed() >= SETTLED {
                        self.dialer.reset_backoff();
                    }
                    // Even with no time to return, the server may not have noticed the loss yet.
                    let limit = self.reconnect_time.map(|time| time.max(SETTLED));
                    let dialing = self.dialer.clone().reconnect(self.opening.clone(), limit);
                    self.state = LinkState::Dialing(dialing.boxed());
                    Ok(LinkEvent::Lost)
                }
            },
            LinkState::Failed => pending().await,
        }
    }

    /// Queues `message`, or drops it if there is no connection just now.
    pub(crate) fn send(&mut self, message: &ClientMessage) {
        if let LinkState::Open(heartbeat) = &mut self.state {
            heartbeat.send(message);
        }
    }

    pub(crate) const fn is_connected(&self) -> bool {
        matches!(self.state, LinkState::Open(_))
    }

    /// The server's key, which is known once a message has come.
    pub(crate) const fn server_key(&self) -> Option<Fingerprint> {
        self.dialer.server_key()
    }

    /// Says `Leave` if there is a connection, and closes it.
    pub(crate) async fn leave(mut self) {
        self.send(&ClientMessage::Leave);
        if let LinkState::Open(heartbeat) = self.state {
            let _ = timeout(CLOSE_TIME, heartbeat.connection.close()).await;
        }
    }
}

/// One connection, and the times that say when to ping and when to give it up.
struct Heartbeat {
    connection: ToServer,
    opened: Instant,
    heard: Instant,
    sent: Instant,
    pinged: Instant,
    /// When the turn clock runs out. The server ends a turn only when it hears from that player, so
    /// an extra ping goes out then.
    time_up: Option<Instant>,
}

impl Heartbeat {
    fn new(connection: ToServer) -> Self {
        let now = Instant::now();
        Self { connection, opened: now, heard: now, sent: now, pinged: now, time_up: None }
    }

    fn send(&mut self, message: &ClientMessage) {
        self.connection.send(message);
        self.sent = Instant::now();
    }

    /// Waits for the next message that is no pong and no probe. Cancel safe.
    async fn receive(&mut self) -> Result<ServerMessage, WireError> {
        loop {
            // Any message shows that its sender is there, so a ping is due only if one side has been quiet.
            let ping_at = self.sent.min(self.heard.max(self.pinged)) + PING_INTERVAL;
            let ping_at = self.time_up.map_or(ping_at, |time_up| time_up.min(ping_at));
            tokio::select! {
                biased;
                received = self.connection.receive() => {
                    self.heard = Instant::now();
                    match received? {
                        ServerMessage::Pong => {}
                        ServerMessage::Probe => self.send(&ClientMessage::Present),
                        ServerMessage::View(view) => {
                            self.time_up = end_of_turn(&view);
                            return Ok(ServerMessage::View(view));
                        }
                        message => return Ok(message),
                    }
                }
                () = sleep_until(ping_at.min(self.heard + SILENCE_LIMIT)) => {
                    if self.heard.elapsed() >= SILENCE_LIMIT {
                        return Err(WireError::Silent);
                    }
                    self.send(&ClientMessage::Ping);
                    self.pinged = self.sent;
                    self.time_up.take_if(|time_up| *time_up <= self.pinged);
                }
            }
        }
    }
}

fn end_of_turn(view: &View) -> Option<Instant> {
    let ms = view.clock_ms.filter(|_| view.clock_runs())?;
    Some(Instant::now() + Duration::from_millis(u64::from(ms) + 1))
}
