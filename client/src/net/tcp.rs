//! From an address to a TCP connection.

use std::{
    io,
    net::{Ipv4Addr, Ipv6Addr, SocketAddr},
    time::Duration,
};

use futures_util::{StreamExt, stream::FuturesUnordered};
use tictactoe_protocol::{text::Address, wire::Transport};
use tokio::{
    net::{TcpStream, lookup_host},
    time::timeout,
};

use crate::error::ConnectError;

/// How long one of a host's addresses is tried alone before the next joins in, as in RFC 8305.
const HEAD_START: Duration = Duration::from_millis(250);

/// Where connections lead: over TCP, or through a simulated network.
pub(crate) trait Dial: Send + Sync + 'static {
    type Stream: Transport;

    fn dial(
        &self,
        address: &Address,
    ) -> impl Future<Output = Result<Self::Stream, ConnectError>> + Send;
}

pub(crate) struct Tcp;

impl Dial for Tcp {
    type Stream = TcpStream;

    async fn dial(&self, address: &Address) -> Result<TcpStream, ConnectError> {
        first_to_answer(address).await
    }
}

async fn first_to_answer(address: &Address) -> Result<TcpStream, ConnectError> {
    let mut untried = resolve(address).await?.into_iter();
    let mut attempts = FuturesUnordered::new();
    let mut reason = ConnectError::UnknownHost;
    loop {
        attempts.extend(untried.next().map(TcpStream::connect));
        match timeout(HEAD_START, attempts.next()).await {
            Ok(Some(Ok(stream))) => {
                // Without this, a move waits 40 ms for the acknowledgement of the one before.
                let _ = stream.set_nodelay(true);
                return Ok(stream);
            }
            // A refusal says more than a missing route in the other family.
            Ok(Some(Err(_))) if matches!(reason, ConnectError::Refused) => {}
            Ok(Some(Err(error))) => reason = explain(error),
            Ok(None) => return Err(reason),
            Err(_) => {}
        }
    }
}

async fn resolve(address: &Address) -> Result<Vec<SocketAddr>, ConnectError> {
    let port = address.port();
    match address.host() {
        // Many hosts files list only one of the two.
        None | Some("localhost") => {
            Ok(vec![(Ipv4Addr::LOCALHOST, port).into(), (Ipv6Addr::LOCALHOST, port).into()])
        }
        Some(host) => {
            Ok(lookup_host((host, port)).await.map_err(|_| ConnectError::UnknownHost)?.collect())
        }
    }
}

fn explain(error: io::Error) -> ConnectError {
    match error.kind() {
        io::ErrorKind::ConnectionRefused => ConnectError::Refused,
        io::ErrorKind::TimedOut => ConnectError::TimedOut,
        _ => ConnectError::Unreachable(error),
    }
}
