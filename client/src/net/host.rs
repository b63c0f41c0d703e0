//! A server inside the client, and the ways by which friends reach it.

use std::{
    convert::Infallible,
    net::{Ipv4Addr, SocketAddr},
    time::Duration,
};

use futures_util::future::join;
use tictactoe_protocol::{
    files::DataDir,
    text::{Address, InviteCode, Name},
    tls::Fingerprint,
};
use tictactoe_server::{Audience, Config, Scope, Server, identity, key_warning, own_addresses};
use tictactoe_ui::{Error, Host, HostOptions, Reach, RelayState};
use tokio::{
    sync::{oneshot, watch},
    time::sleep,
};

use super::relay::Tunnel;

/// How often this machine's addresses are looked at. Not every system announces their changes.
const LOOK_INTERVAL: Duration = Duration::from_secs(1);

/// Enough for every entrant's connections. Some systems allow a program only 256 unless it asks.
const TOURNAMENT_FILES: u64 = 2048;

pub(super) async fn start(
    name: Name,
    options: HostOptions,
    dir: &DataDir,
    owner: Fingerprint,
) -> Result<Host, Error> {
    // Asked first, because a key that is missing is made next.
    let warning = key_warning(dir);
    let identity = identity(dir)?;
    let key = identity.fingerprint();
    let code = options.via.as_ref().map(|_| InviteCode::random(key));
    let code = code.transpose().map_err(Error::System)?;
    let config = Config {
        listen: listen_address(&options),
        public_address: None,
        data_dir: Some(dir.create()?.to_owned()),
        first_move: options.first_move,
        terms: options.terms,
        max_connections: None,
        scope: Scope::Hosted { owner, audience: audience(&options, code.as_ref()) },
        ssh: options.ssh,
        tournament: options.tournament.map(|minutes| Duration::from_mins(minutes.into())),
        announce: options.takes_direct_connections().then_some(name),
    };
    if config.tournament.is_some() {
        // With fewer files, a large tournament is full sooner.
        let _ = rlimit::increase_nofile_limit(TOURNAMENT_FILES);
    }
    let server = Server::bind(config).await.map_err(|error| Error::Host(error.into()))?;

    let local = from_this_machine(server.local_addr());
    let grace = options.terms.grace();
    let tunnel =
        options.via.clone().map(|relay| Tunnel::new(relay, local, &identity, dir.clone(), grace));
    let tunnel = tunnel.transpose().map_err(Error::System)?;
    let (reach_sender, reach) = watch::channel(Reach {
        own_addresses: own_addresses(),
        relay: tunnel.as_ref().map(|_| RelayState::Opening),
    });
    let (stop, stopped) = oneshot::channel();
    Ok(Host {
        options,
        listening: server.local_addr(),
        address: local.into(),
        code,
        reach,
        key,
        ssh_key: server.ssh_fingerprint(),
        warning,
        wrong_codes: server.wrong_codes(),
        desk: server.desk(),
        stop,
        task: tokio::spawn(run(server, tunnel, reach_sender, stopped)),
    })
}

fn listen_address(options: &HostOptions) -> Address {
    if options.takes_direct_connections() {
        options.listen.clone().unwrap_or_default()
    } else {
        SocketAddr::from((Ipv4Addr::LOCALHOST, 0)).into()
    }
}

fn audience(options: &HostOptions, code: Option<&InviteCode>) -> Audience {
    if let Some(code) = code {
        return Audience::Invited(code.room().clone());
    }
    match &options.room {
        Some(room) => Audience::Room(room.clone()),
        None if options.is_for_own_network() => Audience::Nearby,
        None => Audience::Anyone,
    }
}

/// A listener on every interface takes IPv4 loopback connections, even if its socket is IPv6.
fn from_this_machine(mut listening: SocketAddr) -> SocketAddr {
    if listening.ip().is_unspecified() {
        listening.set_ip(Ipv4Addr::LOCALHOST.into());
    }
    listening
}

/// Serves until `stopped`, and meanwhile keeps `reach` up to date.
async fn run(
    server: Server,
    mut tunnel: Option<Tunnel>,
    reach: watch::Sender<Reach>,
    stopped: oneshot::Receiver<()>,
) -> Result<(), Error> {
    let relaying = async {
        if let Some(tunnel) = &mut tunnel {
            tunnel.run(|state| reach.send_modify(|reach| reach.relay = Some(state))).await;
        }
    };
    let saved = tokio::select! {
        saved = server.run(async { stopped.await.unwrap_or(()) }) => saved,
        (_, never) = join(relaying, follow_addresses(&reach)) => match never {},
    };
    if let Some(tunnel) = tunnel {
        tunnel.close().await;
    }
    saved.map_err(|error| Error::Host(error.into()))
}

async fn follow_addresses(reach: &watch::Sender<Reach>) -> Infallible {
    loop {
        sleep(LOOK_INTERVAL).await;
        let now = own_addresses();
        if reach.borrow().own_addresses != now {
            reach.send_modify(|reach| reach.own_addresses = now);
        }
    }
}
