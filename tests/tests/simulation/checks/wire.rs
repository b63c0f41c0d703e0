//! Each connection keeps to the protocol. The server's bytes are read here as docs/protocol.md
//! describes them, without the product's codec.

use tictactoe_protocol::wire::{FromClient, Opening, SILENCE_LIMIT};

use crate::{
    report::Report,
    tap::{Connection, Stall},
};

const WAITING: u8 = 0;
const SEATED: u8 = 1;
const VIEW: u8 = 2;
const REFUSED: u8 = 3;
const REJECTED: u8 = 4;
const PONG: u8 = 5;
const STANDING: u8 = 6;
const END_OF_SCORES: u8 = 7;
const PROBE: u8 = 8;
const OPPONENT: u8 = 9;
const SAID: u8 = 10;
const UNHEARD: u8 = 11;
const OWN_SEAT: u8 = 12;
const OPEN_SEAT: u8 = 13;
const LIVE_MATCH: u8 = 14;
const STATUS: u8 = 15;

/// How far a connection has come, which decides what the server may send next.
#[derive(Clone, Copy, Debug)]
enum Stage {
    Unopened,
    Seeking,
    Waiting,
    Seated,
    Playing,
    AskingToWatch,
    Watching,
    ReadingScores,
    InLobby,
    Closed,
}

impl Stage {
    fn first(connection: &Connection) -> Self {
        let Some((_, FromClient::Opening(opening))) = connection.from_client.first() else {
            return Self::Unopened;
        };
        match opening {
            Opening::Seek { .. } | Opening::Resume(_) => Self::Seeking,
            Opening::Watch { .. } => Self::AskingToWatch,
            Opening::Scores { .. } => Self::ReadingScores,
            Opening::Lobby { .. } => Self::InLobby,
        }
    }

    /// Returns `None` if a message with this tag is out of place.
    fn after(self, tag: u8) -> Option<Self> {
        Some(match (self, tag) {
            (Self::Closed, _) => return None,
            (_, REJECTED) | (Self::ReadingScores, END_OF_SCORES) => Self::Closed,
            (Self::Seeking | Self::Waiting, WAITING) => Self::Waiting,
            (Self::Seeking | Self::Waiting, SEATED) => Self::Seated,
            (Self::Seated, OPPONENT) => Self::Playing,
            (Self::AskingToWatch, SEATED) => Self::Watching,
            (Self::Waiting, STATUS | PROBE | PONG | REFUSED)
            | (Self::Playing, VIEW | PROBE | SAID | UNHEARD | PONG | REFUSED)
            | (Self::Watching, VIEW | SAID | PONG | REFUSED)
            | (Self::ReadingScores, STANDING)
            | (Self::InLobby, OWN_SEAT | OPEN_SEAT | LIVE_MATCH | STANDING | STATUS)
            | (Self::InLobby, PONG | REFUSED) => self,
            _ => return None,
        })
    }
}

pub(super) fn check(traffic: &[Connection], stalls: &[Stall], report: &Report) {
    for connection in traffic {
        silence_is_noticed(connection, stalls);
        every_request_is_answered(connection, traffic, report);
        messages_come_in_order(connection);
    }
}

fn messages_come_in_order(connection: &Connection) {
    if connection.bytes_from_server.is_empty() {
        return;
    }
    let frames = connection.bytes_from_server.strip_prefix(b"TICTACTOE\n\x00\x02");
    let mut frames = frames.expect("the server's preamble is wrong");
    let mut stage = Stage::first(connection);
    // A crash can cut the last frame short.
    while let Some((length, rest)) = frames.split_first_chunk()
        && let Some((frame, rest)) = rest.split_at_checked(u16::from_be_bytes(*length).into())
    {
        assert!((1..=2048).contains(&frame.len()), "a frame has {} bytes", frame.len());
        let Some(next) = stage.after(frame[0]) else {
            panic!("message {} is out of place at {stage:?}: {connection:?}", frame[0]);
        };
        stage = next;
        frames = rest;
    }
}

/// A player whose link is dead is away, even if their ui is not at the far end of that link.
fn silence_is_noticed(connection: &Connection, stalls: &[Stall]) {
    let Some((seated_at, _)) = connection.seatings().next() else { return };
    for (_, stall) in stalls.iter().filter(|(run, _)| *run == connection.run) {
        let silence = connection
            .closed_at
            .min(stall.end)
            .saturating_duration_since(seated_at.max(stall.start));
        assert!(silence.as_secs() <= SILENCE_LIMIT.as_secs(), "a silent link kept its seat");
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
