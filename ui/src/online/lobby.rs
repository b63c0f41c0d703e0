//! Follows a server's lobby, across lost connections, until the link is dropped.

use std::{convert::Infallible, mem};

use tictactoe_protocol::{
    text::RoomCode,
    wire::{Opening, ServerMessage, WireError},
};
use tokio::{sync::mpsc, time::Instant};
use tokio_util::task::AbortOnDropHandle;

use super::{
    Listing,
    dialer::{Dialer, Opened},
    heartbeat::Heartbeat,
};
use crate::error::Error;

pub(crate) enum LobbyEvent {
    Listing(Listing),
    /// The link is being restored. The next listing shows that the link is back.
    Lost,
}

type Events = mpsc::Sender<Result<LobbyEvent, Error>>;

pub(crate) struct LobbyLink {
    events: mpsc::Receiver<Result<LobbyEvent, Error>>,
    _task: AbortOnDropHandle<()>,
}

impl LobbyLink {
    /// Follows only `room`, or without a room all that is public.
    pub(crate) fn start(dialer: Dialer, room: Option<RoomCode>) -> Self {
        let (sender, events) = mpsc::channel(1);
        let task = tokio::spawn(async move {
            let Err(error) = follow(dialer, Opening::Lobby { room }, &sender).await;
            let _ = sender.send(Err(error)).await;
        });
        Self { events, _task: AbortOnDropHandle::new(task) }
    }

    /// Nothing comes after an error. Cancelling the wait loses nothing.
    pub(crate) async fn next(&mut self) -> Result<LobbyEvent, Error> {
        match self.events.recv().await {
            Some(event) => event,
            None => std::future::pending().await,
        }
    }
}

async fn follow(
    mut dialer: Dialer,
    opening: Opening,
    events: &Events,
) -> Result<Infallible, Error> {
    let mut opened = dialer.connect(&opening).await?;
    loop {
        let began = Instant::now();
        pass_on_listings(opened, events).await?;
        let _ = events.send(Ok(LobbyEvent::Lost)).await;
        dialer.backoff.note_loss(began);
        opened = dialer.reconnect(&opening).await?;
    }
}

/// Returns `Ok` when the connection is lost.
async fn pass_on_listings(opened: Opened, events: &Events) -> Result<(), Error> {
    let mut connection = Heartbeat::new(opened.connection);
    let mut received: Result<_, WireError> = Ok(opened.answer);
    let mut listing = Listing::default();
    loop {
        match received {
            Ok(ServerMessage::Status(status)) => {
                listing.status = status;
                let _ = events.send(Ok(LobbyEvent::Listing(mem::take(&mut listing)))).await;
            }
            Ok(ServerMessage::Rejected(reason)) => return Err(Error::Rejected(reason)),
            // A server need not count onlookers.
            Ok(ServerMessage::Refused(_)) => {}
            Ok(row) => {
                if !listing.add(row, Instant::now()) {
                    return Err(Error::BadServer(WireError::OutOfPlace));
                }
            }
            Err(error) if error.is_violation() => return Err(Error::BadServer(error)),
            Err(_) => return Ok(()),
        }
        received = connection.receive().await;
    }
}
