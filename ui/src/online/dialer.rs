//! From an address to a server's first answer: connecting, trust, preambles and the opening message.

use std::time::Duration;

use tictactoe_protocol::{
    text::Address,
    tls::Fingerprint,
    wire::{HANDSHAKE_TIME, Opening, Rejection, ServerMessage, ToServer, Transport, preamble},
};
use tokio::time::timeout;

use super::backoff::Backoff;
use crate::{
    error::{ConnectError, Error},
    platform::{KeyCheck, Services, Settings},
};

const DIAL_TIME: Duration = Duration::from_secs(10);
/// Kept short, because TCP's own retries slow down, and a fresh attempt gets through sooner.
const REDIAL_TIME: Duration = Duration::from_secs(3);
/// An overloaded server may drop a handshake and accept the next, so a first connection retries.
const FIRST_ATTEMPTS: u32 = 7;

/// Opens any number of connections to one server.
pub(crate) struct Dialer {
    pub(super) services: Services,
    pub(super) backoff: Backoff,
    address: Address,
    /// The only key to accept: a hosted server's, or the key that the first connection met.
    /// Until then, the player's memory decides.
    key: Option<Fingerprint>,
}

pub(super) struct Opened {
    pub(super) connection: ToServer,
    pub(super) key: Fingerprint,
    pub(super) answer: ServerMessage,
}

impl Dialer {
    pub(crate) fn new(services: Services, address: Address, key: Option<Fingerprint>) -> Self {
        Self { services, backoff: Backoff::default(), address, key }
    }

    /// The first connection.
    pub(super) async fn connect(&mut self, opening: &Opening) -> Result<Opened, Error> {
        loop {
            match self.attempt(opening, DIAL_TIME).await {
                Err(Error::Connect(_, ConnectError::Handshake(error)))
                    if error.is_hangup() && self.backoff.attempts < FIRST_ATTEMPTS => {}
                outcome => {
                    self.backoff.reset();
                    return outcome;
                }
            }
        }
    }

    /// Tries until a connection is open, or until trying again could not help. The caller sets the time limit.
    pub(super) async fn reconnect(&mut self, opening: &Opening) -> Result<Opened, Error> {
        loop {
            match self.attempt(opening, REDIAL_TIME).await {
                Err(Error::Connect(_, error)) if !matches!(error, ConnectError::Version(_)) => {}
                Err(Error::Rejected(Rejection::ServerFull | Rejection::TooSlow)) => {}
                outcome => return outcome,
            }
        }
    }

    async fn attempt(&mut self, opening: &Opening, dial_time: Duration) -> Result<Opened, Error> {
        self.backoff.pause().await;
        let Services { network, memory } = &self.services;
        let (stream, key) = network.connect(&self.address, dial_time, self.key_check()).await?;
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

    fn key_check(&self) -> KeyCheck {
        let address = self.address.clone();
        let memory = self.services.memory.clone();
        let expected = self.key;
        Box::new(move |key| match expected {
            Some(expected) if expected == key => Ok(()),
            Some(_) => Err(Error::AnotherServer(address.clone())),
            None => memory.check_key(&address, key),
        })
    }

    pub(super) fn error(&self, error: ConnectError) -> Error {
        Error::Connect(self.address.clone(), error)
    }
}

async fn greet(
    mut stream: Box<dyn Transport>,
    opening: &Opening,
) -> Result<(ToServer, ServerMessage), ConnectError> {
    preamble::write(&mut stream).await?;
    let spoken = preamble::read(&mut stream).await?;
    if spoken != preamble::VERSION {
        return Err(ConnectError::Version(spoken));
    }
    let mut connection = ToServer::new(stream);
    connection.open(opening);
    let answer = connection.receive().await?;
    Ok((connection, answer))
}
