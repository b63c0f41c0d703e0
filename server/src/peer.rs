//! A client's connection, from the end of its handshake until it closes.

use std::{
    task::{Context, Poll, ready},
    time::Duration,
};

use tictactoe_protocol::{
    text::Name,
    wire::{ClientMessage, Rejection, ServerMessage, ToClient},
};
use tokio::time::timeout;
use tracing::{Span, info};

/// How long a client has to take its last messages.
pub(crate) const CLOSE_TIME: Duration = Duration::from_secs(1);

/// A player who has asked for a match.
pub(crate) struct Guest {
    pub(crate) peer: Peer,
    pub(crate) name: Name,
}

pub(crate) struct Peer {
    connection: ToClient,
    span: Span,
}

impl Peer {
    pub(crate) fn new(connection: ToClient) -> Self {
        Self { connection, span: Span::current() }
    }

    pub(crate) fn send(&mut self, message: &ServerMessage) {
        self.connection.send(message);
    }

    /// The next message, or `None` once the connection is of no more use.
    pub(crate) fn poll_message(&mut self, cx: &mut Context<'_>) -> Poll<Option<ClientMessage>> {
        let received = ready!(self.connection.poll_receive(cx)).inspect_err(|error| {
            info!(parent: &self.span, %error, "connection ended");
            if error.is_violation() {
                self.connection.send(&ServerMessage::Rejected(Rejection::BadMessage));
            }
        });
        Poll::Ready(received.ok())
    }

    /// Says why, and closes.
    pub(crate) fn reject(mut self, reason: Rejection) {
        info!(parent: &self.span, %reason, "rejected");
        self.send(&ServerMessage::Rejected(reason));
        tokio::spawn(self.close());
    }

    pub(crate) async fn close(self) {
        let _ = timeout(CLOSE_TIME, self.connection.close()).await;
    }
}
