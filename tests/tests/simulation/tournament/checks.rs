//! What must hold of a tournament, by the wire, the entrants' lines and the organiser's overviews.

use std::{collections::BTreeMap, ops::Bound, time::Duration};

use tictactoe_protocol::{
    rules::{Ending, RoundResult, Seat},
    tournament::{EntrantId, Listed, Overview, Pairing, Stage},
    wire::{ClientMessage, FromClient},
};
use tokio::time::Instant;

use super::{
    Outcome, Removal, Sitting,
    told::{Told, is_repeat, last_of, matches},
};
use crate::tap::Connection;

/// More than the rest after a match, and the time that a claim can take.
const LONGEST_WAIT: Duration = Duration::from_secs(10);
const REPEAT_WAIT: Duration = Duration::from_secs(90);

pub(super) fn check(outcome: &Outcome, connections: &[Connection]) {
    let sittings = &outcome.sittings;
    assert_eq!(
        last(&sittings[sittings.len() - 1]).stage,
        Stage::Over,
        "the organiser has no final standings"
    );
    // A sitting that is not over has crashed, and its matches count in the next one too.
    let mut all = Vec::new();
    let mut first_to_count = 0;
    for (index, sitting) in sittings.iter().enumerate() {
        let until =
            sittings.get(index + 1).map_or(Bound::Unbounded, |next| Bound::Excluded(next[0].0));
        let told = matches(connections, (Bound::Included(sitting[0].0), until));
        nobody_waits_long(sitting, &told);
        nobody_meets_again_needlessly(sitting, &told);
        nobody_is_paired_while_paused(&told, connections);
        nobody_is_paired_while_away(sitting);
        nothing_starts_after_the_end(sitting, &told);
        told.iter().for_each(|told| whoever_goes_loses_the_round(told, outcome));
        all.extend(told);
        points_are_those_told(last(sitting), &all[first_to_count..]);
        if last(sitting).stage == Stage::Over {
            first_to_count = all.len();
        }
    }
    let finals = Vec::from_iter(sittings.iter().filter_map(|sitting| {
        sitting.iter().map(|(_, overview)| overview).find(|overview| overview.stage == Stage::Over)
    }));
    if let Some(removal) = &outcome.removal {
        check_removal(removal, finals[0], outcome);
    }
    for visit in &outcome.visits {
        let is_shut_out = ["is taken", "seat"].iter().any(|words| visit.error.contains(words));
        assert!(!is_shut_out, "an entrant was not let back: {}", visit.error);
    }
    check_standings_lines(outcome, &finals);
    check_result_lines(outcome, &all);
}

fn last(sitting: &Sitting) -> &Overview {
    &sitting[sitting.len() - 1].1
}

fn name(row: &Listed) -> &str {
    row.placing.name.as_str()
}

fn points_are_those_told(last: &Overview, matches: &[Told]) {
    let told_to = |name: &str| matches.iter().map(|told| told.points_of(name)).sum::<u32>();
    for row in &last.entrants {
        assert_eq!(row.placing.points, told_to(name(row)), "the points are not those told");
        let above = last.entrants.iter().filter(|other| other.placing.points > row.placing.points);
        assert_eq!(row.placing.rank as usize, above.count() + 1, "a rank is wrong");
    }
    for player in matches.iter().flat_map(|told| &told.names.0).filter(|player| told_to(player) > 0)
    {
        let mut rows = last.entrants.iter().chain(&last.removed);
        assert!(rows.any(|row| name(row) == player), "someone with points is not listed");
    }
}

/// The round does not count if a player is removed, or if both are gone, as with failing links.
fn whoever_goes_loses_the_round(told: &Told, outcome: &Outcome) {
    if let Some(Ending::Left(seat) | Ending::OutOfTime(seat)) = told.game.ending()
        && outcome.is_calm
        && outcome.removal.as_ref().is_none_or(|removal| removal.name != told.names[seat])
    {
        let walkover = RoundResult::WonByForfeit(seat.other());
        assert_eq!(told.game.result(), Some(walkover), "whoever went did not lose the round");
    }
}

fn free(overview: &Overview) -> impl Iterator<Item = &Listed> {
    overview.entrants.iter().filter(|row| row.pairing == Pairing::Free && !row.is_away)
}

fn nobody_waits_long(sitting: &Sitting, matches: &[Told]) {
    // A wait begins again on a return. If the old link was found dead only then, no overview has
    // shown the entrant as away.
    let stay = |row: &Listed| (row.id, row.returns);
    let mut deadlines: BTreeMap<[(EntrantId, u32); 2], Instant> = BTreeMap::new();
    for (now, overview) in sitting {
        assert!(
            deadlines.values().all(|deadline| now <= deadline),
            "two free entrants were kept waiting"
        );
        let earlier =
            &matches[..matches.iter().rposition(|told| told.began <= *now).map_or(0, |at| at + 1)];
        let is_running = matches!(overview.stage, Stage::Running(_));
        let free = Vec::from_iter(free(overview).filter(|_| is_running));
        let pairs = free.iter().flat_map(|&one| free.iter().map(move |&two| [one, two]));
        let deadline = |pair: [&Listed; 2]| {
            let extra =
                if is_repeat(earlier, pair.map(name)) { REPEAT_WAIT } else { Duration::ZERO };
            let stays = pair.map(stay);
            (stays, deadlines.get(&stays).copied().unwrap_or(*now + LONGEST_WAIT + extra))
        };
        deadlines = pairs.filter(|[one, two]| one.id < two.id).map(deadline).collect();
    }
}

/// Nobody gets the same opponent twice in a row while a third entrant is playing or free, unless both
/// have waited long.
fn nobody_meets_again_needlessly(sitting: &Sitting, matches: &[Told]) {
    for (index, told) in matches.iter().enumerate() {
        let (earlier, names) = (&matches[..index], told.names.0.each_ref().map(String::as_str));
        let has_waited =
            |name| last_of(earlier, name).is_none_or(|last| last.ended + REPEAT_WAIT <= told.began);
        if !is_repeat(earlier, names) || names.into_iter().all(has_waited) {
            continue;
        }
        let has_pair = |overview: &Overview| {
            overview.entrants.iter().any(|row| row.pairing == Pairing::Paired(told.id))
        };
        let [(_, before), (_, after)] =
            sitting.array_windows().find(|[_, (_, after)]| has_pair(after)).unwrap();
        let is_active = |row: &Listed| {
            !row.is_away && row.pairing != Pairing::Paused && !names.contains(&name(row))
        };
        let was_active =
            |row: &Listed| before.entrants.iter().any(|was| was.id == row.id && is_active(was));
        let is_needless = after.entrants.iter().any(|row| is_active(row) && was_active(row));
        assert!(!is_needless, "the same two met again while a third was there");
    }
}

/// After running out of time, an entrant must say Ready, or come with a new client.
fn nobody_is_paired_while_paused(matches: &[Told], connections: &[Connection]) {
    for told in matches {
        let Some(Ending::OutOfTime(seat)) = told.game.ending() else { continue };
        let name = &told.names[seat];
        let Some(next) =
            matches.iter().find(|next| next.began > told.began && next.seat_of(name).is_some())
        else {
            continue;
        };
        let mut own = connections.iter().filter(|own| format!("P{}", own.run.player) == *name);
        let has_woken = |own: &Connection| {
            own.from_client.iter().any(|(at, said)| {
                let is_awake = match said {
                    FromClient::Message(ClientMessage::Ready) => *at >= told.ended,
                    FromClient::Message(ClientMessage::Enter { .. }) => own.run.is_second,
                    _ => false,
                };
                is_awake && *at <= next.began
            })
        };
        assert!(own.any(has_woken), "someone who has wandered off was paired");
    }
}

fn nobody_is_paired_while_away(sitting: &Sitting) {
    for [(_, before), (_, after)] in sitting.array_windows() {
        for row in after.entrants.iter().filter(|row| row.is_away) {
            let was_free_and_away =
                |was: &Listed| was.id == row.id && was.is_away && was.pairing == Pairing::Free;
            let is_paired = matches!(row.pairing, Pairing::Paired(_));
            let is_new = is_paired && before.entrants.iter().any(was_free_and_away);
            assert!(!is_new, "someone who is away was paired");
        }
    }
}

/// A match that was paired before the end may still begin.
fn nothing_starts_after_the_end(sitting: &Sitting, matches: &[Told]) {
    let is_ending = |overview: &&Overview| matches!(overview.stage, Stage::Finishing | Stage::Over);
    let overviews = || sitting.iter().map(|(_, overview)| overview);
    let tables =
        |overview: &Overview| {
            let rows = overview.entrants.iter().chain(&overview.removed);
            Vec::from_iter(rows.filter_map(|row| {
                if let Pairing::Paired(id) = row.pairing { Some(id) } else { None }
            }))
        };
    // A pairing and the end can come in one instant, and then only the end's overview is seen.
    let until_the_end =
        overviews().take_while(|overview| !is_ending(overview)).chain(overviews().find(is_ending));
    let last_paired = until_the_end.flat_map(tables).max();
    assert!(
        matches.iter().all(|told| Some(told.id) <= last_paired),
        "a match was paired after the end"
    );
}

fn check_removal(removal: &Removal, last: &Overview, outcome: &Outcome) {
    let is_in = |rows: &[Listed]| rows.iter().any(|row| name(row) == removal.name);
    if removal.is_undone {
        assert!(!is_in(&last.removed), "a restored name is not listed");
    } else {
        assert!(!is_in(&last.entrants), "a removed name is listed");
    }
    let mut visits = outcome.visits.iter().filter(|visit| visit.name == removal.name);
    let is_told = visits.any(|visit| visit.was_cut_short || visit.error.contains("removed you"));
    assert!(is_told || !outcome.is_calm, "a removal was not told");
}

fn check_standings_lines(outcome: &Outcome, finals: &[&Overview]) {
    let lines_of =
        |overview: &Overview| Vec::from_iter(overview.placings().iter().map(ToString::to_string));
    let mut told = Vec::new();
    for visit in &outcome.visits {
        assert!(
            !visit.lines.iter().any(|line| line.starts_with("Play again")),
            "a rematch was offered"
        );
        for rest in visit.lines.split(|line| line == "Tournament over.").skip(1) {
            let rows = Vec::from_iter(
                rest.iter().take_while(|line| line.starts_with(char::is_numeric)).cloned(),
            );
            assert!(
                finals.iter().any(|overview| lines_of(overview) == rows),
                "the standings differ"
            );
            told.push((visit.name.as_str(), rows));
        }
    }
    for overview in finals.iter().filter(|_| outcome.is_calm) {
        for row in overview.entrants.iter().filter(|row| !row.is_away) {
            let has_quit =
                outcome.visits.iter().any(|visit| visit.name == name(row) && visit.was_cut_short);
            assert!(
                has_quit || told.contains(&(name(row), lines_of(overview))),
                "the end was not told"
            );
        }
    }
}

fn check_result_lines(outcome: &Outcome, matches: &[Told]) {
    for player in matches.iter().flat_map(|told| Seat::ALL.map(|seat| &told.names[seat])) {
        let won = format!("{player} wins");
        let worth =
            |line: &String| 3 * u32::from(line.starts_with(&won)) + u32::from(line == "Draw.");
        let visits = outcome.visits.iter().filter(|visit| visit.name == *player);
        let each = visits.map(|visit| visit.lines.iter().map(worth).sum::<u32>());
        // A client that is killed and run again between two rounds is shown the first one's result anew.
        let announced = if outcome.is_calm { each.sum() } else { each.max().unwrap_or(0) };
        let points: u32 = matches.iter().map(|told| told.points_of(player)).sum();
        let agrees = if outcome.is_calm { announced == points } else { announced <= points };
        assert!(agrees, "{announced} points were announced to {player}, of {points}");
    }
}
