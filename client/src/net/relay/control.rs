//! The connection that holds a port on the relay, and on which the relay announces visitors.

use std::{net::SocketAddr, time::Duration};

use tictactoe_ui::ConnectError;
use tokio::{
    net::TcpStream,
    time::{Interval, MissedTickBehavior, interval, timeout},
};

use super::{
    error::RelayFailure,
    message::{self, FrameReader, FromRelay, ReadError, ToRelay},
};

/// How long a relay may be silent. It sends a heartbeat twice a second.
const SILENCE_LIMIT: Duration = Duration::from_secs(5);
/// The least time between two messages, so that a flood of them cannot keep the processor busy.
const PACE: Duration = Duration::from_millis(2);

pub(super) struct ControlConnection {
    pub(super) port: u16,
    /// The machine that has our visitors. A relay's name may stand for several.
    pub(super) relay: SocketAddr,
    messages: FrameReader<TcpStream>,
    pace: Interval,
}

impl ControlConnection {
    /// Asks for `port`, or with 0 for any, on a new connection to the relay.
    pub(super) async fn open(mut stream: TcpStream, port: u16) -> Result<Self, RelayFailure> {
        let broken = |error| RelayFailure::NoRelay(ConnectError::Unreachable(error));
        let relay = stream.peer_addr().map_err(broken)?;
        // The relay never reads this connection again, so it frees the port soonest after a reset.
        stream.set_zero_linger().map_err(broken)?;
        message::send(&mut stream, &ToRelay::Hello(port)).await.map_err(broken)?;

        let mut messages = FrameReader::new(stream);
        match next(&mut messages).await.map_err(RelayFailure::NotARelay)? {
            FromRelay::Hello(port @ 1..) => {
                let mut pace = interval(PACE);
                pace.set_missed_tick_behavior(MissedTickBehavior::Delay);
                Ok(Self { port, relay, messages, pace })
            }
            FromRelay::Challenge(_) => Err(RelayFailure::WantsSecret),
            FromRelay::Error(remark) => Err(RelayFailure::NoPort(remark)),
            _ => Err(RelayFailure::NotARelay(ReadError::Malformed)),
        }
    }

    /// Waits for the next message. That is a visitor's id, or `None` for a heartbeat.
    pub(super) async fn next(&mut self) -> Result<Option<String>, ReadError> {
        self.pace.tick().await;
        match next(&mut self.messages).await? {
            FromRelay::Heartbeat => Ok(None),
            FromRelay::Connection(id) => Ok(Some(id)),
            _ => Err(ReadError::Malformed),
        }
    }
}

async fn next(messages: &mut FrameReader<TcpStream>) -> Result<FromRelay, ReadError> {
    timeout(SILENCE_LIMIT, messages.next()).await.unwrap_or(Err(ReadError::Silent))
}
