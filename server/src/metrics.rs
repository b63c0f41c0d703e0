//! What the server counts for its operator. Nothing is kept unless the program has installed a
//! recorder, and no metric holds a name, a code or an address.

use std::time::Duration;

use metrics::{
    Gauge, counter, describe_counter, describe_gauge, describe_histogram, gauge, histogram,
};

const PLAYERS: &str = "tictactoe_players";
const WAITING: &str = "tictactoe_waiting_players";
const MATCHES: &str = "tictactoe_matches";
const SSH_SESSIONS: &str = "tictactoe_ssh_sessions";
const ROUNDS: &str = "tictactoe_rounds_total";
const REFUSALS: &str = "tictactoe_refusals_total";
const SAVE_TIME: &str = "tictactoe_save_duration_seconds";

/// Tells the installed recorder of the [`metrics`] crate about the server's metrics, and starts
/// them at zero. Call it before the server runs.
pub fn describe_metrics() {
    describe_gauge!(PLAYERS, "Players who wait or have a seat.");
    describe_gauge!(WAITING, "Players who wait for an opponent.");
    describe_gauge!(MATCHES, "Matches in progress.");
    describe_gauge!(SSH_SESSIONS, "Open SSH sessions.");
    describe_counter!(ROUNDS, "Rounds that have ended and counted.");
    describe_counter!(REFUSALS, "Connections that were turned away.");
    describe_histogram!(SAVE_TIME, "How long each successful write to the store took.");
    set_headcount(0, 0, 0);
    count_rounds(0);
    gauge!(SSH_SESSIONS).set(0);
}

pub(crate) fn set_headcount(players: u32, waiting: u32, matches: u32) {
    gauge!(PLAYERS).set(players);
    gauge!(WAITING).set(waiting);
    gauge!(MATCHES).set(matches);
}

pub(crate) fn count_rounds(rounds: u64) {
    counter!(ROUNDS).increment(rounds);
}

/// Each `reason` is kept for ever, so it must come from a fixed set.
pub(crate) fn count_refusal(reason: &str) {
    counter!(REFUSALS, "reason" => reason.to_owned()).increment(1);
}

pub(crate) fn record_save(time: Duration) {
    histogram!(SAVE_TIME).record(time);
}

/// Counts an SSH session until it is dropped.
pub(crate) struct OpenSession(Gauge);

impl OpenSession {
    pub(crate) fn count() -> Self {
        let sessions = gauge!(SSH_SESSIONS);
        sessions.increment(1);
        Self(sessions)
    }
}

impl Drop for OpenSession {
    fn drop(&mut self) {
        self.0.decrement(1);
    }
}
