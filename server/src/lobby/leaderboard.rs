//! The leaderboard as one client may see it.

use std::{error::Error, sync::Arc};

use tictactoe_protocol::{
    PlayerId,
    wire::{MAX_STANDINGS, Rejection, ServerMessage, Standing},
};
use tokio::{sync::Semaphore, time::timeout};
use tracing::debug;

use crate::{
    connection::Peer,
    limits::LEADERBOARD_TIME,
    store::{Store, StoreError},
};

pub(super) struct LeaderboardQuery {
    pub(super) store: Store,
    /// The id under which the client's rounds are stored.
    pub(super) own_id: PlayerId,
    /// The id by which the client knows its own row.
    pub(super) own_key: PlayerId,
    /// The host, if the client is a visitor. A host's other friends are no visitor's business.
    pub(super) host: Option<PlayerId>,
}

impl LeaderboardQuery {
    /// The first `count` rows that the client may see, and then its own if that comes later.
    pub(super) async fn rows(&self, count: u32) -> Result<Vec<Standing>, StoreError> {
        let mut rows = self.store.leaderboard(count, self.own_id, self.host).await?;
        for row in rows.iter_mut().filter(|row| row.id == self.own_id.into()) {
            row.id = self.own_key.into();
        }
        Ok(rows)
    }

    /// Answers a request for the leaderboard, which holds one of the `turns` for as long as its
    /// rows are in memory.
    pub(super) async fn serve(self, mut peer: Peer, top: u32, turns: Arc<Semaphore>) {
        let sending = async {
            let _turn = turns.acquire().await;
            let standings = self.rows(top.min(MAX_STANDINGS)).await?;
            let mut messages: Vec<_> = standings.into_iter().map(ServerMessage::Standing).collect();
            messages.push(ServerMessage::EndOfScores);
            Ok::<_, Box<dyn Error + Send + Sync>>(peer.send_all(&messages).await?)
        };
        match timeout(LEADERBOARD_TIME, sending).await.unwrap_or_else(|late| Err(late.into())) {
            Ok(()) => peer.close().await,
            Err(error) => {
                debug!(connection = peer.id, %error, "cannot send the leaderboard");
                peer.reject(Rejection::NoScores);
            }
        }
    }
}
