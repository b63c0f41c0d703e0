//! What must hold at the end of every run.

use std::{collections::BTreeMap, ops::Range};

use tictactoe_protocol::{
    rules::{Ending, Match, Score},
    text::RoomCode,
    wire::{ClientMessage, MatchInfo, ServerMessage, Wish},
};
use tokio::time::Instant;

use crate::{
    network::Faults,
    operator::Report,
    tap::Connection,
    transcript::{Run, Transcript},
};

/// Every state that the server sent, by match id.
type History = BTreeMap<u64, Vec<Match>>;

pub(crate) fn check(
    transcripts: &[Transcript],
    traffic: &[Connection],
    report: &Report,
    faults: Faults,
) {
    let mut history = History::new();
    for connection in traffic {
        every_request_is_answered(connection, traffic, report);
        assert!(connection.seatings().count() <= 1, "one connection had two seats");
        let is_known = |(_, message): &(_, ServerMessage)| {
            message.for_version(connection.run.version) == Some(message)
        };
        assert!(connection.from_server.iter().all(is_known), "an old client got a new message");
        if let Some((_, info)) = connection.seatings().next() {
            history.entry(info.id).or_default().extend(connection.states().map(|(_, state)| state));
        }
    }
    for states in history.values_mut() {
        states
            .sort_by_key(|state| (state.score().rounds(), state.round(), state.ending().is_some()));
        // A crash can fall between saving a result and telling it.
        if report.crashes == 0 {
            every_round_counts_once(states);
        }
    }
    the_store_has_what_was_told(&history, report);
    no_two_wait_for_each_other(traffic);
    for transcript in transcripts {
        if faults == Faults::Mild && transcript.run.is_second {
            the_seat_was_given_back(transcript.run, traffic);
        }
        if transcript.positions.is_empty() {
            continue;
        }
        let (_, info) = last_seating(transcript.run, traffic).unwrap();
        let states = &history[&info.id];
        the_player_saw_the_servers_match(transcript, states, report);
        if faults == Faults::Mild && !transcript.was_killed {
            no_fault_cost_anything(transcript, info.seat.map(Ending::Left), states, report);
        }
    }
}

fn no_two_wait_for_each_other(traffic: &[Connection]) {
    let waits: Vec<_> = traffic.iter().filter_map(wait_for_anyone).collect();
    for (index, (room, wait)) in waits.iter().enumerate() {
        for (other_room, other) in &waits[..index] {
            let overlap = wait.start.max(other.start)..wait.end.min(other.end);
            assert!(room != other_room || overlap.is_empty(), "two players waited for each other");
        }
    }
}

/// Where and when this connection had an open seat, if it would have taken any other.
fn wait_for_anyone(connection: &Connection) -> Option<(&Option<RoomCode>, Range<Instant>)> {
    use ServerMessage::{Probe, Seated, Waiting};

    let (ClientMessage::Join { room, .. } | ClientMessage::Seek { room, wish: Wish::Anyone, .. }) =
        &connection.from_client.first()?.1
    else {
        return None;
    };
    let mut told = connection.from_server.iter();
    let (began, _) = told.find(|(_, message)| matches!(message, Waiting(_)))?;
    let paired = told.find(|(_, message)| matches!(message, Probe | Seated(_)));
    Some((room, *began..paired.map_or(connection.closed_at, |(at, _)| *at)))
}

fn last_seating(run: Run, traffic: &[Connection]) -> Option<(Instant, &MatchInfo)> {
    let own = traffic.iter().filter(|connection| connection.run == run);
    own.flat_map(Connection::seatings).max_by_key(|(at, _)| *at)
}

/// A client that is run again with the same command gets its seat, unless that match has ended.
fn the_seat_was_given_back(run: Run, traffic: &[Connection]) {
    let Some((seated_at, before)) = last_seating(Run { is_second: false, ..run }, traffic) else {
        return;
    };
    for connection in traffic.iter().filter(|connection| connection.run == run) {
        let (Some((asked_at, ClientMessage::Seek { wish, .. })), Some((answered_at, answer))) =
            (connection.from_client.first(), connection.from_server.first())
        else {
            continue;
        };
        if *asked_at <= seated_at || matches!(wish, Wish::Seat(id) if *id != before.id) {
            continue;
        }
        let of_that_match =
            traffic.iter().filter(|other| other.seatings().any(|(_, info)| info.id == before.id));
        let has_ended = of_that_match
            .flat_map(Connection::states)
            .any(|(at, state)| at <= *answered_at && state.ending().is_some());
        let is_back = matches!(answer, ServerMessage::Seated(info) if (info.id, info.seat) == (before.id, before.seat));
        return assert!(is_back || has_ended, "a seat was not given back: {connection:?}");
    }
}

fn every_request_is_answered(connection: &Connection, traffic: &[Connection], report: &Report) {
    let replaces_it = |other: &Connection| {
        let has_come = other.from_client.first().is_some_and(|(at, _)| *at == connection.closed_at);
        other.run == connection.run && has_come && !std::ptr::eq(other, connection)
    };
    let was_cut_short = traffic.iter().any(replaces_it)
        || connection.client_closed_first
        || report.stops.contains(&connection.closed_at);
    let is_unanswered = !connection.from_client.is_empty() && connection.from_server.is_empty();
    assert!(was_cut_short || !is_unanswered, "the server closed without a word: {connection:?}");
}

fn every_round_counts_once(states: &[Match]) {
    let (mut results, mut score) = (BTreeMap::new(), Score::default());
    for state in states {
        if let Some(result) = state.result() {
            match (results.insert(state.round(), (result, state.board())), result.winner()) {
                (Some(earlier), _) => {
                    assert_eq!(earlier, (result, state.board()), "a round has two results")
                }
                (None, Some(seat)) => score.wins[seat] += 1,
                (None, None) => score.draws += 1,
            }
        }
        assert_eq!(state.score(), score);
        assert!(state.ending().is_none() || states.last() == Some(state), "the endings differ");
    }
}

fn the_store_has_what_was_told(history: &History, report: &Report) {
    let last_states = || history.values().filter_map(|states| states.last());
    let told = last_states().map(Match::score).fold(Score::default(), Score::saturating_add);
    let (wins, draws, losses) = report.totals;
    assert_eq!(wins, losses);
    let untold =
        (wins + draws / 2).checked_sub(told.rounds()).expect("a result is missing from the store");
    // A match's last result goes untold if no one was connected for it, and no one came back.
    let unseen_ends = last_states().filter(|state| state.ending().is_none()).count();
    assert!(untold as usize <= report.crashes + unseen_ends, "the store has too many results");
    assert!(draws / 2 >= told.draws.into(), "a draw was stored as a win");
}

fn the_player_saw_the_servers_match(transcript: &Transcript, states: &[Match], report: &Report) {
    for (round, board) in &transcript.positions {
        let leads_on = |state: &Match| {
            state.round() == *round && state.board().moves().starts_with(board.moves())
        };
        assert!(states.iter().any(leads_on), "a player saw a board that the server never had");
    }
    if transcript.was_killed {
        return;
    }
    let final_score = transcript.final_score.expect("no final score");
    assert!(states.iter().any(|state| state.score() == final_score));
    if !transcript.left && transcript.error.is_empty() {
        let is_what_they_saw = |state: &Match| {
            (state.score(), Some(&(state.round(), state.board())))
                == (final_score, transcript.positions.last())
        };
        let mut endings = states.iter().filter(|state| state.ending().is_some());
        assert!(
            endings.any(is_what_they_saw),
            "a client ended without its match, after {} crashes",
            report.crashes
        );
    }
}

fn no_fault_cost_anything(
    transcript: &Transcript,
    own_leaving: Option<Ending>,
    states: &[Match],
    report: &Report,
) {
    let Transcript { error, faults, left, .. } = transcript;
    assert!(
        transcript.count("Reconnecting.") <= faults + report.restarts,
        "a sound connection was dropped"
    );
    // A match that is over is not stored, so a restart can keep its end from a player who is away.
    let missed_the_end = report.restarts > 0 && error.contains("he seat is gone");
    assert!(error.is_empty() || missed_the_end, "a mild fault ended in {error}");
    let ending = states.last().and_then(Match::ending);
    assert!(ending.is_some() || !missed_the_end, "a restart lost a live match");
    assert!(*left || ending != own_leaving, "a player lost their seat");
}
