//! From an address to a server's first answer: connecting, trust, preambles and the opening message.

use std::time::Duration;

use tictactoe_protocol::{
    text::Address,
    tls::Fingerprint,
    wire::{ClientMessage, HANDSHAKE_TIME, ServerMessage, ToServer, Transport, preamble},
};
use tokio::time::timeout;

use crate::{
    error::{ConnectError, Error},
    memory::Settings,
    services::Services,
};

pub(super) const DIAL_TIME: Duration = Duration::from_secs(10);

/// Opens any number of connections to one server.
pub(crate) struct Dialer {
    services: Services,
    address: Address,
    /// The only key to accept: a hosted server's, or the one that the first connection met.
    /// Until there is one, the player's memory decides.
    key: Option<Fingerprint>,
}

pub(super) struct Opened {
    pub(super) connection: ToServer,
    pub(super) key: Fingerprint,
    pub(super) answer: ServerMessage,
}

impl Dialer {
    pub(crate) const fn new(
        services: Services,
        address: Address,
        key: Option<Fingerprint>,
    ) -> Self {
        Self { services, address, key }
    }

    pub(super) async fn open(
        &mut self,
        opening: &ClientMessage,
        dial_time: Duration,
    ) -> Result<Opened, Error> {
        let Services { network, memory } = &self.services;
        let (stream, key) = network.connect(&self.address, dial_time).await?;
        // The key is checked before the name, room code and token are sent.
        match self.key {
            Some(expected) if expected == key => {}
            Some(_) => return Err(Error::AnotherServer(self.address.clone())),
            None => memory.check_key(&self.address, key)?,
        }
        let greeted = timeout(HANDSHAKE_TIME, greet(stream, opening)).await;
        let (connection, answer) =
            greeted.unwrap_or(Err(ConnectError::NoAnswer)).map_err(|error| self.error(error))?;
        if self.key.is_none() {
            memory.trust(&self.address, key)?;
            // Losing the address costs little, and a damaged file was reported during setup.
            let _ = memory
                .remember(Settings { address: Some(self.address.clone()), ..Settings::default() });
            self.key = Some(key);
        }
        match answer {
            ServerMessage::Rejected(reason) => Err(Error::Rejected(reason)),
            answer => Ok(Opened { connection, key, answer }),
        }
    }

    pub(super) fn error(&self, error: ConnectError) -> Error {
        Error::Connect(self.address.clone(), error)
    }
}

async fn greet(
    mut stream: Box<dyn Transport>,
    opening: &ClientMessage,
) -> Result<(ToServer, ServerMessage), ConnectError> {
    preamble::write(&mut stream).await?;
    match preamble::read(&mut stream).await? {
        preamble::VERSION => {}
        other => return Err(ConnectError::Version(other)),
    }
    let mut connection = ToServer::new(stream);
    connection.send(opening);
    let answer = connection.receive().await?;
    Ok((connection, answer))
}
