//! Answers a request for the leaderboard, away from every match.

use std::sync::Arc;

use tictactoe_protocol::{
    tls::Fingerprint,
    wire::{MAX_STANDINGS, Rejection, ServerMessage},
};
use tokio::{sync::Semaphore, time::timeout};

use crate::{arrival::Arrival, limits::LEADERBOARD_TIME, peer::Peer, store::Store};

/// Even with the longest names, this many rows stay below a connection's limit on unsent output.
const ROWS_PER_WRITE: usize = 16;

pub(super) async fn serve(
    mut arrival: Box<Arrival>,
    top: u32,
    asker: Fingerprint,
    store: Store,
    turns: Arc<Semaphore>,
) {
    let sending = async {
        let _turn = turns.acquire().await;
        send(&mut arrival.peer, top, asker, &store).await
    };
    match timeout(LEADERBOARD_TIME, sending).await {
        Ok(Some(())) => arrival.peer.close().await,
        _ => arrival.peer.reject(Rejection::NoScores),
    }
}

async fn send(peer: &mut Peer, top: u32, asker: Fingerprint, store: &Store) -> Option<()> {
    let standings = store.leaderboard(top.min(MAX_STANDINGS), asker).await?;
    for rows in standings.chunks(ROWS_PER_WRITE) {
        rows.iter().for_each(|row| peer.send(&ServerMessage::Standing(row.clone())));
        peer.flush().await.ok()?;
        tokio::task::yield_now().await;
    }
    peer.send(&ServerMessage::EndOfScores);
    Some(())
}
