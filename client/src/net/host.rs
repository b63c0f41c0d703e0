//! A server inside the client.

use std::net::Ipv4Addr;

use tictactoe_protocol::{files::DataDir, text::Name, tls::Fingerprint};
use tictactoe_server::{Config, Scope, Server, key_warning, own_addresses};
use tictactoe_ui::{Error, Host, HostOptions, Invitation};
use tokio::sync::{oneshot, watch};

pub(super) async fn start(
    name: Name,
    options: HostOptions,
    dir: &DataDir,
    owner: Fingerprint,
) -> Result<Host, Error> {
    let is_for_own_network = options.is_for_own_network();
    let HostOptions { room, listen, first_move, terms, ssh } = options;
    let mut config = Config::default();
    config.listen = listen.unwrap_or_default();
    config.data_dir = Some(dir.create()?.to_owned());
    config.first_move = first_move;
    config.terms = terms;
    config.ssh = ssh;
    config.announce = Some(name);
    config.owner = Some(owner);
    config.scope = Scope::Hosted(room.clone());
    // Asked first, because binding makes a key that is missing.
    let warning = key_warning(dir);
    let server = Server::bind(config).await.map_err(|error| Error::Host(error.into()))?;

    let mut address = server.local_addr();
    let mut invitation = Invitation::new(address, room.as_ref(), own_addresses());
    (invitation.has_ssh, invitation.ssh_key) = (ssh, server.ssh_fingerprint());
    invitation.is_for_own_network = is_for_own_network;
    // A listener on every interface takes IPv4 loopback connections, even if it is an IPv6 one.
    if address.ip().is_unspecified() {
        address.set_ip(Ipv4Addr::LOCALHOST.into());
    }
    let (key, (stop, stopped)) = (server.fingerprint(), oneshot::channel());
    let task = tokio::spawn(async {
        let stopped = async { stopped.await.unwrap_or(()) };
        server.run(stopped).await.map_err(|error| Error::Host(error.into()))
    });
    Ok(Host {
        address: address.into(),
        key,
        invitation,
        warning,
        wrong_codes: watch::channel(0).1,
        stop,
        task,
    })
}
