//! Who is on the list: entering, returning, being removed and being restored.

use tictactoe_protocol::{
    PlayerId,
    rules::Seat,
    text::Name,
    tournament::{EntrantId, MAX_ENTRANTS, Pairing, Placing, Stage},
    wire::Rejection,
};
use tokio::time::Instant;

use super::{Arbiter, Attendance, Entrant};
use crate::player::Ticket;

/// The answer to someone who asks to enter.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(in crate::tournament) enum Verdict {
    Newcomer(EntrantId),
    /// They get this entrant's place, unless another client is in it and answers a probe.
    Returner(EntrantId),
    /// They may be this entrant, or someone else of that name, and must be asked.
    Unsure(Placing),
    Refused(Rejection),
}

impl Arbiter {
    pub(in crate::tournament) fn apply(
        &mut self,
        name: &Name,
        ticket: Ticket,
        is_sure: bool,
        now: Instant,
    ) -> Verdict {
        if let Some((id, _)) = self.listed().find(|(_, entrant)| entrant.ticket == Some(ticket)) {
            return Verdict::Returner(id);
        }
        let Some((id, namesake)) = self.namesake(name) else {
            let removed = self.removed_namesake(name);
            return if removed.is_some_and(|entrant| entrant.has_key(ticket.key)) {
                Verdict::Refused(Rejection::Removed)
            } else if self.is_closed || matches!(self.stage, Stage::Finishing | Stage::Over) {
                Verdict::Refused(Rejection::EntryClosed)
            } else if removed.is_some() {
                Verdict::Refused(Rejection::NameTaken)
            } else if self.listed().count() >= MAX_ENTRANTS {
                Verdict::Refused(Rejection::TournamentFull)
            } else {
                Verdict::Newcomer(self.add(name.clone(), Some(ticket), 0, now))
            };
        };
        if !namesake.is_unclaimed && !namesake.has_key(ticket.key) {
            return Verdict::Refused(Rejection::NameTaken);
        }
        // A key is one person. A guest's address and user name may be a whole school's.
        let is_proved = !namesake.is_unclaimed && !ticket.key.is_guest();
        if is_proved || is_sure {
            return Verdict::Returner(id);
        }
        let ahead = self.listed().filter(|(_, other)| other.points > namesake.points).count();
        Verdict::Unsure(Placing {
            rank: ahead as u32 + 1,
            name: namesake.name.clone(),
            points: namesake.points,
        })
    }

    /// An entrant is back, on the client that has `ticket`.
    pub(in crate::tournament) fn welcome_back(
        &mut self,
        id: EntrantId,
        ticket: Ticket,
        now: Instant,
    ) {
        let Some(entrant) = self.entrants.get_mut(&id) else { return };
        entrant.is_unclaimed = false;
        // Someone who has typed the command again is at the keyboard.
        if entrant.ticket.replace(ticket) != Some(ticket) {
            entrant.unpause(now);
        }
        if entrant.attendance == Attendance::Away {
            entrant.free_since = now;
        }
        entrant.returns = entrant.returns.saturating_add(1);
    }

    /// Whoever goes before the start, with no points, is off the list.
    pub(in crate::tournament) fn set_away(&mut self, id: EntrantId, is_away: bool) {
        let Some(entrant) =
            self.entrants.get_mut(&id).filter(|entrant| entrant.attendance != Attendance::Removed)
        else {
            return;
        };
        entrant.attendance = if is_away { Attendance::Away } else { Attendance::Here };
        if is_away && self.stage == Stage::Gathering && entrant.points == 0 {
            self.entrants.remove(&id);
        }
    }

    /// Entry closes too, so that a pest cannot come straight back.
    pub(in crate::tournament) fn remove(&mut self, id: EntrantId) {
        if let Some(entrant) = self.entrants.get_mut(&id)
            && entrant.attendance != Attendance::Removed
        {
            entrant.attendance = Attendance::Removed;
            self.is_closed = true;
        }
    }

    pub(in crate::tournament) fn restore(&mut self, id: EntrantId) {
        let is_full = self.listed().count() >= MAX_ENTRANTS;
        let Some(entrant) = self.entrants.get_mut(&id) else { return };
        match entrant.attendance {
            Attendance::Here => {}
            Attendance::Removed if is_full => {}
            Attendance::Away | Attendance::Removed => {
                entrant.attendance = Attendance::Away;
                entrant.is_unclaimed = true;
            }
        }
    }

    pub(in crate::tournament) fn ticket_of(&self, id: EntrantId) -> Option<Ticket> {
        self.entrants.get(&id)?.ticket
    }

    /// The entrant's seat in a match, if `key` is the key that sits in it.
    pub(in crate::tournament) fn seat_for(
        &self,
        id: EntrantId,
        key: PlayerId,
    ) -> Option<(u64, Seat)> {
        self.seat_of(id).filter(|_| self.entrants.get(&id).is_some_and(|own| own.has_key(key)))
    }

    pub(super) fn add(
        &mut self,
        name: Name,
        ticket: Option<Ticket>,
        points: u32,
        now: Instant,
    ) -> EntrantId {
        let entrant = Entrant {
            name,
            ticket,
            is_unclaimed: ticket.is_none(),
            points,
            pairing: Pairing::Free,
            attendance: if ticket.is_some() { Attendance::Here } else { Attendance::Away },
            returns: 0,
            free_since: now,
            opponents: Vec::new(),
            last_match: None,
        };
        self.last_entrant += 1;
        self.entrants.insert(self.last_entrant, entrant);
        self.last_entrant
    }

    /// A file that is resumed from may have two names that look alike, so the same name comes first.
    fn namesake(&self, name: &Name) -> Option<(EntrantId, &Entrant)> {
        let same = self.listed().find(|(_, entrant)| entrant.name == *name);
        same.or_else(|| self.listed().find(|(_, entrant)| entrant.name.is_confusable(name)))
    }

    /// The name of whoever has been removed is kept for them, in case that is undone.
    fn removed_namesake(&self, name: &Name) -> Option<&Entrant> {
        let mut removed =
            self.entrants.values().filter(|entrant| entrant.attendance == Attendance::Removed);
        removed.find(|entrant| entrant.name.is_confusable(name))
    }

    fn listed(&self) -> impl Iterator<Item = (EntrantId, &Entrant)> {
        let listed =
            self.entrants.iter().filter(|(_, entrant)| entrant.attendance != Attendance::Removed);
        listed.map(|(&id, entrant)| (id, entrant))
    }
}

impl Entrant {
    fn has_key(&self, key: PlayerId) -> bool {
        self.ticket.is_some_and(|ticket| ticket.key == key)
    }
}
