//! The task that runs a tournament. It has each entrant's connection between matches, and does the
//! I/O for the arbiter's decisions.

mod bulletin;
mod scorebook;

use std::{collections::BTreeMap, future::poll_fn, mem, sync::Arc, task::Poll, time::Duration};

use futures_util::future::join_all;
use tictactoe_protocol::{
    PlayerId,
    rules::{BySeat, FirstMove, Seat},
    tournament::{EntrantId, Order, Overview, Pairing},
    wire::{ClientMessage, MatchInfo, Rejection, ServerMessage, Terms},
};
use tokio::{
    sync::{mpsc, oneshot, watch},
    time::{Instant, Interval, MissedTickBehavior, interval, timeout},
};
use tokio_util::sync::CancellationToken;

use super::{
    arbiter::{Arbiter, Verdict},
    door::{Application, Door},
    sheet::Sheet,
};
use crate::{
    connection::{Heard, Peer},
    context::Context,
    error::Error,
    match_task::{Delivery, Forfeits, Format, Inbox, Matches, Presence, Report, Seeker, Start},
};
use bulletin::Bulletins;
use scorebook::Scorebook;

/// Each player opens once.
const ROUNDS: u64 = 2;
/// How often time is let pass. Moves reach the projector this often, which spares it a frame for each.
const TICK: Duration = Duration::from_millis(200);
/// How long a stop waits for the disk.
const STOP_TIME: Duration = Duration::from_secs(3);

pub(super) struct Director {
    arbiter: Arbiter,
    terms: Terms,
    stop: CancellationToken,
    ticks: Interval,

    /// The entrants who are connected, and not in a match.
    idle: BTreeMap<EntrantId, Seeker>,
    /// Whoever wants the place of an idle entrant, and waits for that one to be probed.
    claims: BTreeMap<EntrantId, Seeker>,
    matches: Matches,
    inboxes: BTreeMap<u64, Inbox>,
    scorebook: Arc<Scorebook>,

    sheet: Sheet,
    /// What is to be told once the sheet has been written.
    being_saved: Option<Update>,
    /// The matches whose results are not in that write.
    receipts: Vec<oneshot::Sender<bool>>,
    /// Whether the organiser has asked for the next tournament, which waits until this one is saved.
    wants_again: bool,
    overview: watch::Sender<Overview>,
    bulletins: Bulletins,
}

struct Update {
    overview: Overview,
    receipts: Vec<oneshot::Sender<bool>>,
}

impl Director {
    pub(super) fn new(
        context: &Context,
        arbiter: Arbiter,
        sheet: Sheet,
        overview: watch::Sender<Overview>,
    ) -> Self {
        let terms = context.config.terms;
        let format = Format {
            first_move: FirstMove::Alternate,
            terms,
            rounds: Some(ROUNDS),
            forfeits: Forfeits::Walkover,
        };
        let scorebook = Arc::new(Scorebook::default());
        let mut ticks = interval(TICK);
        ticks.set_missed_tick_behavior(MissedTickBehavior::Delay);
        Self {
            arbiter,
            terms,
            stop: context.stop.clone(),
            ticks,
            idle: BTreeMap::new(),
            claims: BTreeMap::new(),
            matches: Matches::new(
                format,
                scorebook.clone(),
                context.stalls.clone(),
                context.stop.child_token(),
            ),
            inboxes: BTreeMap::new(),
            scorebook,
            sheet,
            being_saved: None,
            receipts: Vec::new(),
            wants_again: false,
            overview,
            bulletins: Bulletins::default(),
        }
    }

    pub(super) async fn run(
        mut self,
        mut door: Door,
        mut orders: mpsc::Receiver<Order>,
    ) -> Result<(), Error> {
        let stop = self.stop.clone();
        while stop.run_until_cancelled(self.step(&mut door, &mut orders)).await.is_some() {}

        self.obey(Order::CallOff);
        self.sheet.retry_now();
        self.settle();
        let finishing = async {
            while !self.matches.is_empty() || self.being_saved.is_some() {
                self.step(&mut door, &mut orders).await;
            }
        };
        let outcome = match timeout(STOP_TIME, finishing).await {
            Ok(()) => self.sheet.failure().map_or(Ok(()), Err),
            Err(_) => {
                // The organiser's shell is then the only place that has the standings.
                self.overview.send_replace(self.arbiter.overview());
                Err(Sheet::NO_ANSWER.into())
            }
        };
        join_all(self.idle.into_values().map(|seeker| seeker.peer.close())).await;
        outcome
            .map_err(|cause| Error::Unsaved(format!("the standings are not saved: {cause}").into()))
    }

    /// Waits for one thing to happen, and deals with it. This is cancel safe.
    async fn step(&mut self, door: &mut Door, orders: &mut mpsc::Receiver<Order>) {
        let present = self.idle.len() + 2 * self.inboxes.len();
        tokio::select! {
            biased;
            _ = self.ticks.tick() => {}
            () = self.sheet.written() => {
                if let Some(news) = self.being_saved.take() {
                    self.publish(news);
                }
            }
            () = self.scorebook.has_result() => {}
            (id, report) = self.matches.next() => self.note(id, report, door),
            Some(order) = orders.recv() => self.obey(order),
            (id, heard) = listen(&mut self.idle) => self.hear(id, heard, door),
            application = door.next(present) => self.admit(application, door),
        }
        self.settle();
    }

    fn admit(&mut self, Application { mut seeker, is_sure }: Application, door: &mut Door) {
        let player = &mut seeker.seek.player;
        let id = match self.arbiter.apply(&player.name, player.ticket, is_sure, Instant::now()) {
            Verdict::Newcomer(id) => {
                seeker.peer.log("entering", Some(&player.name));
                return self.keep(id, seeker);
            }
            Verdict::Returner(id) => id,
            Verdict::Unsure(entrant) => return door.ask_if_it_is(entrant, seeker),
            Verdict::Refused(reason) => return seeker.peer.reject(reason),
        };
        let ticket = player.ticket;
        let is_same_client = self.arbiter.ticket_of(id) == Some(ticket);
        if let Some((table, _)) = self.arbiter.seat_for(id, ticket.key) {
            // The match task has the old connection, and settles a claim as it would any other.
            if is_same_client {
                self.welcome_back(id, &seeker);
            }
            self.name_for_match(id, &mut seeker);
            self.deliver(table, Delivery::Seeker(Box::new(seeker)));
        } else if let Some(holder) = self.idle.get_mut(&id).filter(|_| !is_same_client) {
            holder.peer.probe();
            if let Some(rival) = self.claims.insert(id, seeker) {
                rival.peer.reject(Rejection::NameTaken);
            }
        } else {
            // A match hands back its players as waiting, and those have not been away.
            if !seeker.is_waiting {
                self.welcome_back(id, &seeker);
                self.send_last_match(id, &mut seeker.peer);
            }
            self.keep(id, seeker);
        }
    }

    fn welcome_back(&mut self, id: EntrantId, seeker: &Seeker) {
        self.arbiter.welcome_back(id, seeker.seek.player.ticket, Instant::now());
        self.bulletins.forget(id);
    }

    /// An entrant may have been away when their last match ended.
    fn send_last_match(&self, id: EntrantId, peer: &mut Peer) {
        let Some(last) = self.arbiter.last_match(id) else { return };
        let (names, seat) = (last.names.clone(), Some(last.seat));
        peer.send(&ServerMessage::Seated(MatchInfo {
            id: last.id,
            names,
            seat,
            terms: self.terms,
            rivalry: None,
        }));
        peer.send(&ServerMessage::View(last.game.into()));
    }

    fn keep(&mut self, id: EntrantId, mut seeker: Seeker) {
        seeker.is_waiting = true;
        self.name_for_match(id, &mut seeker);
        self.arbiter.set_away(id, false);
        self.bulletins.forget(id);
        self.idle.insert(id, seeker);
    }

    /// An entrant plays under the name that they entered with, and under an id that says nothing.
    fn name_for_match(&self, id: EntrantId, seeker: &mut Seeker) {
        let player = &mut seeker.seek.player;
        player.name = self.arbiter.name_of(id);
        player.id = id_in_matches(id);
    }

    fn hear(&mut self, id: EntrantId, heard: Heard, door: &mut Door) {
        let Some(Seeker { peer, .. }) = self.idle.get_mut(&id) else { return };
        let departure = match heard {
            Heard::Message(ClientMessage::Ready) if self.arbiter.ready(id, Instant::now()) => {
                return;
            }
            Heard::Present => {
                if let Some(claimant) = self.claims.remove(&id) {
                    claimant.peer.reject(Rejection::NameTaken);
                }
                return;
            }
            heard => match peer.handle_idle(heard) {
                Ok(()) => return,
                Err(departure) => departure,
            },
        };
        if let Some(seeker) = self.idle.remove(&id) {
            seeker.peer.dismiss(departure);
        }
        self.arbiter.set_away(id, true);
        if let Some(seeker) = self.claims.remove(&id) {
            self.admit(Application { seeker, is_sure: true }, door);
        }
    }

    fn note(&mut self, table: u64, report: Report, door: &mut Door) {
        let Some(players) = self.arbiter.players_at(table) else { return };
        match report {
            Report::Progress(progress) => {
                for seat in
                    Seat::ALL.into_iter().filter(|&seat| !self.idle.contains_key(&players[seat]))
                {
                    self.arbiter.set_away(players[seat], progress.presence[seat] != Presence::Here);
                }
            }
            Report::Reclaimed(seat, ticket) => {
                self.arbiter.welcome_back(players[seat], ticket, Instant::now());
                self.bulletins.forget(players[seat]);
            }
            Report::Redirect(seeker) => seeker.peer.reject(Rejection::NameTaken),
            Report::Ended(seekers) => {
                self.count_results();
                self.inboxes.remove(&table);
                self.arbiter.close_table(table, Instant::now());
                for seeker in seekers {
                    self.admit(Application { seeker, is_sure: true }, door);
                }
                for id in players.0.into_iter().filter(|id| !self.idle.contains_key(id)) {
                    self.arbiter.set_away(id, true);
                }
            }
        }
    }

    fn obey(&mut self, order: Order) {
        match order {
            Order::Start => self.arbiter.start(Instant::now()),
            Order::End => self.arbiter.end(),
            Order::CallOff => {
                self.arbiter.end();
                mem::replace(&mut self.matches.stop, self.stop.child_token()).cancel();
            }
            Order::Remove(id) => self.remove(id),
            Order::Restore(id) => self.arbiter.restore(id),
            Order::Admit(is_open) => self.arbiter.is_closed = !is_open,
            Order::Again => self.wants_again = self.arbiter.is_over(),
        }
    }

    fn remove(&mut self, id: EntrantId) {
        self.arbiter.remove(id);
        for seeker in self.idle.remove(&id).into_iter().chain(self.claims.remove(&id)) {
            seeker.peer.reject(Rejection::Removed);
        }
        if let Some((table, _)) = self.arbiter.seat_of(id)
            && let Some(inbox) = self.inboxes.get(&table).cloned()
        {
            let removal = Box::new(Delivery::Removal { id: id_in_matches(id), done: None });
            // The entrant may have filled the inbox, and the director must not wait for a task.
            tokio::spawn(async move { inbox.send(removal).await.is_ok() });
        }
    }

    /// If the match has just ended, the delivery is dropped, and a client comes again by itself.
    fn deliver(&self, table: u64, delivery: Delivery) {
        if let Some(inbox) = self.inboxes.get(&table) {
            let _ = inbox.try_send(Box::new(delivery));
        }
    }

    fn count_results(&mut self) {
        for (table, game, receipt) in self.scorebook.take() {
            self.arbiter.see(table, game);
            self.receipts.extend(receipt);
        }
    }

    /// Has the arbiter act on what has changed, and then saves or tells it.
    fn settle(&mut self) {
        self.count_results();
        // An entrant who is being probed for a claim is not paired meanwhile.
        let is_available = |id| self.idle.contains_key(&id) && !self.claims.contains_key(&id);
        for (table, players) in self.arbiter.advance(Instant::now(), is_available) {
            if let [Some(one), Some(two)] = players.0.map(|id| self.idle.remove(&id)) {
                let inbox = self.matches.start(table, Start::Paired(Box::new(BySeat([one, two]))));
                self.inboxes.insert(table, inbox);
            }
        }

        if self.being_saved.is_some() {
            if let Some(cause) = self.sheet.failure() {
                self.overview.send_if_modified(|shown| shown.unsaved.replace(cause).is_none());
            }
            return;
        }
        if self.wants_again && self.sheet.has(&self.arbiter.overview()) {
            self.wants_again = false;
            self.arbiter.begin_again();
            self.sheet.begin_again();
        }
        let news =
            Update { overview: self.arbiter.overview(), receipts: mem::take(&mut self.receipts) };
        if !news.receipts.is_empty() {
            self.sheet.retry_now();
        }
        if self.sheet.start_writing(&news.overview) {
            self.being_saved = Some(news);
        } else {
            self.publish(news);
        }
    }

    /// Tells the matches, the entrants and the organiser.
    fn publish(&mut self, Update { mut overview, receipts }: Update) {
        overview.file = self.sheet.path();
        overview.unsaved = self.sheet.failure();
        for receipt in receipts {
            let _ = receipt.send(overview.unsaved.is_none());
        }
        for (id, pairing, messages) in self.bulletins.due(&overview, Instant::now()) {
            if let Some(seeker) = self.idle.get_mut(&id) {
                messages.iter().for_each(|message| seeker.peer.send(message));
            } else if let Some((table, seat)) = self.arbiter.seat_of(id)
                // News from before the match began would tell the entrant that it is over.
                && pairing == Pairing::Paired(table)
            {
                self.deliver(table, Delivery::Messages(seat, messages));
            }
        }
        if *self.overview.borrow() != overview {
            self.overview.send_replace(overview);
        }
    }
}

fn id_in_matches(id: EntrantId) -> PlayerId {
    PlayerId::PassingGuest(u128::from(id).to_be_bytes())
}

/// Waits for what an idle entrant says. Pings are answered here, and silence is noticed at a tick.
async fn listen(idle: &mut BTreeMap<EntrantId, Seeker>) -> (EntrantId, Heard) {
    poll_fn(|cx| {
        let now = Instant::now();
        for (&id, seeker) in idle.iter_mut() {
            while let Poll::Ready(heard) = seeker.peer.poll(cx, now) {
                if !matches!(heard, Heard::Message(ClientMessage::Ping)) {
                    return Poll::Ready((id, heard));
                }
            }
        }
        Poll::Pending
    })
    .await
}
