//! Answers a request for the leaderboard, away from every match.

use std::sync::Arc;

use tictactoe_protocol::{
    tls::Fingerprint,
    wire::{MAX_STANDINGS, Rejection, ServerMessage},
};
use tokio::time::timeout;

use crate::{arrival::Arrival, limits::LEADERBOARD_TIME, peer::Peer, shared::Shared};

/// As many of the longest rows as fit well within a connection's unsent output.
const ROWS_PER_WRITE: usize = 16;

pub(super) async fn serve(
    mut arrival: Box<Arrival>,
    top: u32,
    asker: Fingerprint,
    shared: Arc<Shared>,
) {
    match timeout(LEADERBOARD_TIME, send(&mut arrival.peer, top, asker, &shared)).await {
        Ok(Some(())) => arrival.peer.close().await,
        _ => arrival.peer.reject(Rejection::NoScores, &shared),
    }
}

async fn send(peer: &mut Peer, top: u32, asker: Fingerprint, shared: &Shared) -> Option<()> {
    let _turn = shared.leaderboards.acquire().await;
    let standings = shared.store.leaderboard(top.min(MAX_STANDINGS), asker).await?;
    for rows in standings.chunks(ROWS_PER_WRITE) {
        rows.iter().for_each(|row| peer.send(&ServerMessage::Standing(row.clone())));
        peer.flush().await.ok()?;
        tokio::task::yield_now().await;
    }
    peer.send(&ServerMessage::EndOfScores);
    Some(())
}
