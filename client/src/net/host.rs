//! A server inside the client, and the ways by which friends reach it.

use std::{
    convert::Infallible,
    net::{Ipv4Addr, SocketAddr},
    time::Duration,
};

use futures_util::future::join;
use tictactoe_protocol::{
    files::DataDir,
    text::{InviteCode, Name},
    tls::Fingerprint,
};
use tictactoe_server::{Config, Server, identity, own_addresses};
use tictactoe_ui::{Error, Host, Reach, RelayState};
use tokio::{
    sync::{oneshot, watch},
    task::spawn_blocking,
    time::sleep,
};

use super::relay::Tunnel;

/// How often this machine's addresses are looked at. Not every system announces their changes.
const LOOK_INTERVAL: Duration = Duration::from_secs(1);

/// The open-file limit that a host asks for. Some systems allow only 256 by default, which is too few
/// for a tournament, or for a flood of visitors through a relay, of whom each takes three files.
const FILES: u64 = 2048;

pub(super) async fn start(
    name: Name,
    mut config: Config,
    dir: &DataDir,
    owner: Fingerprint,
) -> Result<Host, Error> {
    let identity = identity(dir)?;
    let key = identity.fingerprint();
    let code = config.via.as_ref().map(|_| InviteCode::random(key));
    let code = code.transpose().map_err(Error::System)?;
    config.owner = Some(owner);
    config.data_dir = Some(dir.create()?.to_owned());
    config.announce = config.takes_direct_connections().then_some(name);
    if let Some(code) = &code {
        config.room = Some(code.room().clone());
    }
    // With fewer files, the server is only full sooner.
    let _ = rlimit::increase_nofile_limit(FILES);
    let server = Server::bind(config.clone()).await.map_err(|error| Error::Host(error.into()))?;

    let local = from_this_machine(server.local_addr());
    let grace = config.terms.grace();
    let tunnel =
        config.via.clone().map(|relay| Tunnel::new(relay, local, &identity, dir.clone(), grace));
    let tunnel = tunnel.transpose().map_err(Error::System)?;
    let (reach_sender, reach) = watch::channel(Reach {
        own_addresses: own_addresses(),
        relay: tunnel.as_ref().map(|_| RelayState::Opening),
    });
    let (stop, stopped) = oneshot::channel();
    Ok(Host {
        config,
        listening: server.local_addr(),
        address: local.into(),
        code,
        reach,
        key,
        ssh_key: server.ssh_fingerprint(),
        wrong_codes: server.wrong_codes(),
        controls: server.controls(),
        stop,
        task: tokio::spawn(run(server, tunnel, reach_sender, stopped)),
    })
}

/// Where this machine reaches a listener. One on every interface takes IPv4 loopback, even over IPv6.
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
        // Listing the interfaces blocks, and the host's matches run on this thread.
        let Ok(now) = spawn_blocking(own_addresses).await else { continue };
        if reach.borrow().own_addresses != now {
            reach.send_modify(|reach| reach.own_addresses = now);
        }
    }
}
