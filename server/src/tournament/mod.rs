//! A tournament, which takes the lobby's place. Its director carries what is heard to the `arbiter`,
//! who makes every decision.
//!
//! Each entrant's `entry` tells them where they stand and which match is theirs. They then come to
//! one of the `tables`, which are ordinary match tasks. The `sheet` keeps the standings on disk.

mod arbiter;
mod entry;
mod sheet;
mod tables;

use std::{collections::BTreeMap, sync::Arc, time::Duration};

use futures_util::future::OptionFuture;
use tictactoe_protocol::{
    files::DataDir,
    rules::{Ending, Match},
    text::Name,
    wire::{Opening, Part, Placing, Rejection, ServerMessage, Stage, Status, Token},
};
use tictactoe_ui::{Desk, Listed, Order, Overview};
use tokio::{
    sync::{mpsc, oneshot, watch},
    task::JoinSet,
    time::{Instant, sleep_until, timeout},
};
use tokio_util::task::AbortOnDropHandle;

use crate::{
    connection::{Arrival, Peer, Role},
    limits::CLOSE_TIME,
    match_task::{Context, Update},
    player::Ticket,
};
use arbiter::{Arbiter, EntrantId, Verdict};
use entry::{Answer, Application, Line, News, Request};
use sheet::Sheet;
use tables::{Sitter, Tables};

const QUEUE: usize = 256;
/// Moves reach the projector this often, which spares it a frame for each.
const BOARD_INTERVAL: Duration = Duration::from_millis(200);

/// A tournament that is ready to run, and the far end of its organiser's [`Desk`].
pub(crate) struct Tournament {
    length: Duration,
    dir: Option<DataDir>,
    orders: mpsc::Receiver<Order>,
    overview: watch::Sender<Overview>,
    screens: watch::Sender<()>,
}

struct Director {
    context: Context,
    arbiter: Arbiter,
    tables: Tables,
    sheet: Sheet,
    overview: watch::Sender<Overview>,
    /// When the projector next gets the moves that it has not been shown.
    boards_due: Option<Instant>,
    /// The entrants who are connected.
    lines: BTreeMap<EntrantId, Line>,
    requester: mpsc::Sender<Request>,
    entries: JoinSet<()>,
    lookers: JoinSet<()>,
}

impl Tournament {
    /// The standings are kept in `dir`, if there is one.
    pub(crate) fn new(length: Duration, dir: Option<DataDir>) -> (Self, Desk) {
        let (order_sender, orders) = mpsc::channel(QUEUE);
        let (overview, seen) = watch::channel(Overview::default());
        let screens = watch::Sender::new(());
        let desk = Desk { orders: order_sender, overview: seen, screens: screens.clone() };
        (Self { length, dir, orders, overview, screens }, desk)
    }

    /// See [`Desk::screens`].
    pub(crate) fn screens(&self) -> watch::Sender<()> {
        self.screens.clone()
    }

    /// Runs until the server stops, which ends the tournament with the rounds that have counted.
    pub(crate) async fn run(mut self, context: Context, mut arrivals: mpsc::Receiver<Arrival>) {
        let _stalls = AbortOnDropHandle::new(tokio::spawn(context.stalls.clone().run()));
        let (updater, mut updates) = mpsc::channel(QUEUE);
        let (requester, mut requests) = mpsc::channel(QUEUE);
        let stop = context.stop.clone();
        let mut director = Director {
            arbiter: Arbiter::new(self.length),
            tables: Tables::new(context.clone(), updater),
            sheet: Sheet::start(self.dir, self.overview.clone()),
            overview: self.overview,
            boards_due: None,
            lines: BTreeMap::new(),
            requester,
            entries: JoinSet::new(),
            lookers: JoinSet::new(),
            context,
        };
        let mut is_stopping = false;
        while !(is_stopping && director.tables.is_empty()) {
            let deadline = director.arbiter.deadline(Instant::now());
            let deadline = deadline.into_iter().chain(director.boards_due).min();
            let mut receipt = None;
            // A task's updates come before its end, and results before whatever depends on them.
            tokio::select! {
                biased;
                Some(Update { id, game, saved }) = updates.recv() => {
                    director.arbiter.see(id, game, Instant::now());
                    receipt = saved;
                    if receipt.is_none() && game.ending().is_none() {
                        director.boards_due.get_or_insert(Instant::now() + BOARD_INTERVAL);
                        continue;
                    }
                }
                Some(id) = director.tables.next_end() => director.write_off(id),
                () = stop.cancelled(), if !is_stopping => {
                    is_stopping = true;
                    director.obey(Order::End);
                }
                Some(order) = self.orders.recv() => director.obey(order),
                Some(()) = OptionFuture::from(deadline.map(sleep_until)) => {}
                Some(_) = director.entries.join_next() => {}
                Some(_) = director.lookers.join_next() => continue,
                Some(request) = requests.recv() => director.answer(request),
                Some(arrival) = arrivals.recv() => director.receive(arrival),
            }
            director.settle(receipt);
        }
        drop(requests);
        let told = async { while director.entries.join_next().await.is_some() {} };
        let _ = timeout(CLOSE_TIME, told).await;
        director.sheet.close().await;
    }
}

impl Director {
    fn receive(&mut self, Arrival { mut peer, opening }: Arrival) {
        match opening {
            Opening::Seek { name, token, .. } => {
                self.invite(*peer, name, token);
            }
            Opening::Sit { token, id } => self.sit(peer, token, id),
            Opening::Resume(_) => peer.reject(Rejection::SeatGone),
            Opening::Watch { .. } => peer.reject(Rejection::NoMatch),
            Opening::Scores { .. } => {
                peer.send(&ServerMessage::EndOfScores);
                tokio::spawn(peer.close());
            }
            Opening::Lobby { .. } => self.show_empty_lobby(*peer),
        }
    }

    fn invite(&mut self, mut peer: Peer, name: Name, token: Token) {
        if peer.take_place(&self.context.capacity, Role::Player).is_err() {
            return peer.reject(Rejection::ServerFull);
        }
        let ticket = Ticket { key: peer.key, token };
        self.entries.spawn(entry::serve(peer, name, ticket, self.requester.clone()));
    }

    /// To a client that looks first, a tournament is a host with nothing to list.
    fn show_empty_lobby(&mut self, mut peer: Peer) {
        if peer.take_place(&self.context.capacity, Role::Visitor).is_err() {
            return peer.reject(Rejection::ServerFull);
        }
        let players = self.lines.len() as u32;
        let status = Status { players, is_host: true, has_ssh: self.context.config.ssh };
        peer.send(&ServerMessage::Status(status));
        peer.expect_pings();
        self.lookers.spawn(async move {
            loop {
                let heard = peer.listen().await;
                if let Err(departure) = peer.handle_idle(heard) {
                    return peer.dismiss(departure);
                }
            }
        });
    }

    fn sit(&mut self, peer: Box<Peer>, token: Token, id: u64) {
        let ticket = Ticket { key: peer.key, token };
        let Some(entrant) = self.arbiter.entrant_with(ticket) else {
            return peer.reject(Rejection::SeatGone);
        };
        let Some(seat) = self.arbiter.sit(id, entrant) else {
            return self.tables.resume(id, entrant, peer);
        };
        let name = self.arbiter.name_of(entrant).cloned().unwrap_or_default();
        if self.tables.sit(id, Sitter { entrant, seat, name, ticket, peer: *peer }) {
            self.arbiter.see(id, Match::new(self.context.config.first_move), Instant::now());
        }
    }

    /// A task that has panicked has not reported its end, and must not hold up the tournament's.
    fn write_off(&mut self, id: u64) {
        let mut game = Match::new(self.context.config.first_move);
        game.end(Ending::Abandoned);
        self.arbiter.see(id, game, Instant::now());
    }

    fn answer(&mut self, request: Request) {
        match request {
            Request::Enter(application) => self.enter(*application),
            Request::Ready(id) => self.arbiter.ready(id, Instant::now()),
            Request::Leave(id) => self.arbiter.leave(id),
        }
    }

    fn enter(&mut self, Application { name, ticket, dead, answer }: Application) {
        let is_dead =
            |line: &Line| dead.as_ref().is_some_and(|dead| dead.same_channel(&line.prober));
        if let Some((&id, _)) = self.lines.iter().find(|(_, line)| is_dead(line)) {
            self.arbiter.disconnect(id);
        }
        let reply = match self.arbiter.enter(&name, ticket, Instant::now()) {
            Verdict::Entered(id) => self.connect(id),
            Verdict::Contested(id) => match self.lines.get(&id) {
                Some(line) => Answer::Contested(line.prober.clone()),
                None => Answer::Refused(Rejection::NameTaken),
            },
            Verdict::Refused(reason) => Answer::Refused(reason),
        };
        // The entry must find its first news waiting.
        self.settle(None);
        let _ = answer.send(reply);
    }

    fn connect(&mut self, id: EntrantId) -> Answer {
        self.dismiss(id, Rejection::SeatGone);
        let (news, told) = watch::channel(News::Now(self.arbiter.stage(), Part::default()));
        let (prober, probes) = mpsc::channel(1);
        self.lines.insert(id, Line { news, prober });
        Answer::Entered(id, told, probes)
    }

    fn dismiss(&mut self, id: EntrantId, reason: Rejection) {
        if let Some(line) = self.lines.remove(&id) {
            line.news.send_replace(News::Dismissed(reason));
        }
    }

    fn obey(&mut self, order: Order) {
        self.arbiter.obey(order, Instant::now());
        if let Order::Remove(id) = order {
            self.dismiss(id, Rejection::Removed);
            self.tables.remove(id);
        }
    }

    /// Has the arbiter act on what has changed, and tells the disk, the entrants and the organiser.
    fn settle(&mut self, receipt: Option<oneshot::Sender<bool>>) {
        for (id, _) in self.lines.extract_if(.., |_, line| line.news.is_closed()) {
            self.arbiter.disconnect(id);
        }
        // A client whose link is alive after all comes straight back.
        for id in self.arbiter.advance(Instant::now()) {
            self.lines.remove(&id);
        }
        self.tables.clear(|id| self.arbiter.has_table(id));

        let standings = self.arbiter.standings();
        let text = standings.iter().map(|listed| format!("{}\n", listed.placing)).collect();
        self.sheet.write(text, receipt);
        self.tell_entrants(&standings);
        self.boards_due = None;
        self.overview.send_modify(|overview| {
            overview.stage = self.arbiter.stage();
            overview.is_closed = self.arbiter.is_closed();
            overview.boards = self.arbiter.boards();
            overview.entrants = standings;
        });
    }

    fn tell_entrants(&self, standings: &[Listed]) {
        let stage = self.arbiter.stage();
        let placings: Option<Arc<[Placing]>> = (stage == Stage::Over)
            .then(|| standings.iter().map(|listed| listed.placing.clone()).collect());
        for Listed { id, placing, pairing, .. } in standings {
            let Some(line) = self.lines.get(id) else { continue };
            let part = Part {
                pairing: *pairing,
                points: placing.points,
                rank: placing.rank,
                entrants: standings.len() as u32,
            };
            let news = match &placings {
                Some(placings) => News::Over(part, Arc::clone(placings)),
                None => News::Now(stage, part),
            };
            line.news.send_if_modified(|told| {
                let is_new = *told != news;
                *told = news;
                is_new
            });
        }
    }
}
