//! Records the messages on each connection, as the server sends and receives them.

use std::{
    mem,
    sync::{Arc, Mutex},
};

use bytes::{Buf, BytesMut};
use serde::de::DeserializeOwned;
use tictactoe_protocol::{
    rules::Match,
    wire::{ClientMessage, Codec, MatchInfo, ServerMessage, Transport, preamble},
};
use tokio::{
    io::{AsyncReadExt, AsyncWriteExt, DuplexStream},
    time::Instant,
};
use tokio_util::codec::Decoder;

/// One connection, from the handshake until the server closed it.
#[derive(Debug)]
pub(crate) struct Connection {
    pub(crate) player: usize,
    pub(crate) from_client: Vec<ClientMessage>,
    pub(crate) from_server: Vec<ServerMessage>,
    pub(crate) client_closed_first: bool,
    pub(crate) closed_at: Instant,
}

impl Connection {
    pub(crate) fn seatings(&self) -> impl Iterator<Item = &MatchInfo> {
        self.from_server.iter().filter_map(|message| match message {
            ServerMessage::Seated(info) => Some(info),
            _ => None,
        })
    }

    pub(crate) fn states(&self) -> impl Iterator<Item = Match> {
        self.from_server.iter().filter_map(|message| match message {
            ServerMessage::View(view) => Some(view.game),
            _ => None,
        })
    }
}

#[derive(Clone, Default)]
pub(crate) struct Traffic(Arc<Mutex<Vec<Connection>>>);

impl Traffic {
    pub(crate) fn take(&self) -> Vec<Connection> {
        mem::take(&mut self.0.lock().unwrap())
    }

    /// Passes bytes both ways without delay, until the server closes.
    pub(crate) async fn tap(
        self,
        player: usize,
        mut client: DuplexStream,
        mut server: Box<dyn Transport>,
    ) {
        let (mut up, mut down, mut client_closed_first) = (BytesMut::new(), BytesMut::new(), false);
        loop {
            let (sent_up, sent_down) = (up.len(), down.len());
            tokio::select! {
                biased;
                read = server.read_buf(&mut down) => match read {
                    Ok(1..) => drop(client.write_all(&down[sent_down..]).await),
                    _ => break,
                },
                read = client.read_buf(&mut up), if !client_closed_first => {
                    client_closed_first = !matches!(read, Ok(1..));
                    let _ = server.write_all(&up[sent_up..]).await;
                    let _ = if client_closed_first { server.shutdown().await } else { server.flush().await };
                }
            }
        }
        self.0.lock().unwrap().push(Connection {
            player,
            from_client: messages(up),
            from_server: messages(down),
            client_closed_first,
            closed_at: Instant::now(),
        });
    }
}

fn messages<T: DeserializeOwned>(mut bytes: BytesMut) -> Vec<T> {
    // A client that never sent its preamble gets a notice in words.
    if !bytes.starts_with(b"TICTACTOE") {
        return vec![];
    }
    bytes.advance(preamble::encode(1).len());
    let mut codec = Codec::<T, ()>::default();
    std::iter::from_fn(|| codec.decode(&mut bytes).unwrap()).collect()
}
