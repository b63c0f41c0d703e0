//! The task that carries a game's messages to and from a server.

use std::time::Duration;

use tictactoe_protocol::{text::Address, wire::ClientMessage};
use tokio::time::timeout;

use super::{dial::dial, greeting::greet};
use crate::{
    failure::{ConnectError, Failure},
    game::Line,
    state::Event,
};

const CONNECT_TIME: Duration = Duration::from_secs(10);

pub(crate) async fn link(address: Address, opening: ClientMessage, mut line: Line) {
    if let Err(failure) = carry(address, opening, &mut line).await {
        line.report(Event::Failed(failure)).await;
    }
}

async fn carry(address: Address, opening: ClientMessage, line: &mut Line) -> Result<(), Failure> {
    let connect = timeout(CONNECT_TIME, async { greet(dial(&address).await?, &opening).await });
    let connected = tokio::select! {
        connected = connect => connected.unwrap_or(Err(ConnectError::TimedOut)),
        _ = line.intents.recv() => return Ok(()),
    };
    let (mut connection, first) = connected.map_err(|error| Failure::Connect(address, error))?;
    line.report(Event::Message(first)).await;
    loop {
        tokio::select! {
            intent = line.intents.recv() => match intent {
                Some(message) => connection.send(&message),
                None => break,
            },
            received = connection.receive() => match received {
                Ok(message) => line.report(Event::Message(message)).await,
                Err(error) if error.is_violation() => return Err(Failure::BadServer(error)),
                Err(error) => return Err(Failure::Lost(error)),
            },
        }
    }
    connection.send(&ClientMessage::Leave);
    connection.close().await;
    Ok(())
}
