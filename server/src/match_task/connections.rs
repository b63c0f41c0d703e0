//! One match's connections: the players' and the watchers'.

use std::{
    future::poll_fn,
    task::{Context, Poll},
};

use futures_util::future::join_all;
use tictactoe_protocol::{
    rules::{BySeat, Seat},
    wire::ServerMessage,
};
use tokio::time::Instant;

use crate::connection::{Heard, Peer};

#[derive(Default)]
pub(super) struct Connections {
    /// A player's new connection replaces their old one, which is dropped and can do no more.
    pub(super) players: BySeat<Option<Peer>>,
    pub(super) watchers: Vec<Peer>,
    /// The seats take turns to be heard first, so that neither can crowd out the other.
    last_heard: Option<Seat>,
}

impl Connections {
    /// Waits for what a player says. Silence is noticed only if the caller wakes by the
    /// [`deadline`](Self::deadline). Cancelling the wait loses nothing.
    pub(super) async fn listen(&mut self) -> (Seat, Heard) {
        poll_fn(|cx| {
            let now = Instant::now();
            let heard = self.poll_players(cx, now);
            if heard.is_pending() {
                self.poll_watchers(cx, now);
            }
            heard
        })
        .await
    }

    fn poll_players(&mut self, cx: &mut Context<'_>, now: Instant) -> Poll<(Seat, Heard)> {
        let last = self.last_heard.unwrap_or(Seat::Two);
        for seat in [last.other(), last] {
            if let Some(peer) = &mut self.players[seat]
                && let Poll::Ready(heard) = peer.poll(cx, now)
            {
                self.last_heard = Some(seat);
                return Poll::Ready((seat, heard));
            }
        }
        Poll::Pending
    }

    /// Watchers cannot affect the match, so all that they say is dealt with here.
    fn poll_watchers(&mut self, cx: &mut Context<'_>, now: Instant) {
        let mut index = 0;
        while let Some(watcher) = self.watchers.get_mut(index) {
            let Poll::Ready(heard) = watcher.poll(cx, now) else {
                index += 1;
                continue;
            };
            if let Err(departure) = watcher.handle_idle(heard) {
                self.watchers.swap_remove(index).dismiss(departure);
            }
        }
    }

    /// The earliest time at which a connection will have been silent for too long.
    pub(super) fn deadline(&self) -> Option<Instant> {
        self.players.0.iter().flatten().chain(&self.watchers).map(Peer::deadline).min()
    }

    /// Answers a player's message that changed nothing.
    pub(super) fn answer_useless(&mut self, seat: Seat, answer: &ServerMessage) {
        if let Some(peer) = &mut self.players[seat] {
            peer.answer_useless(answer);
        }
    }

    pub(super) fn tell(&mut self, message: &ServerMessage) {
        for peer in self.players.0.iter_mut().flatten().chain(&mut self.watchers) {
            peer.send(message);
        }
    }

    /// Sends what is queued for everyone, and closes.
    pub(super) async fn close(self) {
        join_all(self.players.0.into_iter().flatten().chain(self.watchers).map(Peer::close)).await;
    }
}
