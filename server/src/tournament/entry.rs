//! An entrant's connection to the tournament, which lasts from match to match. Each match has a
//! connection of its own.

use std::{sync::Arc, time::Duration};

use futures_util::future::OptionFuture;
use tictactoe_protocol::{
    text::Name,
    wire::{
        ClientMessage, HANDSHAKE_TIME, PROBE_TIME, Pairing, Part, Placing, Rejection,
        ServerMessage, Stage,
    },
};
use tokio::{
    sync::{mpsc, oneshot, watch},
    time::{Instant, sleep_until, timeout},
};

use super::arbiter::EntrantId;
use crate::{
    connection::{Departure, Heard, Peer},
    limits::VIEWER_TIME,
    player::Ticket,
};

/// Other people's results move an entrant's rank all the time, so that is told only this often.
const RANK_INTERVAL: Duration = Duration::from_secs(1);

/// From an entry to the director.
pub(super) enum Request {
    Enter(Box<Application>),
    Ready(EntrantId),
    Leave(EntrantId),
}

pub(super) struct Application {
    pub(super) name: Name,
    pub(super) ticket: Ticket,
    /// The line of the entrant with this name, if it has not answered a probe.
    pub(super) dead: Option<Prober>,
    pub(super) answer: oneshot::Sender<Answer>,
}

pub(super) enum Answer {
    Entered(EntrantId, watch::Receiver<News>, mpsc::Receiver<oneshot::Sender<()>>),
    /// The name is in use on this line.
    Contested(Prober),
    Refused(Rejection),
}

/// Has an entry probe its client. The sender that it takes is answered if the client is there.
pub(super) type Prober = mpsc::Sender<oneshot::Sender<()>>;

/// The director's end of an entry. Dropping it closes the connection.
pub(super) struct Line {
    pub(super) news: watch::Sender<News>,
    pub(super) prober: Prober,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) enum News {
    Now(Stage<Instant>, Part),
    Over(Part, Arc<[Placing]>),
    Dismissed(Rejection),
}

/// Returns when the connection has ended.
pub(super) async fn serve(
    mut peer: Peer,
    name: Name,
    ticket: Ticket,
    director: mpsc::Sender<Request>,
) {
    match take_part(&mut peer, name, ticket, &director).await {
        Ok(()) => peer.close().await,
        Err(departure) => peer.dismiss(departure),
    }
}

async fn take_part(
    peer: &mut Peer,
    name: Name,
    ticket: Ticket,
    director: &mpsc::Sender<Request>,
) -> Result<(), Departure> {
    // A client that knows no tournaments would only hold its opponents up.
    peer.send(&ServerMessage::Tournament);
    peer.expect_pings();
    let agreed = timeout(HANDSHAKE_TIME, peer.listen_for(&ClientMessage::Enter)).await;
    agreed.map_err(|_| Departure::Rejected(Rejection::TooSlow))??;

    let mut dead = None;
    loop {
        let (answer, answered) = oneshot::channel();
        let application = Application { name: name.clone(), ticket, dead: dead.take(), answer };
        let _ = director.send(Request::Enter(Box::new(application))).await;
        match answered.await.map_err(|_| Departure::Left)? {
            Answer::Entered(id, news, probes) => {
                peer.log("entering", Some(&name));
                return follow(peer, id, news, probes, director).await;
            }
            Answer::Contested(holder) if is_there(&holder).await => {
                return Err(Departure::Rejected(Rejection::NameTaken));
            }
            Answer::Contested(holder) => dead = Some(holder),
            Answer::Refused(reason) => return Err(Departure::Rejected(reason)),
        }
    }
}

async fn is_there(holder: &Prober) -> bool {
    let (present, heard) = oneshot::channel();
    let asking = async { holder.send(present).await.is_ok() && heard.await.is_ok() };
    timeout(PROBE_TIME, asking).await.unwrap_or(false)
}

async fn follow(
    peer: &mut Peer,
    id: EntrantId,
    mut news: watch::Receiver<News>,
    mut probes: mpsc::Receiver<oneshot::Sender<()>>,
    director: &mpsc::Sender<Request>,
) -> Result<(), Departure> {
    let mut probe: Option<oneshot::Sender<()>> = None;
    let mut told = None;
    let mut next_rank_at = Instant::now();
    loop {
        let latest = news.borrow_and_update().clone();
        let (stage, part) = match latest {
            News::Now(stage, part) => (stage, part),
            News::Over(part, standings) => return send_standings(peer, part, &standings).await,
            News::Dismissed(reason) => return Err(Departure::Rejected(reason)),
        };
        let now = Instant::now();
        let is_urgent = told.is_none_or(|(told_stage, told): (_, Part)| {
            let is_removal = part.entrants < told.entrants;
            is_removal
                || (told_stage, told.pairing, told.points) != (stage, part.pairing, part.points)
        });
        if is_urgent || (told != Some((stage, part)) && now >= next_rank_at) {
            let ms_left = |end: Instant| (end - now).as_millis().try_into().unwrap_or(u32::MAX);
            peer.send(&ServerMessage::Part(stage.map(ms_left), part));
            told = Some((stage, part));
            next_rank_at = now + RANK_INTERVAL;
        }
        let rank_due = (told != Some((stage, part))).then(|| sleep_until(next_rank_at));
        tokio::select! {
            biased;
            heard = peer.listen() => match heard {
                Heard::Message(ClientMessage::Ready) if part.pairing == Pairing::Paused => {
                    let _ = director.send(Request::Ready(id)).await;
                }
                Heard::Message(ClientMessage::Leave) => {
                    let _ = director.send(Request::Leave(id)).await;
                    return Ok(());
                }
                Heard::Present if probe.is_some() => {
                    let _ = probe.take().map(|asker| asker.send(()));
                }
                heard => peer.handle_idle(heard)?,
            },
            changed = news.changed() => changed.map_err(|_| Departure::Left)?,
            Some(asker) = probes.recv(), if probe.is_none() => {
                peer.probe();
                probe = Some(asker);
            }
            Some(()) = OptionFuture::from(rank_due) => {}
        }
    }
}

async fn send_standings(
    peer: &mut Peer,
    part: Part,
    standings: &[Placing],
) -> Result<(), Departure> {
    let rows = standings.iter().cloned().map(ServerMessage::Placing);
    let messages = Vec::from_iter(rows.chain([ServerMessage::Part(Stage::Over, part)]));
    match timeout(VIEWER_TIME, peer.send_all(&messages)).await {
        Ok(Ok(())) => Ok(()),
        Ok(Err(_)) | Err(_) => Err(Departure::Left),
    }
}
