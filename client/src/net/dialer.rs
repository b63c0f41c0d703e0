//! From nothing to a server's first answer: TCP, TLS, trust, preambles and the opening message.

use std::time::Duration;

use tictactoe_protocol::{
    text::Address,
    tls::{Connector, Fingerprint},
    wire::{ClientMessage, HANDSHAKE_TIME, ServerMessage, ToServer, WireError, preamble},
};
use tokio::time::timeout;

use super::tcp::{Dial, Tcp};
use crate::{
    error::{ChangedKey, ConnectError, Error},
    profile::{Profile, Settings},
};

pub(super) const DIAL_TIME: Duration = Duration::from_secs(10);

/// The way to one server, for any number of connections.
pub(crate) struct Dialer<D = Tcp> {
    pub(crate) address: Address,
    pub(crate) network: D,
    pub(crate) tls: Connector,
    pub(crate) trust: Trust,
}

#[derive(Clone, Debug)]
pub(crate) enum Trust {
    /// A key remembered for the address, or the first one seen there.
    Remembered(Profile),
    /// A hosted server's key, or the one that this game began with.
    Only(Fingerprint),
}

pub(super) struct Opened {
    pub(super) connection: ToServer,
    pub(super) key: Fingerprint,
    pub(super) answer: ServerMessage,
}

impl Dialer {
    pub(crate) fn new(address: Address, tls: Connector, trust: Trust) -> Self {
        Self { address, network: Tcp, tls, trust }
    }
}

impl<D: Dial> Dialer<D> {
    pub(super) async fn open(
        &mut self,
        opening: &ClientMessage,
        dial_time: Duration,
    ) -> Result<Opened, Error> {
        let dialled = timeout(dial_time, self.network.dial(&self.address)).await;
        let stream =
            dialled.unwrap_or(Err(ConnectError::TimedOut)).map_err(|error| self.error(error))?;
        let greeted = timeout(HANDSHAKE_TIME, self.greet(stream, opening)).await;
        let opened = greeted.unwrap_or_else(|_| Err(self.error(ConnectError::NoAnswer)))?;
        if let Trust::Remembered(profile) = &self.trust {
            profile.trust(&self.address, opened.key)?;
            // Only a convenience, and a damaged file is reported where it is read.
            let _ = profile.remember(Settings { name: None, address: Some(self.address.clone()) });
        }
        self.trust = Trust::Only(opened.key);
        match opened.answer {
            ServerMessage::Rejected(reason) => Err(Error::Rejected(reason)),
            _ => Ok(opened),
        }
    }

    async fn greet(&self, stream: D::Stream, opening: &ClientMessage) -> Result<Opened, Error> {
        let wire = |error: WireError| self.error(error.into());
        let (mut stream, key) = self.tls.connect(stream).await.map_err(wire)?;
        // Name, room code and token go to no one else.
        self.check(key)?;
        preamble::write(&mut stream).await.map_err(wire)?;
        match preamble::read(&mut stream).await.map_err(wire)? {
            preamble::VERSION => {}
            other => return Err(self.error(ConnectError::Version(other))),
        }
        let mut connection = ToServer::new(stream);
        connection.send(opening);
        let answer = connection.receive().await.map_err(wire)?;
        Ok(Opened { connection, key, answer })
    }

    fn check(&self, key: Fingerprint) -> Result<(), Error> {
        match &self.trust {
            Trust::Only(trusted) if *trusted == key => Ok(()),
            Trust::Only(_) => Err(Error::AnotherServer(self.address.clone())),
            Trust::Remembered(profile) => {
                let known = profile.keys_at(&self.address)?;
                if known.is_empty() || known.contains(&key) {
                    return Ok(());
                }
                let (address, file) = (self.address.clone(), profile.servers_file()?);
                Err(Error::ChangedKey(Box::new(ChangedKey { address, key, file })))
            }
        }
    }

    pub(super) fn error(&self, error: ConnectError) -> Error {
        Error::Connect(self.address.clone(), error)
    }
}
