//! An entrant's link to a tournament, which lasts from match to match and across lost connections.

use std::time::Duration;

use tictactoe_protocol::{
    text::Name,
    tls::Fingerprint,
    wire::{
        ClientMessage, MAX_ENTRANTS, Opening, Pairing, Part, Placing, RETURN_TIME, Rejection,
        ServerMessage, Stage, Token, WireError,
    },
};
use tokio::{
    sync::mpsc,
    time::{Instant, timeout},
};
use tokio_util::task::AbortOnDropHandle;

use super::{
    dialer::{Dialer, Opened},
    heartbeat::Heartbeat,
};
use crate::{
    error::Error,
    text::{minutes, whole_seconds},
};

const EVENTS: usize = 32;

/// Dropping this leaves the tournament. The points stay.
pub(crate) struct Entry {
    pub(crate) name: Name,
    pub(crate) stage: Stage<Instant>,
    /// There is no part until the tournament has let the entrant in.
    pub(crate) part: Option<Part>,
    pub(crate) is_reconnecting: bool,
    /// Empty until the tournament is over.
    pub(crate) standings: Vec<Placing>,
    token: Token,
    events: mpsc::Receiver<Result<Event, Error>>,
    ready: mpsc::Sender<()>,
    _task: AbortOnDropHandle<()>,
}

/// What has changed for an entrant.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum EntryNews {
    /// At first, or after a lost connection, by the server with this key.
    Admitted(Fingerprint),
    Lost,
    Started,
    /// This comes again after a lost connection, if the match is still on.
    Paired(Table),
    Unpaired,
    Paused,
    Over,
}

/// All that an entrant needs to sit down at their match.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Table {
    pub(crate) id: u64,
    pub(crate) token: Token,
    pub(crate) server_key: Fingerprint,
}

enum Event {
    Part { server_key: Fingerprint, stage: Stage<Instant>, part: Part, standings: Vec<Placing> },
    Lost,
}

type Events = mpsc::Sender<Result<Event, Error>>;

impl Entry {
    /// `seek` asks for a seat under `name` and `token`.
    pub(crate) fn start(dialer: Dialer, seek: Opening, name: Name, token: Token) -> Self {
        let (sender, events) = mpsc::channel(EVENTS);
        let (ready, readies) = mpsc::channel(1);
        let task = tokio::spawn(async move {
            if let Err(error) = follow(dialer, seek, readies, &sender).await {
                let _ = sender.send(Err(error)).await;
            }
        });
        Self {
            name,
            stage: Stage::Gathering,
            part: None,
            is_reconnecting: false,
            standings: Vec::new(),
            token,
            events,
            ready,
            _task: AbortOnDropHandle::new(task),
        }
    }

    /// Nothing comes after an error or the end. Cancelling the wait loses nothing.
    pub(crate) async fn next(&mut self) -> Result<Vec<EntryNews>, Error> {
        let Some(event) = self.events.recv().await else { return std::future::pending().await };
        let Event::Part { server_key, stage, part, standings } = event? else {
            let is_news = self.part.is_some() && !self.is_reconnecting;
            self.is_reconnecting = true;
            return Ok(Vec::from_iter(is_news.then_some(EntryNews::Lost)));
        };
        let before = self.part.filter(|_| !self.is_reconnecting);
        let mut news = Vec::new();
        if before.is_none() {
            news.push(EntryNews::Admitted(server_key));
        }
        if self.stage == Stage::Gathering && matches!(stage, Stage::Running(_)) {
            news.push(EntryNews::Started);
        }
        if stage == Stage::Over {
            news.push(EntryNews::Over);
        } else if before.map(|before| before.pairing) != Some(part.pairing) {
            news.push(match part.pairing {
                Pairing::Free => EntryNews::Unpaired,
                Pairing::Paused => EntryNews::Paused,
                Pairing::Paired(id) => {
                    EntryNews::Paired(Table { id, token: self.token, server_key })
                }
            });
        }
        self.stage = stage;
        self.part = Some(part);
        self.standings = standings;
        self.is_reconnecting = false;
        Ok(news)
    }

    pub(crate) fn pairing(&self) -> Pairing {
        self.part.unwrap_or_default().pairing
    }

    pub(crate) fn is_paused(&self) -> bool {
        self.pairing() == Pairing::Paused
            && !self.is_reconnecting
            && matches!(self.stage, Stage::Running(_))
    }

    pub(crate) fn say_ready(&self) {
        let _ = self.ready.try_send(());
    }

    /// `Place 2 of 12, 7 points`
    pub(crate) fn place(&self) -> Option<String> {
        let Part { rank, entrants, points, .. } = self.part?;
        let unit = if points == 1 { "point" } else { "points" };
        Some(format!("Place {rank} of {entrants}, {points} {unit}"))
    }
}

/// `6:42`
pub(crate) fn countdown(left: Duration) -> String {
    minutes(whole_seconds(left))
}

/// `6:42 left`, or else how far the tournament has come.
pub(crate) fn time_left(stage: Stage<Instant>, now: Instant) -> String {
    match stage {
        Stage::Gathering => "not started".into(),
        Stage::Running(end) => format!("{} left", countdown(end - now)),
        Stage::Finishing => "last matches".into(),
        Stage::Over => "over".into(),
    }
}

/// Returns `Ok` once the tournament is over.
async fn follow(
    mut dialer: Dialer,
    seek: Opening,
    mut readies: mpsc::Receiver<()>,
    events: &Events,
) -> Result<(), Error> {
    let mut opened = dialer.connect(&seek).await?;
    loop {
        let began = Instant::now();
        match carry(opened, &mut readies, events).await? {
            Stage::Over => return Ok(()),
            _ => drop(events.send(Ok(Event::Lost)).await),
        }
        dialer.backoff.note_loss(began);
        let returning = timeout(RETURN_TIME, dialer.reconnect(&seek)).await;
        opened = returning.map_err(|_| Error::Lost)??;
    }
}

/// Returns the last stage that was heard, when the tournament is over or the connection is lost.
async fn carry(
    opened: Opened,
    readies: &mut mpsc::Receiver<()>,
    events: &Events,
) -> Result<Stage<Instant>, Error> {
    if opened.answer != ServerMessage::Tournament {
        return Err(Error::TournamentGone);
    }
    let mut connection = Heartbeat::new(opened.connection);
    connection.send(&ClientMessage::Enter);
    let mut stage = Stage::Gathering;
    let mut standings = Vec::new();
    while stage != Stage::Over {
        let received = tokio::select! {
            biased;
            received = connection.receive() => received,
            Some(()) = readies.recv() => {
                connection.send(&ClientMessage::Ready);
                continue;
            }
        };
        match received {
            Ok(ServerMessage::Part(heard, part)) => {
                stage = heard.map(|ms| Instant::now() + Duration::from_millis(ms.into()));
                let standings = std::mem::take(&mut standings);
                let event = Event::Part { server_key: opened.key, stage, part, standings };
                let _ = events.send(Ok(event)).await;
            }
            Ok(ServerMessage::Placing(row)) if standings.len() < MAX_ENTRANTS => {
                standings.push(row)
            }
            Ok(ServerMessage::Probe) => connection.send(&ClientMessage::Present),
            // A second Enter key may come after the pause has ended.
            Ok(ServerMessage::Refused(_)) => {}
            Ok(ServerMessage::Rejected(Rejection::Removed)) => return Err(Error::Disqualified),
            Ok(ServerMessage::Rejected(reason)) => return Err(Error::Rejected(reason)),
            Ok(_) => return Err(Error::BadServer(WireError::OutOfPlace)),
            Err(error) if error.is_violation() => return Err(Error::BadServer(error)),
            Err(_) => break,
        }
    }
    Ok(stage)
}
