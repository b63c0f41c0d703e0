//! A client's connection, from the end of its handshake until it closes.

use std::{
    sync::Arc,
    task::{Context, Poll},
};

use tictactoe_protocol::{
    rules::Refusal,
    wire::{ClientMessage, Rejection, SILENCE_LIMIT, ServerMessage, ToClient, WireError},
};
use tokio::time::{Instant, timeout};
use tracing::{Span, info};

use crate::{
    capacity::Permit,
    limits::{self, Allowance},
    refusals::Refusals,
};

pub(crate) struct Peer {
    pub(crate) id: u64,
    connection: ToClient,
    heard: Instant,
    /// How many more pings and refused messages it may send.
    useless: Allowance,
    flooding: bool,
    span: Span,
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
        connection: ToClient,
        socket: Permit,
        refusals: Arc<Refusals>,
    ) -> Self {
        Self {
            id,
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

    pub(crate) async fn flush(&mut self) -> Result<(), WireError> {
        self.connection.flush().await
    }

    pub(crate) fn refuse(&mut self, refusal: Refusal) {
        self.answer_useless(&ServerMessage::Refused(refusal));
    }

    fn answer_useless(&mut self, answer: &ServerMessage) {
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
            Poll::Ready(Ok(message)) => {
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
