//! A tournament's matches, as the server told them to their players.

use std::{collections::BTreeMap, ops::RangeBounds};

use tictactoe_protocol::{
    rules::{BySeat, Match, Seat},
    wire::ServerMessage,
};
use tokio::time::Instant;

use crate::tap::Connection;

pub(super) struct Told {
    pub(super) id: u64,
    pub(super) names: BySeat<String>,
    pub(super) began: Instant,
    /// The furthest state that anyone was told, and when that was first told.
    pub(super) game: Match,
    pub(super) ended: Instant,
}

impl Told {
    pub(super) fn seat_of(&self, name: &str) -> Option<Seat> {
        Seat::ALL.into_iter().find(|&seat| self.names[seat] == name)
    }

    pub(super) fn points_of(&self, name: &str) -> u32 {
        let score = self.game.score();
        self.seat_of(name).map_or(0, |seat| 3 * score.wins[seat] + score.draws)
    }
}

/// The matches that were told of `during` that time, in the order in which they were paired.
pub(super) fn matches(connections: &[Connection], during: impl RangeBounds<Instant>) -> Vec<Told> {
    let progress = |game: Match| (game.score().rounds(), game.ending().is_some());
    let mut matches = BTreeMap::new();
    for connection in connections {
        let mut seated = None;
        for &(at, ref message) in
            connection.from_server.iter().filter(|(at, _)| during.contains(at))
        {
            match (message, seated) {
                (ServerMessage::Seated(info), _) => seated = Some(info),
                (ServerMessage::View(view), Some(info)) => {
                    let (id, game) = (info.id, view.game);
                    assert!(game.round() <= 2, "a match has a third round");
                    let names = BySeat(info.names.0.clone().map(|name| name.to_string()));
                    let told =
                        matches.entry(id).or_insert(Told { id, names, began: at, game, ended: at });
                    told.began = told.began.min(at);
                    if progress(game) > progress(told.game)
                        || (game == told.game && at < told.ended)
                    {
                        (told.game, told.ended) = (game, at);
                    }
                }
                _ => {}
            }
        }
    }
    matches.into_values().collect()
}

/// The last of `matches` that `name` was in.
pub(super) fn last_of<'a>(matches: &'a [Told], name: &str) -> Option<&'a Told> {
    matches.iter().rfind(|told| told.seat_of(name).is_some())
}

/// Whether either of the two has had the other as their last opponent.
pub(super) fn is_repeat(matches: &[Told], [one, two]: [&str; 2]) -> bool {
    let was_last =
        |name, other| last_of(matches, name).is_some_and(|last| last.seat_of(other).is_some());
    was_last(one, two) || was_last(two, one)
}
