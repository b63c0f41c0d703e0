//! SSH players, in tests that otherwise block.

use std::{future::pending, path::Path, sync::LazyLock, thread};

use anyhow::Result;
use russh::keys::{PrivateKey, load_secret_key};
use tictactoe_tests::ssh::{Session, Ssh};
use tokio::runtime::{Builder, Handle};

use super::{Program, Server};

pub(crate) const FIXTURES: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/fixtures");
pub(crate) const WAITING: &str = "Waiting for an opponent.";

pub(crate) fn run(test: impl Future<Output = Result<()>>) {
    runtime().block_on(test).unwrap();
}

/// The connections live on a thread of their own, so they still answer while a test waits for a program.
pub(super) fn runtime() -> &'static Handle {
    static RUNTIME: LazyLock<Handle> = LazyLock::new(|| {
        let runtime = Builder::new_current_thread().enable_all().build().unwrap();
        let handle = runtime.handle().clone();
        thread::spawn(move || runtime.block_on(pending::<()>()));
        handle
    });
    &RUNTIME
}

fn key(kind: &str) -> PrivateKey {
    load_secret_key(Path::new(FIXTURES).join("ssh").join(kind), None).unwrap()
}

pub(crate) async fn log_in(address: &str, user: &str, kind: Option<&str>) -> Result<Session> {
    Ssh::connect(address).await?.log_in(user, kind.map(key).as_ref()).await
}

/// Flor, installed, who waits on `server`.
pub(crate) fn waiting_flor(server: &Server) -> Program {
    let mut flor = server.flor.join(&server.address);
    flor.expect(&[WAITING]);
    flor
}
