//! Each connection keeps to the protocol.

use crate::{report::Report, tap::Connection};

pub(super) fn check(traffic: &[Connection], report: &Report) {
    for connection in traffic {
        every_request_is_answered(connection, traffic, report);
        assert!(connection.seatings().count() <= 1, "one connection had two seats");
    }
}

fn every_request_is_answered(connection: &Connection, traffic: &[Connection], report: &Report) {
    let asked_at = |connection: &Connection| connection.from_client.first().map(|(at, _)| *at);
    // A client has one connection at a time, so it has given up on this one if it has asked again.
    let replaces_it = |other: &Connection| {
        let has_come_since = asked_at(connection)
            .zip(asked_at(other))
            .is_some_and(|(asked, again)| (asked..=connection.closed_at).contains(&again));
        other.run == connection.run && has_come_since && !std::ptr::eq(other, connection)
    };
    let was_cut_short = traffic.iter().any(replaces_it)
        || connection.client_closed_first
        || report.stops.iter().any(|stop| stop.at == connection.closed_at);
    let is_unanswered = !connection.from_client.is_empty() && connection.from_server.is_empty();
    assert!(was_cut_short || !is_unanswered, "the server closed without a word: {connection:?}");
}
