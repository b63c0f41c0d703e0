//! A server inside the client.

use std::net::{IpAddr, Ipv4Addr};

use tictactoe_protocol::files::DataDir;
use tictactoe_server::{Config, Scope, Server};
use tictactoe_ui::{Error, Host, HostOptions, Invitation};
use tokio::sync::oneshot;

pub(super) async fn start(options: HostOptions, dir: &DataDir) -> Result<Host, Error> {
    let HostOptions { room, listen, first_move, terms } = options;
    let mut config = Config::default();
    config.listen = listen;
    config.data_dir = Some(dir.create()?.to_owned());
    config.first_move = first_move;
    config.terms = terms;
    config.scope = Scope::Hosted(room.clone());
    let server = Server::bind(config).await.map_err(|error| Error::Host(error.into()))?;

    let mut address = server.local_addr();
    let invitation = Invitation::new(address, room.as_ref(), own_addresses());
    // A listener on every interface takes IPv4 loopback connections, even if it is an IPv6 one.
    if address.ip().is_unspecified() {
        address.set_ip(Ipv4Addr::LOCALHOST.into());
    }
    let (key, (stop, stopped)) = (server.fingerprint(), oneshot::channel());
    let task = tokio::spawn(async {
        let stopped = async { stopped.await.unwrap_or(()) };
        server.run(stopped).await.map_err(|error| Error::Host(error.into()))
    });
    Ok(Host { address: address.into(), key, invitation, stop, task })
}

fn own_addresses() -> Vec<IpAddr> {
    let interfaces = if_addrs::get_if_addrs().unwrap_or_default();
    let up = interfaces.iter().filter(|interface| interface.is_oper_up() || interface.is_p2p());
    up.map(if_addrs::Interface::ip).collect()
}
