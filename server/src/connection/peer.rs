//! A client that has been greeted: its messages, its silence and its end.

use std::{
    future::poll_fn,
    sync::{
        Arc,
        atomic::{AtomicBool, Ordering},
    },
    task::{Context, Poll},
};

use tictactoe_protocol::{
    PlayerId,
    rules::Refusal,
    text::Name,
    wire::{
        ClientMessage, FromClient, PROBE_TIME, Rejection, SILENCE_LIMIT, ServerMessage, ToClient,
        WireError,
    },
};
use tokio::{
    task::yield_now,
    time::{Instant, timeout, timeout_at},
};
use tracing::{Span, debug, info};

use super::{
    capacity::{Capacity, Role, Slot, SocketPermit},
    origin::Origin,
    refusals::Refusals,
};
use crate::limits::{self, Allowance};

/// Who is at the other end of a connection, as its handshake has shown.
pub(crate) struct Caller {
    /// The connection's number in the log.
    pub(crate) id: u64,
    pub(crate) origin: Origin,
    pub(crate) key: PlayerId,
    /// The slot that an SSH player's session has already.
    pub(crate) slot: Option<Slot>,
    /// False for an SSH session beyond the limit, which is only let back to a seat.
    pub(crate) may_take_slot: bool,
    /// An SSH player's ui has no socket of its own.
    pub(crate) socket: Option<SocketPermit>,
    /// Set at each probe, so that an SSH player's link asks their ssh before it lets the ui answer.
    pub(crate) is_probed: Option<Arc<AtomicBool>>,
}

/// What is known of an SSH player with no key. Several guests may share an address and a user name.
#[derive(Clone)]
pub(crate) struct Guest {
    /// The guest's id in the match that they ask for.
    pub(crate) id: PlayerId,
    /// Their id in the match before.
    pub(crate) last_id: PlayerId,
    /// The name that they have given, if any.
    pub(crate) name: Option<Name>,
}

pub(crate) struct Peer {
    pub(crate) id: u64,
    pub(crate) origin: Origin,
    pub(crate) key: PlayerId,
    pub(crate) guest: Option<Box<Guest>>,
    pub(crate) slot: Option<Slot>,
    may_take_slot: bool,
    /// When the connection was ready for the preamble.
    pub(crate) opened: Instant,
    connection: ToClient,
    pub(crate) heard: Instant,
    /// When the answer to a probe is due.
    probe_deadline: Option<Instant>,
    /// How many more pings and refused messages the peer may send.
    useless: Allowance,
    is_flooding: bool,
    is_probed: Option<Arc<AtomicBool>>,
    span: Span,
    refusals: Arc<Refusals>,
    _socket: Option<SocketPermit>,
}

/// What came of listening to a peer. A ping has been answered already.
pub(crate) enum Heard {
    Message(ClientMessage),
    /// The peer has answered a [probe](Peer::probe).
    Present,
    /// The connection is dead. The player may come back on another.
    Lost,
    /// The peer broke the rules, and should be [rejected](Peer::reject).
    Violation(Rejection),
}

/// Why a peer who was waiting or watching goes.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Departure {
    Left,
    Rejected(Rejection),
}

impl Peer {
    pub(super) fn new(
        caller: Caller,
        connection: ToClient,
        opened: Instant,
        refusals: Arc<Refusals>,
    ) -> Self {
        Self {
            id: caller.id,
            origin: caller.origin,
            key: caller.key,
            guest: None,
            slot: caller.slot,
            may_take_slot: caller.may_take_slot,
            opened,
            connection,
            heard: Instant::now(),
            probe_deadline: None,
            useless: limits::USELESS_MESSAGES,
            is_flooding: false,
            is_probed: caller.is_probed,
            span: Span::current(),
            refusals,
            _socket: caller.socket,
        }
    }

    /// Takes a slot, unless the peer has one.
    pub(crate) fn take_slot(&mut self, capacity: &Capacity, role: Role) -> Result<(), Rejection> {
        if self.slot.is_none() && self.may_take_slot {
            self.slot = capacity.take_slot(role);
        }
        if self.slot.is_some() { Ok(()) } else { Err(Rejection::ServerFull) }
    }

    /// Logs that the peer has been let in. Room codes and tokens stay out of the log.
    pub(crate) fn log(&self, doing: &str, name: Option<&Name>) {
        let name = name.map(Name::as_str);
        let id = self.guest.as_ref().map_or(self.key, |guest| guest.id);
        info!(parent: &self.span, player = format_args!("{id:.8}"), name, "{doing}");
    }

    pub(crate) fn send(&mut self, message: &ServerMessage) {
        self.connection.send(message);
    }

    /// Asks whether the player is there, since their machine may have died or gone to sleep. Within
    /// [`PROBE_TIME`], listening then gives [`Heard::Present`] or [`Heard::Lost`].
    pub(crate) fn probe(&mut self) {
        if self.probe_deadline.is_some() {
            return;
        }
        self.probe_deadline = Some(Instant::now() + PROBE_TIME);
        if let Some(is_probed) = &self.is_probed {
            is_probed.store(true, Ordering::Relaxed);
        }
        self.send(&ServerMessage::Probe);
    }

    /// Starts counting the peer's silence. A client does not ping before it has had its first
    /// answer.
    pub(crate) fn expect_pings(&mut self) {
        self.heard = Instant::now();
    }

    /// Lets this many bytes wait for a peer who is slow to read.
    pub(crate) const fn allow_unsent(&mut self, bytes: usize) {
        self.connection.max_unsent = bytes;
    }

    /// Sends more than the queue holds, by waiting for the peer whenever it is half full.
    pub(crate) async fn send_all(&mut self, messages: &[ServerMessage]) -> Result<(), WireError> {
        for message in messages {
            self.send(message);
            if self.connection.is_half_full() {
                self.connection.flush().await?;
                // A long list must not keep the thread from the matches.
                yield_now().await;
            }
        }
        self.connection.flush().await
    }

    fn refuse(&mut self, refusal: Refusal) {
        self.answer_useless(&ServerMessage::Refused(refusal));
    }

    /// Answers a message that changed nothing. Too many of those end the connection.
    pub(crate) fn answer_useless(&mut self, answer: &ServerMessage) {
        self.is_flooding |= !self.useless.spend(self.heard);
        self.send(answer);
    }

    /// When the peer will have been silent for too long. No timer is set: the owner must poll again by then.
    pub(crate) fn deadline(&self) -> Instant {
        let limit = self.heard + SILENCE_LIMIT;
        self.probe_deadline.map_or(limit, |answer_due| answer_due.min(limit))
    }

    pub(crate) fn poll(&mut self, cx: &mut Context<'_>, now: Instant) -> Poll<Heard> {
        if self.is_flooding {
            return Poll::Ready(Heard::Violation(Rejection::TooManyRefusals));
        }
        let error = match self.connection.poll_receive(cx) {
            Poll::Ready(Ok(FromClient::Opening(_))) => {
                self.heard = now;
                self.refuse(Refusal::NotAsked);
                // Like a ping, the second opening has been answered, and shows only that the link
                // works.
                return Poll::Ready(Heard::Message(ClientMessage::Ping));
            }
            Poll::Ready(Ok(FromClient::Message(message))) => {
                self.heard = now;
                if message == ClientMessage::Present && self.probe_deadline.take().is_some() {
                    return Poll::Ready(Heard::Present);
                }
                if message == ClientMessage::Ping {
                    self.answer_useless(&ServerMessage::Pong);
                }
                return Poll::Ready(Heard::Message(message));
            }
            Poll::Ready(Err(error)) => error,
            Poll::Pending if now >= self.deadline() => WireError::Silent,
            Poll::Pending => return Poll::Pending,
        };
        // Every connection is closed in the end. A match logs a player who is missed.
        if error.is_hangup() {
            debug!(parent: &self.span, "connection closed");
        } else {
            info!(parent: &self.span, reason = %error, "connection ended");
        }
        Poll::Ready(if error.is_violation() {
            Heard::Violation(Rejection::BadMessage)
        } else {
            Heard::Lost
        })
    }

    /// Waits for a message or for the end, where the owner has no timer of its own.
    pub(crate) async fn listen(&mut self) -> Heard {
        loop {
            let deadline = self.deadline();
            if let Ok(heard) =
                timeout_at(deadline, poll_fn(|cx| self.poll(cx, Instant::now()))).await
            {
                return heard;
            }
        }
    }

    /// Probes a peer who is not playing, and waits for the answer.
    pub(crate) async fn confirm_presence(&mut self) -> Result<(), Departure> {
        self.probe();
        self.idle_until(|heard| matches!(heard, Heard::Present).then_some(())).await
    }

    /// Listens to a peer who is not playing, until `awaited` finds its answer in what is heard.
    pub(crate) async fn idle_until<T>(
        &mut self,
        awaited: fn(&Heard) -> Option<T>,
    ) -> Result<T, Departure> {
        loop {
            let heard = self.listen().await;
            match awaited(&heard) {
                Some(answer) => return Ok(answer),
                None => self.handle_idle(heard)?,
            }
        }
    }

    /// Deals with what a peer says while it waits or watches, and so has nothing to ask for.
    pub(crate) fn handle_idle(&mut self, heard: Heard) -> Result<(), Departure> {
        match heard {
            Heard::Message(ClientMessage::Leave) | Heard::Lost => return Err(Departure::Left),
            Heard::Violation(reason) => return Err(Departure::Rejected(reason)),
            Heard::Message(ClientMessage::Ping) | Heard::Present => {}
            Heard::Message(_) => self.refuse(Refusal::NotAsked),
        }
        Ok(())
    }

    pub(crate) fn dismiss(self, departure: Departure) {
        if let Departure::Rejected(reason) = departure {
            self.reject(reason);
        }
    }

    /// Says why, and closes.
    pub(crate) fn reject(mut self, reason: Rejection) {
        if self.refusals.note(&format!("{reason:?}")) {
            info!(parent: &self.span, %reason, "rejected");
        }
        self.send(&ServerMessage::Rejected(reason));
        tokio::spawn(self.close());
    }

    /// The slot is given up at once, even before the returned future is polled.
    pub(crate) fn close(self) -> impl Future<Output = ()> {
        let Self { connection, _socket: socket, .. } = self;
        async move {
            let _ = timeout(limits::CLOSE_TIME, connection.close()).await;
            drop(socket);
        }
    }
}

#[cfg(test)]
mod tests {
    use std::net::Ipv4Addr;

    use tokio::{io::duplex, time::sleep};

    use super::*;

    #[tokio::test(start_paused = true)]
    async fn a_probe_can_shorten_the_silence_that_is_allowed_but_never_lengthen_it() {
        let almost = SILENCE_LIMIT - PROBE_TIME / 2;
        for (probed_after, lost_after) in [(PROBE_TIME, 2 * PROBE_TIME), (almost, SILENCE_LIMIT)] {
            let caller = Caller {
                id: 1,
                origin: Origin::of(Ipv4Addr::LOCALHOST.into()),
                key: PlayerId::passing_guest([1; 32]),
                slot: None,
                may_take_slot: true,
                socket: None,
                is_probed: None,
            };
            let ((stream, _client), opened) = (duplex(64), Instant::now());
            let connection = ToClient::new(Box::new(stream));
            let mut peer = Peer::new(caller, connection, opened, Arc::new(Refusals::new()));
            sleep(probed_after).await;
            peer.probe();
            assert!(matches!(peer.listen().await, Heard::Lost));
            assert_eq!(opened.elapsed(), lost_after);
        }
    }
}
