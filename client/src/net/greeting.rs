//! From a byte stream to a server's first answer.

use tictactoe_protocol::wire::{
    ClientMessage, ServerMessage, ToServer, Transport, WireError, preamble,
};
use tokio::io::AsyncWriteExt;

use crate::failure::ConnectError;

pub(super) async fn greet(
    mut stream: impl Transport,
    opening: &ClientMessage,
) -> Result<(ToServer, ServerMessage), ConnectError> {
    stream.write_all(&preamble::encode(preamble::VERSION)).await.map_err(WireError::from)?;
    match preamble::read(&mut stream).await? {
        preamble::VERSION => {}
        other => return Err(ConnectError::Version(other)),
    }
    let mut connection = ToServer::new(Box::new(stream));
    connection.send(opening);
    let answer = connection.receive().await?;
    Ok((connection, answer))
}
