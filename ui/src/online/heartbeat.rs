//! A connection that pings when it is quiet, and notices when the server is gone.

use std::time::Duration;

use tictactoe_protocol::wire::{
    ClientMessage, PING_INTERVAL, SILENCE_LIMIT, ServerMessage, ToServer, WireError,
};
use tokio::time::{Instant, sleep_until, timeout};

const CLOSE_TIME: Duration = Duration::from_secs(1);

pub(super) struct Heartbeat {
    connection: ToServer,
    heard: Instant,
    sent: Instant,
    pinged: Instant,
}

impl Heartbeat {
    pub(super) fn new(connection: ToServer) -> Self {
        let now = Instant::now();
        Self { connection, heard: now, sent: now, pinged: now }
    }

    pub(super) fn send(&mut self, message: &ClientMessage) {
        self.connection.send(message);
        self.sent = Instant::now();
    }

    /// Waits for the next message that is no pong. Cancelling the wait loses nothing.
    pub(super) async fn receive(&mut self) -> Result<ServerMessage, WireError> {
        loop {
            // Any message shows that its sender is there, so a ping is due only if one side has been quiet.
            let ping_at = self.sent.min(self.heard.max(self.pinged)) + PING_INTERVAL;
            tokio::select! {
                biased;
                received = self.connection.receive() => {
                    self.heard = Instant::now();
                    if !matches!(received, Ok(ServerMessage::Pong)) {
                        return received;
                    }
                }
                () = sleep_until(ping_at.min(self.heard + SILENCE_LIMIT)) => {
                    if self.heard.elapsed() >= SILENCE_LIMIT {
                        return Err(WireError::Silent);
                    }
                    self.send(&ClientMessage::Ping);
                    self.pinged = self.sent;
                }
            }
        }
    }

    /// Says Leave, and closes.
    pub(super) async fn leave(mut self) {
        self.send(&ClientMessage::Leave);
        let _ = timeout(CLOSE_TIME, self.connection.close()).await;
    }
}
