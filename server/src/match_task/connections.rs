//! One match's connections: the players' and the watchers'.

use std::task::{Context, Poll};

use futures_util::future::join_all;
use tictactoe_protocol::{
    rules::{BySeat, Refusal, Seat},
    wire::{ClientMessage, ServerMessage},
};
use tokio::time::Instant;

use crate::{
    connection::arrival::Arrival,
    connection::peer::{Heard, Peer},
};

#[derive(Default)]
pub(super) struct Connections {
    /// A player's new connection replaces their old one, which is dropped and can do no more.
    pub(super) players: BySeat<Option<Peer>>,
    pub(super) watchers: Vec<Arrival>,
    /// The seats take turns to be heard first, so that neither can crowd out the other.
    last_heard: Option<Seat>,
}

impl Connections {
    /// Polls for what a player says. Watchers cannot affect the match, so their messages are handled here.
    pub(super) fn poll(&mut self, cx: &mut Context<'_>, now: Instant) -> Poll<(Seat, Heard)> {
        let last = self.last_heard.unwrap_or(Seat::Two);
        for seat in [last.other(), last] {
            if let Some(Poll::Ready(heard)) =
                self.players[seat].as_mut().map(|peer| peer.poll(cx, now))
            {
                self.last_heard = Some(seat);
                return Poll::Ready((seat, heard));
            }
        }
        let mut index = 0;
        while let Some(Arrival { peer, .. }) = self.watchers.get_mut(index) {
            match peer.poll(cx, now) {
                Poll::Pending => index += 1,
                Poll::Ready(Heard::Message(ClientMessage::Leave) | Heard::Lost) => {
                    self.watchers.swap_remove(index);
                }
                Poll::Ready(Heard::Message(ClientMessage::Ping)) => {}
                Poll::Ready(Heard::Message(_)) => peer.refuse(Refusal::NotAsked),
                Poll::Ready(Heard::Violation(reason)) => {
                    self.watchers.swap_remove(index).peer.reject(reason)
                }
            }
        }
        Poll::Pending
    }

    /// The earliest time at which a connection will have been silent for too long.
    pub(super) fn deadline(&self) -> Option<Instant> {
        let watchers = self.watchers.iter().map(|watcher| &watcher.peer);
        self.players.0.iter().flatten().chain(watchers).map(Peer::deadline).min()
    }

    /// Answers a player's message that changed nothing.
    pub(super) fn answer_useless(&mut self, seat: Seat, answer: &ServerMessage) {
        if let Some(peer) = &mut self.players[seat] {
            peer.answer_useless(answer);
        }
    }

    pub(super) fn tell(&mut self, message: &ServerMessage) {
        let watchers = self.watchers.iter_mut().map(|watcher| &mut watcher.peer);
        self.players.0.iter_mut().flatten().chain(watchers).for_each(|peer| peer.send(message));
    }

    /// Sends what is queued for everyone, and closes.
    pub(super) async fn close(self) {
        let watchers = self.watchers.into_iter().map(|watcher| watcher.peer);
        join_all(self.players.0.into_iter().flatten().chain(watchers).map(Peer::close)).await;
    }
}
