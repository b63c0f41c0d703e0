//! A tunnel from a port on a relay to the host's own server, for a friend who cannot reach this machine.
//!
//! The relay speaks [bore](https://github.com/ekzhang/bore)'s protocol, whose frames are in `message`.
//! A `control` connection holds the port, and `visitors` carries whoever comes to it. TLS and SSH
//! run from end to end inside, so the relay needs no trust.

mod control;
mod error;
mod message;
mod visitors;

use std::{io, net::SocketAddr, ops::Range, sync::Arc, time::Duration};

use tictactoe_protocol::{
    files::{DataDir, FileError},
    text::{Address, RelayAddress},
    tls::{Connector, Fingerprint, HandshakeError, Identity},
    wire::HANDSHAKE_TIME,
};
use tictactoe_ui::{ConnectError, RelayState};
use tokio::{
    task::spawn_blocking,
    time::{Instant, sleep, timeout},
};

use super::tcp;
use control::ControlConnection;
use error::{RelayError, RelayFailure};
use visitors::Visitors;

const DIAL_TIME: Duration = Duration::from_secs(10);
/// The timeout of a later attempt. TCP's own retries slow down, so a fresh attempt gets through sooner.
const REDIAL_TIME: Duration = Duration::from_secs(3);
const SHORTEST_PAUSE: Duration = Duration::from_millis(250);
const LONGEST_PAUSE: Duration = Duration::from_secs(2);
/// How long a relay takes to notice that the connection which held a port has been reset.
const RELEASE_TIME: Duration = Duration::from_millis(700);
const ANY_PORT: u16 = 0;
/// The ports to ask for, which are below those that systems give to outgoing connections.
const OWN_PORTS: Range<u16> = 10_000..32_768;
/// The file with each relay's last port, as `RELAY = PORT`. A friend's ssh knows the host's key at
/// that port.
const PORTS_FILE: &str = "relays.txt";

pub(super) struct Tunnel {
    relay: RelayAddress,
    dir: DataDir,
    key: Fingerprint,
    tls: Connector,
    /// How long a lost port is asked for before another is taken.
    grace: Duration,
    /// The port to ask for: the one in the friend's line, once there is a line.
    port: u16,
    /// A control connection that has failed, and may still hold the port.
    stale: Option<ControlConnection>,
    visitors: Visitors,
}

impl Tunnel {
    /// A tunnel to the server that has `identity`, and that this machine reaches at `server`.
    pub(super) fn new(
        relay: RelayAddress,
        server: SocketAddr,
        identity: &Identity,
        dir: DataDir,
        grace: Duration,
    ) -> io::Result<Self> {
        // The first port comes from the key, so that it is the same on every copy of that key.
        let [high, low, ..] = identity.derive_secret("relay port")?;
        let offset = u16::from_be_bytes([high, low]) % (OWN_PORTS.end - OWN_PORTS.start);
        Ok(Self {
            port: last_port(&dir, &relay).unwrap_or(OWN_PORTS.start + offset),
            relay,
            dir,
            key: identity.fingerprint(),
            tls: Connector::new(identity)?,
            grace,
            stale: None,
            visitors: Visitors::new(server),
        })
    }

    /// Keeps the tunnel open, and tells `report` how it stands. Returns only if it never opens.
    pub(super) async fn run(&mut self, report: impl Fn(RelayState)) {
        let mut control = match self.open(Instant::now(), DIAL_TIME).await {
            Ok(control) => control,
            Err(failure) => return report(RelayState::Failed(self.explain(failure))),
        };
        let first_port = control.port;
        loop {
            if self.port != control.port {
                self.port = control.port;
                let (dir, relay, port) = (self.dir.clone(), self.relay.clone(), self.port);
                // If this fails, a friend's ssh only asks about the key once more.
                let _ = spawn_blocking(move || remember_port(&dir, &relay, port)).await;
            }
            let state = if self.port == first_port { RelayState::Open } else { RelayState::Moved };
            report(state(self.relay.address().with_port(self.port)));
            let cause = self.visitors.serve(&mut control).await;
            self.stale = Some(control);
            control = self.reopen(RelayFailure::Lost(cause), &report).await;
        }
    }

    pub(super) async fn close(self) {
        self.visitors.close().await;
    }

    async fn reopen(
        &mut self,
        mut failure: RelayFailure,
        report: impl Fn(RelayState),
    ) -> ControlConnection {
        let insist_until = Instant::now() + self.grace;
        let mut pause = SHORTEST_PAUSE;
        loop {
            report(RelayState::Lost(self.explain(failure)));
            sleep(pause).await;
            pause = LONGEST_PAUSE.min(pause * 2);
            match self.open(insist_until, REDIAL_TIME).await {
                Ok(control) => return control,
                Err(again) => failure = again,
            }
        }
    }

    /// Gets a port, and makes sure that it leads to this host's own server.
    async fn open(
        &mut self,
        insist_until: Instant,
        dial: Duration,
    ) -> Result<ControlConnection, RelayFailure> {
        let mut control = self.claim_port(insist_until, dial).await?;
        let address = self.relay.address().with_port(control.port);
        tokio::select! {
            cause = self.visitors.serve(&mut control) => return Err(RelayFailure::NotARelay(cause)),
            met = meet(&self.tls, &address, self.key) => met?,
        }
        Ok(control)
    }

    /// Asks for the usual port, and from `insist_until` on for any if that one is taken.
    async fn claim_port(
        &mut self,
        insist_until: Instant,
        dial: Duration,
    ) -> Result<ControlConnection, RelayFailure> {
        let mut outcome = self.ask_for(self.port, dial).await;
        if let Err(RelayFailure::NoPort(_)) = outcome {
            // The port may be held by a connection of ours that was reset just now.
            sleep(RELEASE_TIME).await;
            outcome = self.ask_for(self.port, dial).await;
        }
        match outcome {
            Err(RelayFailure::NoPort(_)) if Instant::now() < insist_until => {
                Err(RelayFailure::PortTaken(self.port))
            }
            Err(RelayFailure::NoPort(_)) => self.ask_for(ANY_PORT, dial).await,
            outcome => outcome,
        }
    }

    async fn ask_for(
        &mut self,
        port: u16,
        dial: Duration,
    ) -> Result<ControlConnection, RelayFailure> {
        let dialled = timeout(dial, tcp::connect(self.relay.address())).await;
        let stream =
            dialled.unwrap_or(Err(ConnectError::TimedOut)).map_err(RelayFailure::NoRelay)?;
        // Only now is the link known to be up. A reset sent any earlier would have been lost, and
        // the relay would hold the port until TCP next tried the dead connection.
        self.stale = None;
        self.visitors.resume();
        ControlConnection::open(stream, port).await
    }

    fn explain(&self, failure: RelayFailure) -> Arc<RelayError> {
        Arc::new(RelayError { relay: self.relay.clone(), failure })
    }
}

/// Dials `address` as a friend would, and expects to find `own` key there.
async fn meet(tls: &Connector, address: &Address, own: Fingerprint) -> Result<(), RelayFailure> {
    let port = address.port();
    let check = move |key| if key == own { Ok(()) } else { Err(RelayFailure::AnotherKey(port)) };
    let meeting = async {
        let stream = tcp::connect(address).await.map_err(|_| RelayFailure::Blocked(port))?;
        match tls.connect(stream, check).await {
            Ok(_) => Ok(()),
            Err(HandshakeError::Untrusted(failure)) => Err(failure),
            Err(HandshakeError::Wire(_)) => Err(RelayFailure::Blocked(port)),
        }
    };
    timeout(HANDSHAKE_TIME, meeting).await.unwrap_or(Err(RelayFailure::Blocked(port)))
}

fn last_port(dir: &DataDir, relay: &RelayAddress) -> Option<u16> {
    dir.read(PORTS_FILE).ok()??.lines().find_map(|line| port_in(line, relay)?.parse().ok())
}

fn remember_port(dir: &DataDir, relay: &RelayAddress, port: u16) -> Result<(), FileError> {
    let old = dir.read(PORTS_FILE)?.unwrap_or_else(|| "format = 1".into());
    let others = old.lines().filter(|line| port_in(line, relay).is_none());
    let others: String = others.map(|line| format!("{line}\n")).collect();
    dir.replace(PORTS_FILE, &format!("{others}{relay} = {port}\n"))
}

fn port_in<'a>(line: &'a str, relay: &RelayAddress) -> Option<&'a str> {
    let (name, port) = line.split_once('=')?;
    (name.trim() == relay.to_string()).then(|| port.trim())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_stored_file_has_a_port_for_each_relay_and_keeps_the_others() {
        let folder = tempfile::tempdir().unwrap();
        let dir = DataDir::new(Some(folder.path().into()));
        let fixture = concat!(env!("CARGO_MANIFEST_DIR"), "/../tests/fixtures/relays/relays.txt");
        std::fs::copy(fixture, folder.path().join(PORTS_FILE)).unwrap();
        let relays =
            ["localhost", "127.0.0.1:7835", "127.0.0.1:80"].map(|text| text.parse().unwrap());
        let ports = || relays.each_ref().map(|relay| last_port(&dir, relay));
        assert_eq!(ports(), [Some(40012), Some(40077), None]);
        remember_port(&dir, &relays[0], 1).unwrap();
        remember_port(&dir, &relays[2], 2).unwrap();
        assert_eq!(ports(), [Some(1), Some(40077), Some(2)]);
    }
}
