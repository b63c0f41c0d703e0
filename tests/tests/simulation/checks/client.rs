//! A player is shown the match that the server has, and mild faults cost them nothing.

use tictactoe_protocol::rules::{Ending, Match};

use crate::{history::History, network::Faults, report::Report, transcript::Transcript};

pub(super) fn check(transcript: &Transcript, matches: &[History], report: &Report, faults: Faults) {
    if transcript.positions.is_empty() {
        return;
    }
    let visits =
        matches.iter().flat_map(|history| history.visits.iter().map(move |visit| (history, visit)));
    let (history, visit) = visits
        .filter(|(_, visit)| visit.connection.run == transcript.run)
        .max_by_key(|(_, visit)| visit.seated_at)
        .unwrap();
    the_player_saw_the_servers_match(transcript, history);
    if faults == Faults::Mild && !transcript.was_killed {
        no_fault_cost_anything(transcript, visit.info.seat.map(Ending::Left), history, report);
    }
}

fn the_player_saw_the_servers_match(transcript: &Transcript, history: &History) {
    for (round, board) in &transcript.positions {
        let leads_on = |state: Match| {
            state.round() == *round && state.board().moves().starts_with(board.moves())
        };
        assert!(history.games().any(leads_on), "a player saw a board that the server never had");
    }
    if transcript.was_killed {
        return;
    }
    let final_score = transcript.final_score.expect("no final score");
    assert!(history.games().any(|state| state.score() == final_score));
    if !transcript.left && transcript.error.is_empty() {
        let is_what_they_saw = |state: Match| {
            (state.score(), Some(&(state.round(), state.board())))
                == (final_score, transcript.positions.last())
        };
        let mut endings = history.games().filter(|state| state.ending().is_some());
        assert!(endings.any(is_what_they_saw), "a client ended without its match");
    }
}

fn no_fault_cost_anything(
    transcript: &Transcript,
    own_leaving: Option<Ending>,
    history: &History,
    report: &Report,
) {
    let (Transcript { error, faults, left, .. }, restarts) = (transcript, report.stops.len());
    assert!(
        transcript.count("Reconnecting.") <= faults + restarts,
        "a sound connection was dropped"
    );
    // A match that is over is not stored, so a restart can keep its end from a player who is away.
    let missed_the_end = restarts > 0 && error.contains("he seat is gone");
    assert!(error.is_empty() || missed_the_end, "a mild fault ended in {error}");
    let ending = history.last().and_then(|last| last.ending());
    assert!(ending.is_some() || !missed_the_end, "a restart lost a live match");
    assert!(*left || ending != own_leaving, "a player lost their seat");
}
