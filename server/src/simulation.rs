//! The real server without sockets, files or threads, so that a test can run it on a simulated
//! network and clock. No part of the public API.

use std::{path::PathBuf, time::SystemTime};

use rusqlite::Connection;
use tictactoe_protocol::{
    tls::Fingerprint,
    tournament::{Controls, Placing},
};
use tokio::sync::watch;

use crate::{
    Config,
    server::Parts,
    store::{Opened, Store},
    tournament::Tournament,
};
pub use crate::{
    listen::{Accepted, Listener, Tls},
    ssh::hold_back,
    store::create_schema,
};

type AnyResult = Result<(), Box<dyn std::error::Error + Send + Sync>>;

/// Serves until `stop` resolves. Dropping the future is a crash. Nothing is saved while `is_disk_slow`.
/// A tournament starts from `standings`, and its organiser finds their hold on it in `controls`.
pub async fn serve(
    config: Config,
    (standings, controls): (Vec<Placing>, watch::Sender<Option<Controls>>),
    listener: impl Listener,
    tls: impl Tls,
    [writer, readers @ ..]: [Connection; 3],
    mut is_disk_slow: watch::Receiver<bool>,
    stop: impl Future<Output = ()>,
) -> AnyResult {
    let (stored, [mut write, looking_up, scanning]) =
        Store::over(writer, readers, PathBuf::new(), config.is_host())?;
    let (tournament, new_controls) =
        config.tournament.map(|length| Tournament::in_memory(length, standings)).unzip();
    controls.send_replace(new_controls);
    let parts = Parts {
        config,
        tls,
        ssh: None,
        stored,
        tournament,
        requests: None,
        announcer: None,
        wrong_codes: watch::Sender::new(0),
        // Real time must not reach a simulated server.
        wall_clock: || SystemTime::UNIX_EPOCH,
    };
    let writing = async {
        loop {
            let is_slow = *is_disk_slow.borrow_and_update();
            tokio::select! {
                biased;
                Ok(()) = is_disk_slow.changed() => {}
                () = &mut write, if !is_slow => return,
            }
        }
    };
    Ok(tokio::join!(biased; parts.serve(listener, stop), writing, looking_up, scanning).0?)
}

/// Erases a player from a store that no server is using.
pub async fn forget([writer, readers @ ..]: [Connection; 3], key: Fingerprint) -> AnyResult {
    // A dedicated server would take the stored boards, which the next one needs.
    let is_host = true;
    let (Opened { store, closer, .. }, [writing, looking_up, scanning]) =
        Store::over(writer, readers, PathBuf::new(), is_host)?;
    let erasing = async {
        store.erase(key).await?;
        Ok(closer.close().await?)
    };
    tokio::join!(biased; erasing, writing, looking_up, scanning).0
}
