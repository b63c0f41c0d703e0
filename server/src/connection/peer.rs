//! A client's connection, from the end of its handshake until it closes.

use std::{
    future::poll_fn,
    sync::Arc,
    task::{Context, Poll},
};

use tictactoe_protocol::{
    rules::Refusal,
    tls::Fingerprint,
    wire::{
        ClientMessage, FromClient, Rejection, SILENCE_LIMIT, ServerMessage, ToClient, WireError,
    },
};
use tokio::{
    task::yield_now,
    time::{Instant, timeout, timeout_at},
};
use tracing::{Span, info};

use crate::{
    connection::capacity::Permit,
    connection::refusals::Refusals,
    limits::{self, Allowance},
};

pub(crate) struct Peer {
    pub(crate) id: u64,
    pub(crate) key: Fingerprint,
    connection: ToClient,
    heard: Instant,
    /// How many more pings and refused messages it may send.
    useless: Allowance,
    flooding: bool,
    pub(crate) span: Span,
    refusals: Arc<Refusals>,
    _socket: Permit,
}

/// What came of listening to a peer. A ping has been answered already.
pub(crate) enum Heard {
    Message(ClientMessage),
    /// The connection is dead. Its owner may come back on another.
    Lost,
    /// The peer broke the rules, and should be [rejected](Peer::reject).
    Violation(Rejection),
}

impl Peer {
    pub(crate) fn new(
        id: u64,
        key: Fingerprint,
        connection: ToClient,
        socket: Permit,
        refusals: Arc<Refusals>,
    ) -> Self {
        Self {
            id,
            key,
            refusals,
            connection,
            heard: Instant::now(),
            useless: limits::USELESS_MESSAGES,
            flooding: false,
            span: Span::current(),
            _socket: socket,
        }
    }

    pub(crate) fn send(&mut self, message: &ServerMessage) {
        self.connection.send(message);
    }

    /// Starts counting its silence. A client does not ping before it has had its first answer.
    pub(crate) fn expect_pings(&mut self) {
        self.heard = Instant::now();
    }

    /// Sends more than the queue holds, by waiting for the peer whenever it is half full.
    pub(crate) async fn send_all(&mut self, messages: &[ServerMessage]) -> Result<(), WireError> {
        for message in messages {
            self.send(message);
            if self.connection.is_half_full() {
                self.connection.flush().await?;
                // A long list must not keep the thread from the matches.
                yield_now().await;
            }
        }
        self.connection.flush().await
    }

    pub(crate) fn refuse(&mut self, refusal: Refusal) {
        self.answer_useless(&ServerMessage::Refused(refusal));
    }

    /// Answers a message that changed nothing. Too many of those end the connection.
    pub(crate) fn answer_useless(&mut self, answer: &ServerMessage) {
        self.flooding |= !self.useless.spend(self.heard);
        self.send(answer);
    }

    /// When the peer will have been silent for too long. No timer is set: the owner must poll again by then.
    pub(crate) fn deadline(&self) -> Instant {
        self.heard + SILENCE_LIMIT
    }

    pub(crate) fn poll(&mut self, cx: &mut Context<'_>, now: Instant) -> Poll<Heard> {
        if self.flooding {
            return Poll::Ready(Heard::Violation(Rejection::TooManyRefusals));
        }
        let error = match self.connection.poll_receive(cx) {
            Poll::Ready(Ok(FromClient::Opening(_))) => {
                self.heard = now;
                self.refuse(Refusal::NotAsked);
                // Like a ping, it has been answered and shows only that the link works.
                return Poll::Ready(Heard::Message(ClientMessage::Ping));
            }
            Poll::Ready(Ok(FromClient::Message(message))) => {
                self.heard = now;
                if message == ClientMessage::Ping {
                    self.answer_useless(&ServerMessage::Pong);
                }
                return Poll::Ready(Heard::Message(message));
            }
            Poll::Ready(Err(error)) => error,
            Poll::Pending if now >= self.deadline() => WireError::Silent,
            Poll::Pending => return Poll::Pending,
        };
        info!(parent: &self.span, %error, "connection ended");
        Poll::Ready(if error.is_violation() {
            Heard::Violation(Rejection::BadMessage)
        } else {
            Heard::Lost
        })
    }

    /// Waits for a message or for the end, where the owner has no timer of its own.
    pub(crate) async fn listen(&mut self) -> Heard {
        loop {
            let deadline = self.deadline();
            if let Ok(heard) =
                timeout_at(deadline, poll_fn(|cx| self.poll(cx, Instant::now()))).await
            {
                return heard;
            }
        }
    }

    /// Says why, and closes.
    pub(crate) fn reject(mut self, reason: Rejection) {
        if self.refusals.note() {
            info!(parent: &self.span, %reason, "rejected");
        }
        self.send(&ServerMessage::Rejected(reason));
        tokio::spawn(self.close());
    }

    pub(crate) async fn close(self) {
        let _ = timeout(limits::CLOSE_TIME, self.connection.close()).await;
    }
}
