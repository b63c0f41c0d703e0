//! Pairs players in order of arrival.

use std::{future::poll_fn, sync::Arc, task::Poll};

use tictactoe_protocol::{
    rules::BySeat,
    wire::{Rejection, ServerMessage},
};
use tokio::{sync::mpsc, task::JoinSet};
use tracing::{Instrument, info_span};

use crate::{peer::Guest, server::Shared, table};

pub(crate) async fn run(mut arrivals: mpsc::Receiver<Box<Guest>>, shared: Arc<Shared>) {
    let mut waiting: Option<Guest> = None;
    let mut tables = JoinSet::new();
    let mut id = 0_u64;
    loop {
        // A waiting player has nothing to say but goodbye.
        let gone =
            poll_fn(|cx| waiting.as_mut().map_or(Poll::Pending, |w| w.peer.poll_message(cx)));
        tokio::select! {
            biased;
            () = shared.stop.cancelled() => break,
            _ = gone => waiting = None,
            Some(_) = tables.join_next() => {}
            Some(mut guest) = arrivals.recv() => match waiting.take() {
                Some(first) => {
                    id += 1;
                    let table = table::run(BySeat([first, *guest]), Arc::clone(&shared));
                    tables.spawn(table.instrument(info_span!("match", id)));
                }
                None if shared.config.single_match && !tables.is_empty() => {
                    guest.peer.reject(Rejection::RoomFull);
                }
                None => {
                    guest.peer.send(&ServerMessage::Waiting);
                    waiting = Some(*guest);
                }
            },
        }
    }
    tables.join_all().await;
}
