//! A server inside the client.

use tictactoe_protocol::{files::DataDir, text::Name, tls::Fingerprint};
use tictactoe_server::{Audience, Config, Scope, Server, key_warning, own_addresses};
use tictactoe_ui::{Error, Host, HostOptions};
use tokio::sync::oneshot;

pub(super) async fn start(
    name: Name,
    options: HostOptions,
    dir: &DataDir,
    owner: Fingerprint,
) -> Result<Host, Error> {
    let audience = match &options.room {
        Some(code) => Audience::Room(code.clone()),
        None if options.is_for_own_network() => Audience::Nearby,
        None => Audience::Anyone,
    };
    let HostOptions { listen, first_move, terms, ssh, .. } = options;
    let config = Config {
        listen: listen.unwrap_or_default(),
        data_dir: Some(dir.create()?.to_owned()),
        first_move,
        terms,
        max_connections: None,
        scope: Scope::Hosted { owner, audience },
        ssh,
        announce: Some(name),
    };
    // Asked first, because binding makes a key that is missing.
    let warning = key_warning(dir);
    let server = Server::bind(config).await.map_err(|error| Error::Host(error.into()))?;

    let (stop, stopped) = oneshot::channel();
    Ok(Host {
        listening: server.local_addr(),
        own_addresses: own_addresses(),
        key: server.fingerprint(),
        ssh_key: server.ssh_fingerprint(),
        warning,
        wrong_codes: server.wrong_codes(),
        stop,
        task: tokio::spawn(async {
            let stopped = async { stopped.await.unwrap_or(()) };
            server.run(stopped).await.map_err(|error| Error::Host(error.into()))
        }),
    })
}
