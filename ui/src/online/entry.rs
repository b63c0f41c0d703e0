//! An entrant's link to a tournament, which lasts from match to match and across lost connections.

use std::time::Duration;

use futures_util::future::OptionFuture;
use tictactoe_protocol::{
    rules::{Ending, RoundResult},
    text::Name,
    tls::Fingerprint,
    wire::{
        ClientMessage, MAX_ENTRANTS, Opening, Pairing, Part, Placing, RETURN_TIME, Rejection,
        ServerMessage, Stage, Token, WireError, in_points,
    },
};
use tokio::{
    sync::mpsc,
    time::{Instant, sleep_until, timeout},
};
use tokio_util::task::AbortOnDropHandle;

use super::{Dialer, Link, LinkEvent};
use crate::{
    error::Error,
    play::Session,
    text::{minutes, whole_seconds},
};

const EVENTS: usize = 32;
/// How long a match stays after the tournament has moved on from it: for its last view, which comes
/// on another connection, and for its result to be read. The server rests its players a little longer.
const RESULT_TIME: Duration = Duration::from_millis(2500);
const LEAVING_TIME: Duration = Duration::from_secs(1);

/// Decides when the entrant sits down at a match and when they drop it. To the tournament, dropping
/// this is a lost connection.
pub(crate) struct Entry {
    pub(crate) name: Name,
    pub(crate) stage: Stage<Instant>,
    /// There is no part until the tournament has let the entrant in.
    pub(crate) part: Option<Part>,
    pub(crate) is_reconnecting: bool,
    /// Empty until the tournament is over.
    pub(crate) standings: Vec<Placing>,
    token: Token,
    /// The match to go to, as soon as the entrant is at none.
    due: Option<Table>,
    /// The id of the match that the entrant is at.
    seated: Option<u64>,
    /// The id of the latest match whose end they have seen.
    ended: Option<u64>,
    drop_at: Option<Instant>,
    events: mpsc::Receiver<Result<Event, Error>>,
    ready: mpsc::Sender<()>,
    task: AbortOnDropHandle<()>,
}

/// What has changed for an entrant.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum EntryNews {
    /// At first, or after a lost connection, by the server with this key.
    Admitted(Fingerprint),
    Lost,
    Started,
    /// The entrant is to sit down here. This comes again if a match that is still on has lost them.
    Paired(Table),
    /// The latest match is to be shown no longer, and no longer waited for.
    Dropped,
    Unpaired,
    Paused,
    Over,
}

/// All that an entrant needs to sit down at their match.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Table {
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
            if let Err(error) = follow(Link::new(dialer, seek), readies, &sender).await {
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
            due: None,
            seated: None,
            ended: None,
            drop_at: None,
            events,
            ready,
            task: AbortOnDropHandle::new(task),
        }
    }

    /// Nothing comes after an error or the end. Cancelling the wait loses nothing.
    pub(crate) async fn next(&mut self) -> Result<Vec<EntryNews>, Error> {
        if self.seated.is_none()
            && let Some(table) = self.due.take().filter(|table| Some(table.id) != self.ended)
        {
            self.seated = Some(table.id);
            self.drop_at = None;
            return Ok(vec![EntryNews::Paired(table)]);
        }
        tokio::select! {
            biased;
            Some(event) = self.events.recv() => Ok(self.take(event?)),
            Some(()) = OptionFuture::from(self.drop_at.map(sleep_until)) => {
                self.seated = None;
                self.drop_at = None;
                Ok(vec![EntryNews::Dropped])
            }
            else => std::future::pending().await,
        }
    }

    fn take(&mut self, event: Event) -> Vec<EntryNews> {
        let Event::Part { server_key, stage, part, standings } = event else {
            let is_news = self.part.is_some() && !self.is_reconnecting;
            self.is_reconnecting = true;
            return Vec::from_iter(is_news.then_some(EntryNews::Lost));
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
            self.due = None;
            news.push(EntryNews::Over);
        } else if before.map(|before| before.pairing) != Some(part.pairing) {
            self.due = None;
            match part.pairing {
                Pairing::Free => news.push(EntryNews::Unpaired),
                Pairing::Paused => news.push(EntryNews::Paused),
                Pairing::Paired(id) => self.due = Some(Table { id, token: self.token, server_key }),
            }
        }
        let last = self.part.unwrap_or_default();
        let has_moved_on = last.pairing != part.pairing || stage == Stage::Over;
        if part.entrants < last.entrants && self.seated.is_none() {
            // The result that is still up may name whoever has been removed.
            self.drop_at = Some(Instant::now());
        } else if has_moved_on && matches!(last.pairing, Pairing::Paired(_)) {
            self.drop_at.get_or_insert(Instant::now() + RESULT_TIME);
        }
        self.stage = stage;
        self.part = Some(part);
        self.standings = standings;
        self.is_reconnecting = false;
        news
    }

    /// The session at the entrant's match has finished, with or without the match's end.
    pub(crate) fn stand_up(&mut self, session: &Session) {
        let Some(id) = self.seated.take() else { return };
        if session.game().is_some_and(|game| game.ending().is_some()) {
            self.ended = Some(id);
        }
        if is_called_off(session) {
            self.drop_at = Some(Instant::now());
        }
    }

    /// Whoever leaves before the start is taken off the list. Later, their points stay.
    pub(crate) async fn leave(self) {
        if self.stage == Stage::Gathering && self.part.is_some() && !self.is_reconnecting {
            drop(self.ready);
            let _ = timeout(LEAVING_TIME, self.task).await;
        }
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
        Some(format!("Place {rank} of {entrants}, {}", in_points(points)))
    }
}

/// Whether a player has gone and given the other nothing, as one does who is removed. Such an end has
/// nothing to show but that player's name.
pub(crate) fn is_called_off(session: &Session) -> bool {
    session.game().is_some_and(|game| {
        matches!(game.ending(), Some(Ending::Left(_)))
            && !matches!(game.result(), Some(RoundResult::WonByForfeit(_)))
    })
}

/// `6:42`
fn countdown(left: Duration) -> String {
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

/// Returns `Ok` once the tournament is over, or the entrant has left.
async fn follow(
    mut link: Link,
    mut readies: mpsc::Receiver<()>,
    events: &Events,
) -> Result<(), Error> {
    link.reconnect_time = Some(RETURN_TIME);
    let mut has_entered = false;
    let mut stage = Stage::Gathering;
    let mut standings = Vec::new();
    while stage != Stage::Over {
        let event = tokio::select! {
            biased;
            event = link.next() => event,
            ready = readies.recv() => {
                if ready.is_none() {
                    link.leave().await;
                    return Ok(());
                }
                link.send(&ClientMessage::Ready);
                continue;
            }
        };
        let message = match event {
            Ok(LinkEvent::Message(message)) => message,
            Ok(LinkEvent::Lost) => {
                has_entered = false;
                standings.clear();
                let _ = events.send(Ok(Event::Lost)).await;
                continue;
            }
            Err(Error::Rejected(Rejection::Removed)) => return Err(Error::Disqualified),
            Err(error) => return Err(error),
        };
        match (message, link.server_key()) {
            (ServerMessage::Tournament, _) if !has_entered => {
                has_entered = true;
                link.send(&ClientMessage::Enter);
            }
            _ if !has_entered => return Err(Error::TournamentGone),
            (ServerMessage::Part(heard, part), Some(server_key)) => {
                stage = heard.map(|ms| Instant::now() + Duration::from_millis(ms.into()));
                let standings = std::mem::take(&mut standings);
                let _ = events.send(Ok(Event::Part { server_key, stage, part, standings })).await;
            }
            (ServerMessage::Placing(row), _) if standings.len() < MAX_ENTRANTS => {
                standings.push(row)
            }
            // A second Enter key may come after the pause has ended.
            (ServerMessage::Refused(_), _) => {}
            _ => return Err(Error::BadServer(WireError::OutOfPlace)),
        }
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::play::Mode;

    /// An entrant, one of three, who has just been sent to match 1.
    async fn seated() -> Entry {
        let mut entry = Entry {
            name: Name::default(),
            stage: Stage::Finishing,
            part: None,
            is_reconnecting: false,
            standings: Vec::new(),
            token: Token([0; 16]),
            due: None,
            seated: None,
            ended: None,
            drop_at: None,
            events: mpsc::channel(1).1,
            ready: mpsc::channel(1).0,
            task: AbortOnDropHandle::new(tokio::spawn(async {})),
        };
        hear(&mut entry, Pairing::Paired(1), 3);
        assert!(matches!(soon(&mut entry).await[..], [EntryNews::Paired(_)]));
        entry
    }

    fn hear(entry: &mut Entry, pairing: Pairing, entrants: u32) {
        let part = Part { pairing, entrants, ..Part::default() };
        let server_key = Fingerprint([0; 32]);
        entry.take(Event::Part { server_key, stage: entry.stage, part, standings: Vec::new() });
    }

    async fn soon(entry: &mut Entry) -> Vec<EntryNews> {
        timeout(RESULT_TIME / 10, entry.next()).await.map(Result::unwrap).unwrap_or_default()
    }

    #[tokio::test(start_paused = true)]
    async fn a_result_stays_up_unless_someone_is_removed() {
        for (entrants, time) in [(3, RESULT_TIME), (2, Duration::ZERO)] {
            let mut entry = seated().await;
            entry.stand_up(&Session::new(Mode::Online));
            hear(&mut entry, Pairing::Free, 3);
            hear(&mut entry, Pairing::Free, entrants);
            let since = Instant::now();
            assert_eq!(entry.next().await.unwrap(), [EntryNews::Dropped]);
            assert_eq!(since.elapsed(), time);
        }
    }

    #[tokio::test(start_paused = true)]
    async fn after_a_lost_connection_an_entrant_sits_again_only_once_their_match_has_failed() {
        let mut entry = seated().await;
        entry.take(Event::Lost);
        hear(&mut entry, Pairing::Paired(1), 3);
        assert_eq!(soon(&mut entry).await, []);
        entry.stand_up(&Session::new(Mode::Online));
        assert!(matches!(soon(&mut entry).await[..], [EntryNews::Paired(Table { id: 1, .. })]));
    }
}
