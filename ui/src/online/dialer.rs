//! From an address to a server's first answer: connecting, trust, preambles and the opening message.

use std::time::Duration;

use tictactoe_protocol::{
    text::{Address, Destination, InviteCode},
    tls::Fingerprint,
    wire::{
        ClientMessage, HANDSHAKE_TIME, Opening, Rejection, ServerMessage, ToServer, Transport,
        preamble,
    },
};
use tokio::time::timeout;

use super::backoff::Backoff;
use crate::{
    error::{ConnectError, Error},
    platform::{Host, KeyCheck, Services, Settings},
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
    /// Whether a person looks at the lobby that is opened, and so counts among those who are there.
    pub(crate) is_onlooker: bool,
    address: Address,
    trust: Trust,
    /// Whether the last attempt got through to the server's machine or relay, and found no server there.
    pub(super) has_server_gone: bool,
    is_relayed: bool,
}

/// What decides whether the key that a connection meets is the server's.
#[derive(Clone)]
enum Trust {
    /// The keys that the player has met at this address before.
    Memory,
    /// An invitation's code. The address is not remembered, since strangers get it on other days.
    Code(InviteCode),
    /// A hosted server's key, or the key that the first connection met.
    Key(Fingerprint),
}

pub(super) struct Opened {
    pub(super) connection: ToServer,
    pub(super) key: Fingerprint,
    pub(super) answer: ServerMessage,
}

impl Dialer {
    pub(crate) fn new(services: Services, server: Destination) -> Self {
        Self {
            services,
            backoff: Backoff::default(),
            is_onlooker: false,
            address: server.address,
            has_server_gone: false,
            is_relayed: server.code.is_some(),
            trust: server.code.map_or(Trust::Memory, Trust::Code),
        }
    }

    /// For the player's own server.
    pub(crate) fn to_host(services: Services, host: &Host) -> Self {
        Self { trust: Trust::Key(host.key), ..Self::new(services, host.address.clone().into()) }
    }

    /// For a server that has shown `key` on another connection.
    pub(crate) fn with_key(self, key: Fingerprint) -> Self {
        Self { trust: Trust::Key(key), ..self }
    }

    /// The first connection.
    pub(super) async fn connect(&mut self, opening: &Opening) -> Result<Opened, Error> {
        loop {
            match self.attempt(opening, DIAL_TIME).await {
                Err(Error::Connect(_, ConnectError::Handshake(error)))
                    if error.is_hangup() && self.backoff.attempts < FIRST_ATTEMPTS => {}
                outcome => {
                    self.backoff.reset();
                    return outcome.map_err(|error| self.explain(error, opening));
                }
            }
        }
    }

    /// Puts a failure in terms of what this player can do about it.
    fn explain(&self, error: Error, opening: &Opening) -> Error {
        let is_guest = || self.services.network.player_id().is_ok_and(|id| id.is_guest());
        if matches!(error, Error::Rejected(Rejection::RoomFull)) && is_guest() {
            return Error::RoomFullForGuest;
        }
        // Someone who was sent a line cannot correct its address or room, but can ask for a new line.
        if !self.is_relayed {
            return error;
        }
        let has_given_code = !matches!(opening, Opening::Scores { .. });
        match error {
            Error::Connect(address, why) if self.finds_no_server(&why) => Error::NoHost(address),
            Error::Rejected(Rejection::WrongRoom) if has_given_code => Error::OldCode,
            error => error,
        }
    }

    /// Whether `error` shows that the player's own network works. A relay picks up even for a host
    /// who has dropped off, and may have given the port to another service.
    const fn finds_no_server(&self, error: &ConnectError) -> bool {
        match error {
            ConnectError::Refused => true,
            ConnectError::NoAnswer | ConnectError::Handshake(_) => self.is_relayed,
            _ => false,
        }
    }

    /// Tries until a connection is open, or until trying again could not help. The caller sets the time limit.
    pub(super) async fn reconnect(&mut self, opening: &Opening) -> Result<Opened, Error> {
        self.has_server_gone = false;
        loop {
            match self.attempt(opening, REDIAL_TIME).await {
                Err(Error::Connect(_, error)) if !matches!(error, ConnectError::Version(_)) => {
                    self.has_server_gone = self.finds_no_server(&error);
                }
                Err(Error::Rejected(Rejection::ServerFull | Rejection::TooSlow)) => {
                    self.has_server_gone = false;
                }
                outcome => return outcome,
            }
        }
    }

    async fn attempt(&mut self, opening: &Opening, dial_time: Duration) -> Result<Opened, Error> {
        self.backoff.pause().await;
        let Services { network, memory } = &self.services;
        let (stream, key) = network.connect(&self.address, dial_time, self.key_check()).await?;
        let greeted = timeout(HANDSHAKE_TIME, greet(stream, opening, self.is_onlooker)).await;
        let (connection, answer) =
            greeted.unwrap_or(Err(ConnectError::NoAnswer)).map_err(|error| self.error(error))?;
        if matches!(self.trust, Trust::Memory) {
            memory.trust(&self.address, key)?;
            // Losing the address costs little, and a damaged file was reported during setup.
            let _ = memory
                .remember(Settings { address: Some(self.address.clone()), ..Settings::default() });
        }
        self.trust = Trust::Key(key);
        match answer {
            ServerMessage::Rejected(reason) => Err(Error::Rejected(reason)),
            answer => Ok(Opened { connection, key, answer }),
        }
    }

    fn key_check(&self) -> KeyCheck {
        let address = self.address.clone();
        let memory = self.services.memory.clone();
        let trust = self.trust.clone();
        Box::new(move |key| match &trust {
            Trust::Memory => memory.check_key(&address, key),
            Trust::Code(code) if code.fits(key) => Ok(()),
            Trust::Code(_) => Err(Error::NotTheHost(address.clone())),
            Trust::Key(expected) if *expected == key => Ok(()),
            Trust::Key(_) => Err(Error::AnotherServer(address.clone())),
        })
    }

    pub(super) fn error(&self, error: ConnectError) -> Error {
        Error::Connect(self.address.clone(), error)
    }
}

async fn greet(
    mut stream: Box<dyn Transport>,
    opening: &Opening,
    is_onlooker: bool,
) -> Result<(ToServer, ServerMessage), ConnectError> {
    preamble::write(&mut stream).await?;
    let spoken = preamble::read(&mut stream).await?;
    if spoken != preamble::VERSION {
        return Err(ConnectError::Version(spoken));
    }
    let mut connection = ToServer::new(stream);
    connection.open(opening);
    // Sent with the opening, so that even the first list has the whole count.
    if is_onlooker {
        connection.send(&ClientMessage::Present);
    }
    let answer = connection.receive().await?;
    Ok((connection, answer))
}
