//! What must hold of a tournament, by the wire, the entrants' lines and the organiser's overviews.

use std::{collections::BTreeMap, time::Duration};

use tictactoe_protocol::{
    rules::{BySeat, Ending, Match, Seat},
    wire::{ClientMessage, FromClient, Pairing, Stage},
};
use tictactoe_ui::{Listed, Overview};
use tokio::time::Instant;

use super::{Outcome, entrant::Visit};
use crate::tap::Connection;

const LONGEST_WAIT: Duration = Duration::from_secs(10);

/// A match, as the server told it to its players.
struct Told {
    id: u64,
    names: BySeat<String>,
    began: Instant,
    last: (Instant, Match),
}

/// With `is_calm` no link has failed and no client was killed, so everyone must have been told all.
pub(super) fn check(outcome: &Outcome, connections: &[Connection], is_calm: bool) {
    let last = outcome.overviews.last().map(|(_, overview)| overview).unwrap();
    assert_eq!(last.stage, Stage::Over, "the organiser has no final standings");
    let matches = matches(connections);
    points_are_those_told(last, &matches);
    nobody_waits_long(&outcome.overviews);
    nobody_meets_again_needlessly(&outcome.overviews, &matches);
    nobody_is_paired_while_paused(&matches, connections);
    nobody_is_paired_while_away(&outcome.overviews);
    nothing_starts_after_the_end(&outcome.overviews, &matches);
    let is_listed = |name: &str| last.entrants.iter().any(|row| row.placing.name.as_str() == name);
    assert!(!outcome.removed.as_deref().is_some_and(is_listed), "a removed name is listed");
    for visit in &outcome.visits {
        check_lines(visit, last, is_calm && is_listed(&visit.name));
        if is_calm && outcome.removed.as_ref() == Some(&visit.name) {
            assert!(visit.error.contains("removed you"), "a removal was not told: {}", visit.error);
        }
    }
}

/// In the order in which they were paired.
fn matches(connections: &[Connection]) -> Vec<Told> {
    let mut matches = BTreeMap::new();
    for connection in connections {
        let Some((began, info)) = connection.seatings().next() else { continue };
        let Some(last) = connection.states().last() else { continue };
        let names = BySeat(info.names.0.clone().map(|name| name.to_string()));
        let told = matches.entry(info.id).or_insert(Told { id: info.id, names, began, last });
        told.began = told.began.min(began);
        let progress = |game: Match| (game.score().rounds(), game.ending().is_some());
        if progress(last.1) > progress(told.last.1)
            || (last.1 == told.last.1 && last.0 < told.last.0)
        {
            told.last = last;
        }
        assert!(last.1.round() <= 2, "a match has a third round");
    }
    matches.into_values().collect()
}

fn points_are_those_told(last: &Overview, matches: &[Told]) {
    for row in &last.entrants {
        let mut points = 0;
        for told in matches {
            let score = told.last.1.score();
            for seat in Seat::ALL {
                if told.names[seat] == row.placing.name.as_str() {
                    points += 3 * score.wins[seat] + score.draws;
                }
            }
        }
        assert_eq!(row.placing.points, points, "the points are not those told");
        let above = last.entrants.iter().filter(|other| other.placing.points > points).count();
        assert_eq!(row.placing.rank as usize, above + 1, "a rank is wrong");
    }
}

fn nobody_waits_long(overviews: &[(Instant, Overview)]) {
    // A wait begins again on a return. If the old link was found dead only then, no overview has
    // shown the entrant as away.
    let stay = |row: &Listed| (row.id, row.returns);
    let mut both_free_since: BTreeMap<[(u32, u32); 2], Instant> = BTreeMap::new();
    for (now, overview) in overviews {
        let is_patient = both_free_since.values().all(|&since| *now - since <= LONGEST_WAIT);
        assert!(is_patient, "two free entrants were kept waiting");
        let is_running = matches!(overview.stage, Stage::Running(_));
        let free = Vec::from_iter(free(overview).filter(|_| is_running).map(stay));
        let pairs = free.iter().flat_map(|&one| free.iter().map(move |&two| [one, two]));
        let since = |pair| (pair, both_free_since.get(&pair).copied().unwrap_or(*now));
        both_free_since = pairs.filter(|[one, two]| one < two).map(since).collect();
    }
}

/// Nobody gets the same opponent twice in a row while someone is free with whom it would be no repeat.
fn nobody_meets_again_needlessly(overviews: &[(Instant, Overview)], matches: &[Told]) {
    for (index, told) in matches.iter().enumerate() {
        let last_opponent = |name: &str| {
            matches[..index].iter().rev().find_map(|earlier| {
                let seat = Seat::ALL.into_iter().find(|&seat| earlier.names[seat] == name)?;
                Some(earlier.names[seat.other()].as_str())
            })
        };
        let has_pair = |overview: &Overview| {
            overview.entrants.iter().any(|row| row.pairing == Pairing::Paired(told.id))
        };
        let [(_, before), (_, after)] =
            overviews.array_windows().find(|[_, (_, after)]| has_pair(after)).unwrap();
        let passed_over = free(after).filter(|row| free(before).any(|same| same.id == row.id));
        for third in passed_over.map(|row| row.placing.name.as_str()) {
            for seat in Seat::ALL {
                let [name, opponent] = [seat, seat.other()].map(|seat| told.names[seat].as_str());
                let is_needless =
                    last_opponent(name) == Some(opponent) && last_opponent(third) != Some(name);
                assert!(!is_needless, "the same two met again while a third was free");
            }
        }
    }
}

fn free(overview: &Overview) -> impl Iterator<Item = &Listed> {
    overview.entrants.iter().filter(|row| row.pairing == Pairing::Free && !row.is_away)
}

/// After running out of time, an entrant must say Ready, or come with a new client.
fn nobody_is_paired_while_paused(matches: &[Told], connections: &[Connection]) {
    for told in matches {
        let (ended, game) = told.last;
        let Some(Ending::OutOfTime(seat)) = game.ending() else { continue };
        let name = &told.names[seat];
        let Some(next) =
            matches.iter().find(|next| next.began > told.began && next.names.0.contains(name))
        else {
            continue;
        };
        let own = connections.iter().filter(|own| format!("P{}", own.run.player) == *name);
        let has_woken = |own: &Connection| {
            own.from_client.iter().any(|(at, said)| {
                let is_awake = *said == FromClient::Message(ClientMessage::Ready)
                    || (own.run.is_second && *said == FromClient::Message(ClientMessage::Enter));
                is_awake && (ended..=next.began).contains(at)
            })
        };
        assert!(own.into_iter().any(has_woken), "someone who has wandered off was paired");
    }
}

fn nobody_is_paired_while_away(overviews: &[(Instant, Overview)]) {
    for [(_, before), (_, after)] in overviews.array_windows() {
        for row in after.entrants.iter().filter(|row| row.is_away) {
            let was_free_and_away =
                |was: &Listed| was.id == row.id && was.is_away && was.pairing == Pairing::Free;
            let is_paired = matches!(row.pairing, Pairing::Paired(_));
            let is_new = is_paired && before.entrants.iter().any(was_free_and_away);
            assert!(!is_new, "someone who is away was paired");
        }
    }
}

fn nothing_starts_after_the_end(overviews: &[(Instant, Overview)], matches: &[Told]) {
    let is_ending = |overview: &Overview| matches!(overview.stage, Stage::Finishing | Stage::Over);
    let (end, _) = overviews.iter().find(|(_, overview)| is_ending(overview)).unwrap();
    assert!(matches.iter().all(|told| told.began <= *end), "a match began after the end");
}

fn check_lines(visit: &Visit, last: &Overview, must_have_all: bool) {
    let lines = &visit.lines;
    assert!(!lines.iter().any(|line| line.starts_with("Play again")), "a rematch was offered");
    let standings = Vec::from_iter(last.entrants.iter().map(|row| row.placing.to_string()));
    match lines.iter().position(|line| line == "Tournament over.") {
        Some(at) => assert_eq!(lines[at + 1..], standings, "the standings differ"),
        None => assert!(!must_have_all, "the end was not told: {lines:#?} {}", visit.error),
    }
    let won = format!("{} wins", visit.name);
    let worth = |line: &String| 3 * u32::from(line.starts_with(&won)) + u32::from(line == "Draw.");
    let announced: u32 = lines.iter().map(worth).sum();
    if let Some(row) = last.entrants.iter().find(|row| row.placing.name.as_str() == visit.name) {
        let points = row.placing.points;
        let agrees = if must_have_all { announced == points } else { announced <= points };
        assert!(agrees, "{announced} points were announced, of {points}: {lines:#?}");
    }
}
