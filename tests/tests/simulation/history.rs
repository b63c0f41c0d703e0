//! Each match, pieced together from the traffic of all connections.

use std::{collections::BTreeMap, ops::Range, time::Duration};

use tictactoe_protocol::{
    rules::{BySeat, Match, Seat},
    wire::MatchInfo,
};
use tokio::time::Instant;

use crate::{report::Report, tap::Connection};

pub(crate) struct History<'a> {
    /// Who has each seat.
    pub(crate) players: BySeat<usize>,
    /// Each connection that was seated, earliest first.
    pub(crate) visits: Vec<Visit<'a>>,
    /// Every state that the server sent, earliest first.
    pub(crate) states: Vec<(Instant, Match)>,
}

pub(crate) struct Visit<'a> {
    pub(crate) seated_at: Instant,
    pub(crate) info: &'a MatchInfo,
    pub(crate) connection: &'a Connection,
}

impl<'a> History<'a> {
    pub(crate) fn of_all(traffic: &'a [Connection], report: &Report) -> Vec<Self> {
        let mut matches = BTreeMap::<_, Vec<_>>::new();
        for connection in traffic {
            let Some((seated_at, info)) = connection.seatings().next() else { continue };
            // A match that a crash has kept out of the store leaves its id free for another.
            let earlier = report.stops.iter().filter(|stop| stop.at < seated_at);
            let reuses = earlier.filter(|stop| stop.is_crash && stop.last_id < info.id).count();
            matches.entry((info.id, reuses)).or_default().push(Visit {
                seated_at,
                info,
                connection,
            });
        }
        matches.into_values().map(Self::new).collect()
    }

    fn new(mut visits: Vec<Visit<'a>>) -> Self {
        visits.sort_by_key(|visit| visit.seated_at);
        let mut states: Vec<_> =
            visits.iter().flat_map(|visit| visit.connection.states()).collect();
        states.sort_by_key(|(at, state)| (*at, progress(state)));
        let number = |seat| visits[0].info.names[seat].as_str()[1..2].parse().unwrap();
        Self { players: BySeat::from_fn(number), visits, states }
    }

    pub(crate) fn began_at(&self) -> Instant {
        self.visits[0].seated_at
    }

    pub(crate) fn games(&self) -> impl Iterator<Item = Match> {
        self.states.iter().map(|&(_, state)| state)
    }

    pub(crate) fn last(&self) -> Option<Match> {
        self.states.last().map(|&(_, state)| state)
    }

    /// The first state that says that it is over.
    pub(crate) fn end(&self) -> Option<(Instant, Match)> {
        self.states.iter().copied().find(|(_, state)| state.ending().is_some())
    }

    /// For how much of `span` the server had a connection in this seat.
    pub(crate) fn time_connected(&self, seat: Seat, span: Range<Instant>) -> Duration {
        let own = self.visits.iter().filter(|visit| visit.info.seat == Some(seat));
        own.map(|visit| {
            let until = visit.connection.closed_at.min(span.end);
            until.saturating_duration_since(visit.seated_at.max(span.start))
        })
        .sum()
    }
}

/// Grows as a match goes on.
pub(crate) fn progress(state: &Match) -> (u32, usize, bool) {
    (state.round(), state.board().moves().len(), state.ending().is_some())
}
