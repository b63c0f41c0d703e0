//! Answers a request for the leaderboard, away from every match.

use std::sync::Arc;

use tictactoe_protocol::wire::{MAX_STANDINGS, Rejection, ServerMessage, WireError};
use tokio::{sync::Semaphore, time::timeout};
use tracing::debug;

use crate::{
    connection::Peer,
    limits::LEADERBOARD_TIME,
    store::{Store, StoreError},
};

/// A request holds one of the `turns` for as long as its rows are in memory.
pub(super) async fn serve(mut peer: Peer, top: u32, store: Store, turns: Arc<Semaphore>) {
    let sending = async {
        let _turn = turns.acquire().await;
        let standings = store.leaderboard(top.min(MAX_STANDINGS), peer.key).await?;
        let mut messages: Vec<_> = standings.into_iter().map(ServerMessage::Standing).collect();
        messages.push(ServerMessage::EndOfScores);
        Ok::<_, Failure>(peer.send_all(&messages).await?)
    };
    match timeout(LEADERBOARD_TIME, sending).await.unwrap_or(Err(Failure::TooSlow)) {
        Ok(()) => peer.close().await,
        Err(error) => {
            debug!(connection = peer.id, %error, "cannot send the leaderboard");
            peer.reject(Rejection::NoScores);
        }
    }
}

#[derive(Debug, thiserror::Error)]
enum Failure {
    #[error(transparent)]
    Store(#[from] StoreError),
    #[error(transparent)]
    Wire(#[from] WireError),
    #[error("it took too long")]
    TooSlow,
}
