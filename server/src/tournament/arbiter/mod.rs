//! The decisions of a tournament: who is in it, who plays whom, and the points. A plain value, which
//! is told what happened and when.

mod pairing;
#[cfg(test)]
mod tests;

use std::{cmp::Reverse, collections::BTreeMap, time::Duration};

use tictactoe_protocol::{
    rules::{BySeat, Ending, Match, Score, Seat},
    text::Name,
    wire::{MAX_ENTRANTS, Pairing, Placing, Rejection, Stage},
};
use tictactoe_ui::{Listed, Order};
use tokio::time::Instant;

use crate::player::Ticket;

const WIN_POINTS: u32 = 3;
const DRAW_POINTS: u32 = 1;
/// How long the result of a match is left on the screen before the next match can replace it.
const REST_TIME: Duration = Duration::from_secs(3);
/// How long both players have to sit down at their match.
const SITTING_TIME: Duration = Duration::from_secs(4);

pub(super) type EntrantId = u32;

pub(super) struct Arbiter {
    length: Duration,
    stage: Stage<Instant>,
    is_closed: bool,
    entrants: BTreeMap<EntrantId, Entrant>,
    /// The matches that have not ended.
    tables: BTreeMap<u64, Table>,
    last_entrant: EntrantId,
    last_table: u64,
}

struct Entrant {
    name: Name,
    ticket: Ticket,
    is_away: bool,
    returns: u32,
    points: u32,
    pairing: Pairing,
    /// When they began to wait for a match, and the earliest that they may get it.
    free_since: Instant,
    rested_at: Instant,
    /// The opponents that they have had, the latest last.
    opponents: Vec<EntrantId>,
    /// Whether they did not sit down at the last match that they were given.
    has_missed: bool,
}

struct Table {
    players: BySeat<EntrantId>,
    state: TableState,
}

enum TableState {
    Sitting { has_sat: BySeat<bool>, until: Instant },
    Playing(Match),
}

/// The answer to someone who asks to enter.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Verdict {
    Entered(EntrantId),
    /// The name is this entrant's, who is the asker only if their connection turns out to be dead.
    Contested(EntrantId),
    Refused(Rejection),
}

/// What the arbiter is told.
impl Arbiter {
    pub(super) fn new(length: Duration) -> Self {
        Self {
            length,
            stage: Stage::Gathering,
            is_closed: false,
            entrants: BTreeMap::new(),
            tables: BTreeMap::new(),
            last_entrant: 0,
            last_table: 0,
        }
    }

    pub(super) fn enter(&mut self, name: &Name, ticket: Ticket, now: Instant) -> Verdict {
        let Some((&id, known)) =
            self.entrants.iter_mut().find(|(_, other)| name.is_same(&other.name))
        else {
            return self.enter_newcomer(name, ticket, now);
        };
        if known.ticket != ticket {
            // A guest's key is only their address, which may change. A real key never does.
            let has_moved = known.ticket.key != ticket.key;
            if has_moved && !(known.ticket.key.is_guest() && ticket.key.is_guest()) {
                return Verdict::Refused(Rejection::NameTaken);
            }
            if has_moved && self.is_closed {
                return Verdict::Refused(Rejection::EntryClosed);
            }
            if !known.is_away {
                return Verdict::Contested(id);
            }
            // Someone has typed the command again, and so is at the keyboard.
            known.ticket = ticket;
            known.resume(now);
        }
        if known.is_away {
            known.free_since = now;
        }
        known.is_away = false;
        known.returns = known.returns.saturating_add(1);
        Verdict::Entered(id)
    }

    fn enter_newcomer(&mut self, name: &Name, ticket: Ticket, now: Instant) -> Verdict {
        if self.is_closed || matches!(self.stage, Stage::Finishing | Stage::Over) {
            return Verdict::Refused(Rejection::EntryClosed);
        }
        if self.entrants.len() >= MAX_ENTRANTS {
            return Verdict::Refused(Rejection::TournamentFull);
        }
        if self.entrant_with(ticket).is_some() {
            return Verdict::Refused(Rejection::BadMessage);
        }
        self.last_entrant += 1;
        let entrant = Entrant {
            name: name.clone(),
            ticket,
            is_away: false,
            returns: 0,
            points: 0,
            pairing: Pairing::Free,
            free_since: now,
            rested_at: now,
            opponents: Vec::new(),
            has_missed: false,
        };
        self.entrants.insert(self.last_entrant, entrant);
        Verdict::Entered(self.last_entrant)
    }

    pub(super) fn disconnect(&mut self, id: EntrantId) {
        if let Some(entrant) = self.entrants.get_mut(&id) {
            entrant.is_away = true;
        }
    }

    /// Someone has quit. Once the clock has started, they stay in the standings.
    pub(super) fn leave(&mut self, id: EntrantId) {
        if self.stage == Stage::Gathering {
            self.entrants.remove(&id);
        }
    }

    pub(super) fn ready(&mut self, id: EntrantId, now: Instant) {
        if let Some(entrant) = self.entrants.get_mut(&id) {
            entrant.resume(now);
        }
    }

    pub(super) fn obey(&mut self, order: Order, now: Instant) {
        match order {
            Order::Start => {
                let here = self.entrants.values().filter(|entrant| !entrant.is_away).count();
                if self.stage == Stage::Gathering && here >= 2 {
                    self.stage = Stage::Running(now + self.length);
                }
            }
            Order::End if self.stage == Stage::Over => {}
            Order::End => self.stage = Stage::Finishing,
            Order::Remove(id) => self.is_closed |= self.entrants.remove(&id).is_some(),
            Order::Admit(is_open) => self.is_closed = !is_open,
        }
    }

    /// An entrant has come to a match that has not begun. Returns their seat, unless it is not theirs.
    pub(super) fn sit(&mut self, table: u64, id: EntrantId) -> Option<Seat> {
        let Table { players, state: TableState::Sitting { has_sat, .. } } =
            self.tables.get_mut(&table)?
        else {
            return None;
        };
        let seat = Seat::ALL.into_iter().find(|&seat| players[seat] == id)?;
        has_sat[seat] = true;
        Some(seat)
    }

    /// A match has begun, or has changed. Being told the same again changes nothing.
    pub(super) fn see(&mut self, id: u64, game: Match, now: Instant) {
        let Some(table) = self.tables.get_mut(&id) else { return };
        let before = match table.state {
            TableState::Sitting { .. } => None,
            TableState::Playing(before) => Some(before.score()),
        };
        table.state = TableState::Playing(game);
        for seat in Seat::ALL {
            let Some(entrant) = self.entrants.get_mut(&table.players[seat]) else { continue };
            if before.is_none() {
                entrant.opponents.push(table.players[seat.other()]);
                entrant.has_missed = false;
            }
            entrant.points += points(game.score().saturating_sub(before.unwrap_or_default()), seat);
            if let Some(ending) = game.ending() {
                let is_paused = ending == Ending::OutOfTime(seat);
                entrant.pairing = if is_paused { Pairing::Paused } else { Pairing::Free };
                entrant.free_since = now;
                entrant.rested_at = now + REST_TIME;
            }
        }
        if game.ending().is_some() {
            self.tables.remove(&id);
        }
    }

    /// Lets time pass, and pairs whoever can be paired. The caller does this after every event.
    /// Returns those who have not come to their match, and so now count as away.
    pub(super) fn advance(&mut self, now: Instant) -> Vec<EntrantId> {
        if matches!(self.stage, Stage::Running(until) if until <= now) {
            self.stage = Stage::Finishing;
        }
        let absent = self.call_off_unbegun(now);
        match self.stage {
            Stage::Running(_) => self.pair(now),
            Stage::Finishing if self.tables.is_empty() => self.stage = Stage::Over,
            _ => {}
        }
        absent
    }

    /// A match that can no longer begin gives no points, and its players keep their turn in the queue.
    fn call_off_unbegun(&mut self, now: Instant) -> Vec<EntrantId> {
        let mut absent = Vec::new();
        let is_running = matches!(self.stage, Stage::Running(_));
        self.tables.retain(|_, table| {
            let TableState::Sitting { has_sat, until } = table.state else { return true };
            let is_here = |id| self.entrants.get(id).is_some_and(|entrant| !entrant.is_away);
            if is_running && now < until && table.players.0.iter().all(is_here) {
                return true;
            }
            for seat in Seat::ALL {
                let id = table.players[seat];
                let Some(entrant) = self.entrants.get_mut(&id) else { continue };
                entrant.pairing = Pairing::Free;
                if now >= until && !has_sat[seat] {
                    // Once is a dead link. Twice is a client that is connected and does not play.
                    if entrant.has_missed {
                        entrant.pairing = Pairing::Paused;
                    }
                    entrant.has_missed = true;
                    entrant.is_away = true;
                    absent.push(id);
                }
            }
            false
        });
        absent
    }

    fn pair(&mut self, now: Instant) {
        for players in pairing::choose(&self.entrants, now) {
            self.last_table += 1;
            for id in players.0 {
                if let Some(entrant) = self.entrants.get_mut(&id) {
                    entrant.pairing = Pairing::Paired(self.last_table);
                }
            }
            let state =
                TableState::Sitting { has_sat: BySeat::default(), until: now + SITTING_TIME };
            self.tables.insert(self.last_table, Table { players, state });
        }
    }
}

/// What the arbiter is asked.
impl Arbiter {
    pub(super) const fn stage(&self) -> Stage<Instant> {
        self.stage
    }

    pub(super) const fn is_closed(&self) -> bool {
        self.is_closed
    }

    pub(super) fn entrant_with(&self, ticket: Ticket) -> Option<EntrantId> {
        self.entrants.iter().find(|(_, entrant)| entrant.ticket == ticket).map(|(&id, _)| id)
    }

    pub(super) fn name_of(&self, id: EntrantId) -> Option<&Name> {
        self.entrants.get(&id).map(|entrant| &entrant.name)
    }

    /// Whether the match with this id is yet to begin or to end.
    pub(super) fn has_table(&self, id: u64) -> bool {
        self.tables.contains_key(&id)
    }

    /// When there is next something to do, if nothing is heard.
    pub(super) fn deadline(&self, now: Instant) -> Option<Instant> {
        let Stage::Running(end) = self.stage else { return None };
        let sittings = self.tables.values().filter_map(|table| match table.state {
            TableState::Sitting { until, .. } => Some(until),
            TableState::Playing(_) => None,
        });
        sittings.chain(pairing::next_chance(&self.entrants, now)).chain([end]).min()
    }

    /// Everyone, by points and then in order of entry.
    pub(super) fn standings(&self) -> Vec<Listed> {
        let mut entrants = Vec::from_iter(&self.entrants);
        entrants.sort_by_key(|(_, entrant)| Reverse(entrant.points));
        let mut standings: Vec<Listed> = Vec::new();
        for (place, (&id, entrant)) in (1..).zip(entrants) {
            let rank = match standings.last() {
                Some(above) if above.placing.points == entrant.points => above.placing.rank,
                _ => place,
            };
            standings.push(Listed {
                id,
                placing: Placing { rank, name: entrant.name.clone(), points: entrant.points },
                pairing: entrant.pairing,
                is_away: entrant.is_away,
                returns: entrant.returns,
            });
        }
        standings
    }

    /// The matches in progress, the leaders' first.
    pub(super) fn boards(&self) -> Vec<(BySeat<Name>, Match)> {
        let mut boards = Vec::new();
        for table in self.tables.values() {
            if let TableState::Playing(game) = table.state
                && let [Some(one), Some(two)] = table.players.0.map(|id| self.entrants.get(&id))
            {
                // This match's own points are left out, so that its board stays where it is.
                let before = |seat, entrant: &Entrant| entrant.points - points(game.score(), seat);
                let lead = before(Seat::One, one).max(before(Seat::Two, two));
                boards.push((lead, BySeat([one.name.clone(), two.name.clone()]), game));
            }
        }
        boards.sort_by_key(|&(lead, ..)| Reverse(lead));
        boards.into_iter().map(|(_, names, game)| (names, game)).collect()
    }
}

impl Entrant {
    fn resume(&mut self, now: Instant) {
        if self.pairing == Pairing::Paused {
            self.pairing = Pairing::Free;
            self.free_since = now;
        }
    }
}

fn points(score: Score, seat: Seat) -> u32 {
    WIN_POINTS * score.wins[seat] + DRAW_POINTS * score.draws
}
