//! A player's own record has each round that they played once, and is what `All time` shows them.

use tictactoe_protocol::rules::{BySeat, Score, Seat};

use super::store;
use crate::{history::History, keys, report::Report, transcript::Transcript};

pub(super) fn check(transcripts: &[Transcript], matches: &[History], report: &Report) {
    for transcript in transcripts {
        let player = transcript.run.player;
        for opponent in 0..keys::PLAYERS.len() {
            let recorded = transcript.record_against(opponent);
            let shared = matches.iter().filter(|history| {
                opponent != player && seat_against(history, player, opponent).is_some()
            });
            let (told, untold) = store::total(player, shared, report);
            assert!(
                recorded.saturating_sub(told).rounds() <= untold,
                "a record has too much: P{player} has {recorded:?} against P{opponent}"
            );
        }
        let earlier = transcripts.iter().find(|earlier| {
            earlier.run.player == player && transcript.run.is_second && !earlier.run.is_second
        });
        the_last_match_is_recorded(transcript, earlier, matches);
    }
}

/// `earlier` is the same player's run before this one.
fn the_last_match_is_recorded(
    transcript: &Transcript,
    earlier: Option<&Transcript>,
    matches: &[History],
) {
    let Some(final_score) = transcript.final_score else { return };
    let Some(history) = last_match(transcript, matches) else { return };
    let player = transcript.run.player;
    let Some(opponent) = history.players.0.into_iter().find(|&seated| seated != player) else {
        return;
    };
    let seat = seat_against(history, player, opponent).unwrap();
    let own = |score: Score| Score {
        wins: BySeat([score.wins[seat], score.wins[seat.other()]]),
        ..score
    };
    let recorded = transcript.record_against(opponent);

    // A first meeting starts from the server's count. The last visit's may not have arrived, and a
    // restart can have changed the number, so the lowest is what is owed.
    let visits = history.visits.iter().filter(|visit| visit.connection.run == transcript.run);
    let rivalries = visits.map(|visit| visit.info.rivalry.unwrap_or_default());
    let rivalry = rivalries.min_by_key(|rivalry| rivalry.rounds()).unwrap();
    let mut owed = vec![own(rivalry.saturating_add(final_score))];
    if let Some(earlier) = earlier {
        let is_taken_back = history.visits.iter().any(|visit| visit.connection.run == earlier.run);
        let new = if is_taken_back { Score::default() } else { own(final_score) };
        owed.push(earlier.record_against(opponent).saturating_add(new));
    }
    for least in owed {
        assert!(
            least.saturating_sub(recorded).rounds() == 0,
            "a record lacks rounds: P{player} has {recorded:?} against P{opponent}, not {least:?}"
        );
    }

    if let Some(shown) = transcript.all_time {
        assert_eq!(own(shown), recorded, "P{player}'s all-time score is not their record");
    }
}

fn last_match<'a>(transcript: &Transcript, matches: &'a [History]) -> Option<&'a History<'a>> {
    let last_seated = |history: &History| {
        let own = history.visits.iter().filter(|visit| visit.connection.run == transcript.run);
        own.map(|visit| visit.seated_at).max()
    };
    let visited = matches.iter().filter(|history| last_seated(history).is_some());
    visited.max_by_key(|history| last_seated(history))
}

fn seat_against(history: &History, player: usize, opponent: usize) -> Option<Seat> {
    let players = history.players;
    Seat::ALL.into_iter().find(|&seat| players[seat] == player && players[seat.other()] == opponent)
}
