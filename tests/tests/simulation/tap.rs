//! Records the messages on each connection, as the server sends and receives them.

use std::{
    mem,
    ops::Range,
    sync::{Arc, Mutex},
};

use bytes::{Buf, BytesMut};
use serde::de::DeserializeOwned;
use tictactoe_protocol::{
    rules::Match,
    text::RoomCode,
    wire::{Codec, FromClient, MatchInfo, Opening, ServerMessage, Transport, Wish, preamble},
};
use tokio::{
    io::{AsyncReadExt, AsyncWriteExt},
    time::Instant,
};
use tokio_util::codec::Decoder;

use crate::transcript::Run;

/// One connection, from the handshake until the server closed it.
#[derive(Debug)]
pub(crate) struct Connection {
    pub(crate) run: Run,
    pub(crate) opened_at: Instant,
    pub(crate) from_client: Vec<(Instant, FromClient)>,
    pub(crate) from_server: Vec<(Instant, ServerMessage)>,
    /// All that the server sent, from its preamble on.
    pub(crate) bytes_from_server: Vec<u8>,
    pub(crate) client_closed_first: bool,
    pub(crate) closed_at: Instant,
}

impl Connection {
    /// The room and the opponent that it asked for, if it asked for one.
    pub(crate) fn request(&self) -> Option<(&Option<RoomCode>, Wish)> {
        match &self.from_client.first()?.1 {
            FromClient::Opening(Opening::Seek { room, wish, .. }) => Some((room, *wish)),
            _ => None,
        }
    }

    pub(crate) fn seatings(&self) -> impl Iterator<Item = (Instant, &MatchInfo)> {
        self.from_server.iter().filter_map(|(at, message)| match message {
            ServerMessage::Seated(info) => Some((*at, info)),
            _ => None,
        })
    }

    pub(crate) fn states(&self) -> impl Iterator<Item = (Instant, Match)> {
        self.from_server.iter().filter_map(|(at, message)| match message {
            ServerMessage::View(view) => Some((*at, view.game)),
            _ => None,
        })
    }
}

#[derive(Clone, Default)]
pub(crate) struct Traffic {
    connections: Arc<Mutex<Vec<Connection>>>,
    stalls: Arc<Mutex<Vec<Stall>>>,
}

/// A time in which nothing got through one run's link.
pub(crate) type Stall = (Run, Range<Instant>);

impl Traffic {
    pub(crate) fn take(&self) -> Vec<Connection> {
        mem::take(&mut self.connections.lock().unwrap())
    }

    /// A new stall takes the place of one that has not ended.
    pub(crate) fn note_stall(&self, run: Run, span: Range<Instant>) {
        let mut stalls = self.stalls.lock().unwrap();
        for (_, earlier) in stalls.iter_mut().filter(|(own, _)| *own == run) {
            earlier.end = earlier.end.min(span.start);
        }
        stalls.push((run, span));
    }

    pub(crate) fn stalls(&self) -> Vec<Stall> {
        self.stalls.lock().unwrap().clone()
    }

    /// Passes bytes both ways without delay, until the server closes.
    pub(crate) async fn tap(
        self,
        run: Run,
        mut client: Box<dyn Transport>,
        mut server: Box<dyn Transport>,
    ) {
        let preamble = preamble::encode(preamble::VERSION).len();
        let (mut up, mut down) = (Side::new(preamble), Side::new(preamble));
        let (opened_at, mut client_closed_first) = (Instant::now(), false);
        let (mut from_server, mut from_client) = ([0; 512], [0; 512]);
        loop {
            tokio::select! {
                biased;
                read = server.read(&mut from_server) => {
                    let Ok(count @ 1..) = read else { break };
                    down.record(&from_server[..count]);
                    let _ = client.write_all(&from_server[..count]).await;
                }
                read = client.read(&mut from_client), if !client_closed_first => {
                    let bytes = &from_client[..read.unwrap_or(0)];
                    up.record(bytes);
                    client_closed_first = bytes.is_empty();
                    let _ = server.write_all(bytes).await;
                    let _ = if client_closed_first { server.shutdown().await } else { server.flush().await };
                }
            }
        }
        self.connections.lock().unwrap().push(Connection {
            run,
            from_client: up.messages,
            from_server: down.messages,
            bytes_from_server: down.all_bytes,
            client_closed_first,
            opened_at,
            closed_at: Instant::now(),
        });
    }
}

/// One direction of a connection.
struct Side<T> {
    to_skip: usize,
    all_bytes: Vec<u8>,
    undecoded: BytesMut,
    codec: Codec<T, ()>,
    messages: Vec<(Instant, T)>,
}

impl<T: DeserializeOwned> Side<T> {
    fn new(to_skip: usize) -> Self {
        Self {
            to_skip,
            all_bytes: vec![],
            undecoded: BytesMut::new(),
            codec: Codec::default(),
            messages: vec![],
        }
    }

    fn record(&mut self, bytes: &[u8]) {
        self.all_bytes.extend_from_slice(bytes);
        self.undecoded.extend_from_slice(bytes);
        let skipped = self.to_skip.min(self.undecoded.len());
        self.undecoded.advance(skipped);
        self.to_skip -= skipped;
        while let Some(message) = self.codec.decode(&mut self.undecoded).unwrap() {
            self.messages.push((Instant::now(), message));
        }
    }
}
