//! Answers a request for the leaderboard, away from every match.

use std::sync::Arc;

use tictactoe_protocol::wire::{MAX_STANDINGS, Rejection, ServerMessage};
use tokio::{sync::Semaphore, time::timeout};

use crate::{connection::arrival::Arrival, limits::LEADERBOARD_TIME, store::Store};

pub(super) async fn serve(
    mut arrival: Box<Arrival>,
    top: u32,
    store: Store,
    turns: Arc<Semaphore>,
) {
    let sending = async {
        let _turn = turns.acquire().await;
        let standings = store.leaderboard(top.min(MAX_STANDINGS), arrival.peer.key).await.ok()?;
        let rows =
            standings.into_iter().map(ServerMessage::Standing).chain([ServerMessage::EndOfScores]);
        arrival.peer.send_all(&Vec::from_iter(rows)).await.ok()
    };
    match timeout(LEADERBOARD_TIME, sending).await {
        Ok(Some(())) => arrival.peer.close().await,
        _ => arrival.peer.reject(Rejection::NoScores),
    }
}
