//! People who look at the lobby while matches play.

use std::{
    net::SocketAddr,
    sync::{
        Arc,
        atomic::{AtomicU64, Ordering::Relaxed},
    },
};

use anyhow::{Result, bail};
use tictactoe_protocol::{
    tls::{Connector, Identity},
    wire::{Opening, ServerMessage},
};
use tokio::task::JoinSet;

use crate::pair::Player;

#[derive(Default)]
pub(crate) struct Viewers {
    tasks: JoinSet<Result<()>>,
    lists: Arc<AtomicU64>,
}

impl Viewers {
    pub(crate) async fn connect(server: SocketAddr, count: u32) -> Result<Self> {
        let mut viewers = Self::default();
        for _ in 0..count {
            let mut viewer =
                Player::connect(server, Connector::new(&Identity::generate()?)?).await?;
            viewer.open(&Opening::Lobby { room: None }).await?;
            let lists = Arc::clone(&viewers.lists);
            viewers.tasks.spawn(async move {
                loop {
                    if let ServerMessage::Status(_) = viewer.receive().await? {
                        lists.fetch_add(1, Relaxed);
                    }
                }
            });
        }
        Ok(viewers)
    }

    /// How many lists they have been sent in all. It fails if one of them has been dropped.
    pub(crate) fn lists(&mut self) -> Result<f64> {
        if let Some(ended) = self.tasks.try_join_next() {
            bail!("a viewer was dropped: {ended:?}");
        }
        Ok(self.lists.load(Relaxed) as f64)
    }
}

/// Someone who comes, reads one list, and goes.
pub(crate) async fn look_once(server: SocketAddr, tls: Connector) -> Result<()> {
    let mut viewer = Player::connect(server, tls).await?;
    viewer.open(&Opening::Lobby { room: None }).await?;
    while !matches!(viewer.receive().await?, ServerMessage::Status(_)) {}
    Ok(())
}
