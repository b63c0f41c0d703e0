//! The decisions of a tournament: who is in it, who plays whom, and the points. A plain value, which
//! is told what happened and when.

mod entry;
mod pairing;
#[cfg(test)]
mod tests;

use std::{cmp::Reverse, collections::BTreeMap, time::Duration};

use tictactoe_protocol::{
    rules::{BySeat, Ending, Match, Score, Seat},
    text::Name,
    tournament::{EntrantId, Listed, Overview, Pairing, Placing, Stage},
};
use tokio::time::Instant;

use crate::player::Ticket;
pub(super) use entry::Verdict;

const WIN_POINTS: u32 = 3;
const DRAW_POINTS: u32 = 1;

pub(super) struct Arbiter {
    length: Duration,
    stage: Stage<Instant>,
    /// Whether newcomers are turned away.
    pub(super) is_closed: bool,
    /// Those who have been removed are among them.
    entrants: BTreeMap<EntrantId, Entrant>,
    /// The matches whose tasks have not ended.
    tables: BTreeMap<u64, Table>,
    last_entrant: EntrantId,
    last_table: u64,
}

struct Entrant {
    name: Name,
    /// The client that had this place last. A place from a file has had none.
    ticket: Option<Ticket>,
    /// Whether the next comer of that name may take the place, whatever their key.
    is_unclaimed: bool,
    points: u32,
    pairing: Pairing,
    attendance: Attendance,
    returns: u32,
    /// When they began to wait for a match.
    free_since: Instant,
    /// The opponents that they have had, the latest last.
    opponents: Vec<EntrantId>,
    last_match: Option<LastMatch>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Attendance {
    Here,
    Away,
    Removed,
}

pub(super) struct LastMatch {
    pub(super) id: u64,
    pub(super) names: BySeat<Name>,
    pub(super) seat: Seat,
    pub(super) game: Match,
    ended_at: Instant,
}

struct Table {
    players: BySeat<EntrantId>,
    /// There is none until both players have answered their probe.
    game: Option<Match>,
}

/// What the arbiter is told.
impl Arbiter {
    /// Whoever is in `standings` is away, until someone of their name comes.
    pub(super) fn new(length: Duration, standings: Vec<Placing>, now: Instant) -> Self {
        let mut arbiter = Self {
            length,
            stage: Stage::Gathering,
            is_closed: false,
            entrants: BTreeMap::new(),
            tables: BTreeMap::new(),
            last_entrant: 0,
            last_table: 0,
        };
        for Placing { name, points, .. } in standings {
            arbiter.add(name, None, points, now);
        }
        arbiter
    }

    pub(super) fn start(&mut self, now: Instant) {
        let here = self.entrants.values().filter(|entrant| entrant.attendance == Attendance::Here);
        if self.stage == Stage::Gathering && here.count() >= 2 {
            self.stage = Stage::Running(now + self.length);
        }
    }

    pub(super) fn end(&mut self) {
        if self.stage != Stage::Over {
            self.stage = Stage::Finishing;
        }
    }

    /// Gathers the next tournament. Those who are here are in it, and are paired once they are ready.
    pub(super) fn begin_again(&mut self) {
        self.stage = Stage::Gathering;
        self.is_closed = false;
        self.entrants.retain(|_, entrant| entrant.attendance == Attendance::Here);
        for entrant in self.entrants.values_mut() {
            entrant.points = 0;
            entrant.pairing = Pairing::Paused;
            entrant.opponents.clear();
            entrant.last_match = None;
        }
    }

    /// Returns whether the entrant was paused.
    pub(super) fn ready(&mut self, id: EntrantId, now: Instant) -> bool {
        self.entrants.get_mut(&id).is_some_and(|entrant| entrant.unpause(now))
    }

    /// A match has begun, or has changed. Being told the same again changes nothing.
    pub(super) fn see(&mut self, id: u64, game: Match) {
        let Some(table) = self.tables.get_mut(&id) else { return };
        let before = table.game.replace(game).map(|before| before.score()).unwrap_or_default();
        for seat in Seat::ALL {
            if let Some(entrant) = self.entrants.get_mut(&table.players[seat]) {
                entrant.points += points(game.score().saturating_sub(before), seat);
            }
        }
    }

    /// A match's task has ended. If the match never began, its players keep their turn in the queue.
    pub(super) fn close_table(&mut self, id: u64, now: Instant) {
        let Some(Table { players, game }) = self.tables.remove(&id) else { return };
        let names = BySeat(players.0.map(|player| self.name_of(player)));
        for seat in Seat::ALL {
            let Some(entrant) = self.entrants.get_mut(&players[seat]) else { continue };
            entrant.pairing = Pairing::Free;
            let Some(game) = game else { continue };
            if game.ending() == Some(Ending::OutOfTime(seat)) {
                entrant.pairing = Pairing::Paused;
            }
            entrant.free_since = now;
            entrant.opponents.push(players[seat.other()]);
            entrant.last_match =
                Some(LastMatch { id, names: names.clone(), seat, game, ended_at: now });
        }
    }

    /// Lets time pass, and pairs whoever is free and `is_available`. Returns the new matches.
    pub(super) fn advance(
        &mut self,
        now: Instant,
        is_available: impl Fn(EntrantId) -> bool,
    ) -> Vec<(u64, BySeat<EntrantId>)> {
        if matches!(self.stage, Stage::Running(until) if until <= now) {
            self.stage = Stage::Finishing;
        }
        if self.stage == Stage::Finishing && self.tables.is_empty() {
            self.stage = Stage::Over;
        }
        let Stage::Running(_) = self.stage else { return Vec::new() };
        let pairs = pairing::choose(&self.entrants, now, is_available);
        pairs.into_iter().map(|players| (self.open_table(players), players)).collect()
    }

    fn open_table(&mut self, players: BySeat<EntrantId>) -> u64 {
        self.last_table += 1;
        for id in players.0 {
            if let Some(entrant) = self.entrants.get_mut(&id) {
                entrant.pairing = Pairing::Paired(self.last_table);
            }
        }
        self.tables.insert(self.last_table, Table { players, game: None });
        self.last_table
    }
}

/// What the arbiter is asked.
impl Arbiter {
    pub(super) fn is_over(&self) -> bool {
        self.stage == Stage::Over
    }

    pub(super) fn name_of(&self, id: EntrantId) -> Name {
        self.entrants.get(&id).map(|entrant| entrant.name.clone()).unwrap_or_default()
    }

    pub(super) fn last_match(&self, id: EntrantId) -> Option<&LastMatch> {
        self.entrants.get(&id)?.last_match.as_ref()
    }

    pub(super) fn players_at(&self, table: u64) -> Option<BySeat<EntrantId>> {
        Some(self.tables.get(&table)?.players)
    }

    /// The match that the entrant is in, and their seat in it.
    pub(super) fn seat_of(&self, id: EntrantId) -> Option<(u64, Seat)> {
        let Pairing::Paired(table) = self.entrants.get(&id)?.pairing else { return None };
        let players = self.players_at(table)?;
        Some((table, Seat::ALL.into_iter().find(|&seat| players[seat] == id)?))
    }

    pub(super) fn overview(&self) -> Overview {
        Overview {
            stage: self.stage,
            is_closed: self.is_closed,
            entrants: self.ranked(|entrant| entrant.attendance != Attendance::Removed),
            removed: self.ranked(|entrant| entrant.attendance == Attendance::Removed),
            boards: self.boards(),
            file: None,
            unsaved: None,
        }
    }

    /// By points, and then in order of entry.
    fn ranked(&self, is_wanted: fn(&Entrant) -> bool) -> Vec<Listed> {
        let mut entrants =
            Vec::from_iter(self.entrants.iter().filter(|(_, entrant)| is_wanted(entrant)));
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
                is_away: entrant.attendance != Attendance::Here,
                is_unclaimed: entrant.is_unclaimed,
                returns: entrant.returns,
            });
        }
        standings
    }

    /// The matches in progress, the leaders' first.
    fn boards(&self) -> Vec<(BySeat<Name>, Match)> {
        let listed =
            |id| self.entrants.get(&id).filter(|entrant| entrant.attendance != Attendance::Removed);
        let mut boards = Vec::new();
        for table in self.tables.values() {
            if let Some(game) = table.game
                && let [Some(one), Some(two)] = table.players.0.map(listed)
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
    fn unpause(&mut self, now: Instant) -> bool {
        let was_paused = self.pairing == Pairing::Paused;
        if was_paused {
            self.pairing = Pairing::Free;
            self.free_since = now;
        }
        was_paused
    }
}

fn points(score: Score, seat: Seat) -> u32 {
    WIN_POINTS * score.wins[seat] + DRAW_POINTS * score.draws
}
