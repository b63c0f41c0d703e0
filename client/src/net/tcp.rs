//! From an address to a TCP connection.

use std::{
    io,
    net::{Ipv4Addr, Ipv6Addr, SocketAddr},
    time::Duration,
};

use futures_util::{StreamExt, stream::FuturesUnordered};
use tictactoe_protocol::text::Address;
use tictactoe_ui::ConnectError;
use tokio::{
    net::{TcpStream, lookup_host},
    time::timeout,
};

/// How long one of a host's addresses is tried alone before the next joins in, as in RFC 8305.
const HEAD_START: Duration = Duration::from_millis(250);

/// Connects to the first of the host's addresses that answers.
pub(super) async fn connect(address: &Address) -> Result<TcpStream, ConnectError> {
    let mut untried = resolve(address).await?.into_iter();
    let mut attempts = FuturesUnordered::new();
    let mut reason = ConnectError::UnknownHost;
    loop {
        attempts.extend(untried.next().map(TcpStream::connect));
        match timeout(HEAD_START, attempts.next()).await {
            Ok(Some(Ok(stream))) => {
                // Without this, a move waits 40 ms for the acknowledgement of the move before.
                let _ = stream.set_nodelay(true);
                return Ok(stream);
            }
            // "Refused" over IPv4 is a more useful reason than "no route" over IPv6, so "refused" is kept.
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
        // Many hosts files list only one of the two loopback addresses.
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
