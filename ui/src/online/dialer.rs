//! From an address to a server's first answer: connecting, trust, preambles and the opening message.

use std::time::Duration;

use fastrand::Rng;
use tictactoe_protocol::{
    text::{Address, Destination, InviteCode},
    tls::Fingerprint,
    wire::{
        ClientMessage, HANDSHAKE_TIME, Opening, Rejection, ServerMessage, ToServer, Transport,
        preamble,
    },
};
use tokio::{
    sync::watch,
    time::{sleep, timeout},
};

use crate::{
    error::{ConnectError, Error},
    platform::{Host, KeyCheck, Reach, RelayState, Services, Settings},
};

const DIAL_TIME: Duration = Duration::from_secs(10);
/// The timeout of a later attempt. TCP's own retries slow down, so a fresh attempt gets through sooner.
const REDIAL_TIME: Duration = Duration::from_secs(3);
/// How often a first connection is tried. An overloaded server may drop a handshake and accept the next.
const FIRST_ATTEMPTS: u32 = 7;
const SHORTEST_PAUSE: Duration = Duration::from_millis(100);
const LONGEST_PAUSE: Duration = Duration::from_secs(2);

/// Opens connections to one server.
#[derive(Clone)]
pub(crate) struct Dialer {
    services: Services,
    /// Whether a person looks at the lobby that is opened, and so counts among those who are there.
    pub(crate) is_onlooker: bool,
    address: Address,
    trust: Trust,
    /// How friends reach the server, if it is the player's own.
    own_reach: Option<watch::Receiver<Reach>>,
    /// The attempts since the last success. The pause before the next grows with them.
    attempts: u32,
    rng: Rng,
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

pub(super) struct Dialed {
    /// The dialer for the next connection. It trusts only the key that this one met.
    pub(super) dialer: Dialer,
    pub(super) connection: ToServer,
    pub(super) answer: ServerMessage,
}

impl Dialer {
    pub(crate) fn new(services: Services, server: Destination) -> Self {
        Self {
            services,
            is_onlooker: false,
            address: server.address,
            trust: server.code.map_or(Trust::Memory, Trust::Code),
            own_reach: None,
            attempts: 0,
            rng: Rng::new(),
        }
    }

    /// A dialer for the player's own server.
    pub(crate) fn to_host(services: Services, host: &Host) -> Self {
        let dialer = Self::new(services, host.address.clone().into());
        Self { trust: Trust::Key(host.key), own_reach: Some(host.reach.clone()), ..dialer }
    }

    pub(super) const fn server_key(&self) -> Option<Fingerprint> {
        let Trust::Key(key) = self.trust else { return None };
        Some(key)
    }

    pub(super) const fn reset_backoff(&mut self) {
        self.attempts = 0;
    }

    /// Opens the first connection.
    pub(super) async fn connect(mut self, opening: Opening) -> Result<Dialed, Error> {
        // A host takes a seat only once there is a line to send, which takes a moment with a relay.
        if let Some(reach) = &mut self.own_reach {
            let _ = reach.wait_for(|reach| !matches!(reach.relay, Some(RelayState::Opening))).await;
            reach.borrow().check_relay()?;
        }
        loop {
            match self.attempt(&opening, DIAL_TIME).await {
                Ok((connection, answer)) => {
                    self.reset_backoff();
                    return Ok(Dialed { dialer: self, connection, answer });
                }
                Err(Error::Connect(_, ConnectError::Handshake(error)))
                    if error.is_hangup() && self.attempts < FIRST_ATTEMPTS => {}
                Err(error) => return Err(self.explain(error)),
            }
        }
    }

    /// Puts a failure in terms of what this player can do about it.
    fn explain(&self, error: Error) -> Error {
        use ConnectError::{Handshake, NoAnswer, Refused};

        match (error, &self.trust) {
            (Error::Rejected(Rejection::RoomFull), _)
                if self.services.network.is_known_by_address() =>
            {
                Error::RoomFullForGuest
            }
            // A relay picks up even for a host who has dropped off, and may have given the port away.
            (Error::Connect(address, Refused | NoAnswer | Handshake(_)), Trust::Code(_)) => {
                Error::NoHost(address)
            }
            (error, _) => error,
        }
    }

    /// Tries until a connection is open, the `limit` is up, or trying again could not help.
    pub(super) async fn reconnect(
        mut self,
        opening: Opening,
        limit: Option<Duration>,
    ) -> Result<Dialed, Error> {
        let retrying = async {
            loop {
                match self.attempt(&opening, REDIAL_TIME).await {
                    Err(Error::Connect(_, why)) if !matches!(why, ConnectError::Version(_)) => {}
                    Err(Error::Rejected(Rejection::ServerFull | Rejection::TooSlow)) => {}
                    outcome => return outcome,
                }
            }
        };
        let outcome = timeout(limit.unwrap_or(Duration::MAX), retrying).await;
        let (connection, answer) = outcome.unwrap_or(Err(Error::Lost))?;
        Ok(Dialed { dialer: self, connection, answer })
    }

    /// Waits until the next attempt is due. The pause is random, so that a crowd does not return
    /// all at once.
    async fn back_off(&mut self) {
        if self.attempts > 0 {
            let longest = LONGEST_PAUSE.min(SHORTEST_PAUSE * (1 << self.attempts.min(8)));
            sleep(longest.mul_f64(self.rng.f64())).await;
        }
        self.attempts = self.attempts.saturating_add(1);
    }

    async fn attempt(
        &mut self,
        opening: &Opening,
        dial_time: Duration,
    ) -> Result<(ToServer, ServerMessage), Error> {
        self.back_off().await;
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
            answer => Ok((connection, answer)),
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
