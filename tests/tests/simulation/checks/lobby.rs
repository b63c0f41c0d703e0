//! Those who should meet do, and no others.

use std::ops::Range;

use tictactoe_protocol::{
    text::RoomCode,
    wire::{FromClient, Opening, PROBE_TIME, ServerMessage, Wish},
};
use tokio::time::Instant;

use crate::{history::History, network::Faults, tap::Connection, transcript::Run};

/// Everyone else, but for the two who might wait for each other and the first sleeper.
const MOST_SLEEPERS: u32 = 2;

pub(super) fn check(traffic: &[Connection], matches: &[History], faults: Faults) {
    no_two_wait_for_each_other(traffic);
    for history in matches {
        both_asked_for_the_same_room(history);
        if faults == Faults::Mild {
            seats_are_given_back(history, traffic);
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

    let (room, _) = connection.request().filter(|&(_, wish)| wish == Wish::Anyone)?;
    let mut told = connection.from_server.iter();
    let (began, _) = told.find(|(_, message)| matches!(message, Waiting(_)))?;
    // A player who is held up behind sleepers is told to wait while they still have no open seat.
    let is_held_up =
        *began > connection.from_client.first()?.0 && *began - connection.opened_at >= PROBE_TIME;
    let began = if is_held_up { *began + MOST_SLEEPERS * PROBE_TIME } else { *began };
    let paired = told.find(|(_, message)| matches!(message, Probe | Seated(_)));
    Some((room, began..paired.map_or(connection.closed_at, |(at, _)| *at)))
}

fn both_asked_for_the_same_room(history: &History) {
    let requests = history.visits.iter().filter_map(|visit| visit.connection.request());
    let rooms: Vec<_> = requests.map(|(room, _)| room).collect();
    assert!(rooms.iter().all(|room| *room == rooms[0]), "players of different rooms met");
}

/// A client that is run again with the same command gets its seat, unless that match has ended.
fn seats_are_given_back(history: &History, traffic: &[Connection]) {
    for visit in history.visits.iter().filter(|visit| !visit.connection.run.is_second) {
        let second_run = Run { is_second: true, ..visit.connection.run };
        let first_answer = traffic.iter().find_map(|connection| {
            let (asked_at, FromClient::Opening(Opening::Seek { wish, .. })) =
                connection.from_client.first()?
            else {
                return None;
            };
            let wants_another = matches!(wish, Wish::Seat(id) if *id != visit.info.id);
            let is_due = connection.run == second_run && *asked_at > visit.seated_at;
            connection.from_server.first().filter(|_| is_due && !wants_another)
        });
        let Some((answered_at, answer)) = first_answer else { continue };
        let has_ended = history.end().is_some_and(|(at, _)| at <= *answered_at);
        let seat = (visit.info.id, visit.info.seat);
        let is_back = matches!(answer, ServerMessage::Seated(info) if (info.id, info.seat) == seat);
        assert!(is_back || has_ended, "a seat was not given back: {answer:?}");
    }
}
