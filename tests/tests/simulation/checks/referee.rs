//! A match goes forward, and no one loses it, or their seat, but by their own doing.

use std::collections::BTreeMap;

use tictactoe_protocol::{
    rules::{Ending, Match, Score, Seat},
    wire::{ClientMessage, FromClient, Rejection, ServerMessage},
};
use tokio::time::Instant;

use crate::{
    history::{History, progress},
    report::Report,
    tap::Connection,
};

pub(super) fn check(history: &History, traffic: &[Connection], report: &Report) {
    nothing_is_taken_back(history, report);
    // A crash can fall between saving a result and telling it.
    if !report.has_crashed() {
        every_round_counts_once(history);
    }
    results_wait_for_both_players(history, traffic, report);
    the_ending_was_earned(history, traffic);
    seats_are_kept(history, traffic, report);
}

/// A crash may take back moves, but no result.
fn nothing_is_taken_back(history: &History, report: &Report) {
    for [(then, before), (now, after)] in history.states.array_windows() {
        let lost = before.score().saturating_sub(after.score());
        assert_eq!(lost.rounds(), 0, "a result was taken back");
        let has_crashed = report.stops_in(*then..*now).any(|stop| stop.is_crash);
        assert!(has_crashed || progress(before) <= progress(after), "a move was taken back");
    }
}

fn every_round_counts_once(history: &History) {
    let (mut results, mut score) = (BTreeMap::new(), Score::default());
    for state in history.games() {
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
        assert!(state.ending().is_none() || history.last() == Some(state), "the endings differ");
    }
}

/// After a restart, no round is counted until both players have been back.
fn results_wait_for_both_players(history: &History, traffic: &[Connection], report: &Report) {
    for [(then, before), (now, after)] in history.states.array_windows() {
        let Some(stop) = report.stops_in(history.began_at()..*now).last() else { continue };
        let is_back = |&player: &usize| {
            let mut own = traffic.iter().filter(|own| own.run.player == player);
            own.any(|own| {
                own.from_client.first().is_some_and(|(at, _)| (stop.at..=*now).contains(at))
            })
        };
        if stop.at < *then && before.score() != after.score() {
            assert!(history.players.0.iter().all(is_back), "a round counted without a player");
        }
    }
}

fn the_ending_was_earned(history: &History, traffic: &[Connection]) {
    let Some((at, last)) = history.end() else { return };
    let is_late = |seat| had_a_whole_turn(history, seat, last, at);
    let is_gone = |seat| has_given_up(history, traffic, seat, at);
    match last.ending() {
        Some(Ending::OutOfTime(seat)) => assert!(is_late(seat), "time was called too soon"),
        Some(Ending::Left(seat)) => assert!(is_gone(seat), "a player who stayed has left"),
        _ => assert!(
            Seat::ALL.into_iter().any(is_late) || Seat::ALL.into_iter().all(is_gone),
            "a match was abandoned too soon"
        ),
    }
}

/// Whoever returns in time gets their seat, or else the result of the match.
fn seats_are_kept(history: &History, traffic: &[Connection], report: &Report) {
    for visit in &history.visits {
        let (seat, run) = (visit.info.seat.unwrap(), visit.connection.run);
        let answers =
            traffic.iter().filter(|own| own.run == run).flat_map(|own| own.from_server.first());
        for (at, answer) in answers.filter(|(at, _)| *at > visit.seated_at) {
            // A dead client's last request can arrive after the next run has taken its seat.
            let is_replaced = history.visits.iter().any(|later| {
                later.info.seat == Some(seat)
                    && later.connection.run != run
                    && later.seated_at <= *at
            });
            // Only live matches are stored, and a crash or `forget` can lose even those.
            let has_stopped = report.stops_in(visit.seated_at..*at).next().is_some();
            if *answer == ServerMessage::Rejected(Rejection::SeatGone)
                && !is_replaced
                && !has_stopped
            {
                assert!(has_given_up(history, traffic, seat, *at), "a seat was not kept");
            }
        }
    }
}

/// Whether `seat` was connected for a whole turn while the board stood as in `last`.
fn had_a_whole_turn(history: &History, seat: Seat, last: Match, at: Instant) -> bool {
    let is_same = |state: &Match| (state.round(), state.board()) == (last.round(), last.board());
    let (asked_at, _) = history.states.iter().find(|(_, state)| is_same(state)).unwrap();
    let turn = history.visits[0].info.terms.turn();
    !turn.is_zero() && history.time_connected(seat, *asked_at..at) >= turn
}

/// Whether `seat` had said Leave by then, or had been away for all of that round's grace.
fn has_given_up(history: &History, traffic: &[Connection], seat: Seat, at: Instant) -> bool {
    let has_left = traffic
        .iter()
        .filter(|own| {
            own.run.player == history.players[seat] && own.closed_at >= history.began_at()
        })
        .flat_map(|own| &own.from_client)
        .any(|(said_at, message)| {
            *said_at <= at && *message == FromClient::Message(ClientMessage::Leave)
        });

    let mut so_far = history.states.iter().rev().skip_while(|(told_at, _)| *told_at > at);
    let round = so_far.next().map(|(_, state)| state.round());
    let round_before = so_far.find(|(_, state)| Some(state.round()) != round);
    let since = round_before.map_or(history.began_at(), |&(told_at, _)| told_at);
    // Once the match is over, a connection does not stop the grace.
    let until = history.end().map_or(at, |(ended_at, _)| ended_at.min(at));
    let away = (at - since).saturating_sub(history.time_connected(seat, since..until));
    has_left || away >= history.visits[0].info.terms.grace()
}
