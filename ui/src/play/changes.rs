//! Finds what happened by comparing two views, so that playing, resuming and watching share a path.

use tictactoe_protocol::{
    rules::{Board, Ending, Match, Phase, RoundResult, Score, Seat},
    wire::View,
};

use super::{Notice, Players};
use crate::solver::TurningPoint;

pub(super) fn between(before: Option<&View>, now: &View, players: &Players) -> Vec<Notice> {
    let mut notices = Vec::new();
    let mut absences = Vec::new();
    // Nobody is shown as away once the match is over, which does not mean that anyone came back.
    if now.game.ending().is_none() {
        for seat in Seat::ALL {
            let was_away = before.is_some_and(|before| before.away[seat]);
            if was_away && !now.away[seat] {
                notices.push(Notice::Back(seat));
            } else if !was_away && now.away[seat] {
                absences.push(Notice::Away(seat));
                absences.push(Notice::SeatHeld(seat, now.grace_ms[seat].div_ceil(1000)));
            }
        }
    }
    notices.extend(play(before.map(|before| &before.game), &now.game, players));
    if notices.iter().any(|notice| matches!(notice, Notice::Score(_))) {
        let was_unsaved = before.is_some_and(|before| before.unsaved);
        if now.unsaved {
            notices.push(Notice::Unsaved);
        } else if was_unsaved {
            notices.push(Notice::SavingAgain);
        }
    }
    notices.extend(absences);
    if now.held && before.is_none_or(|before| !before.held) {
        notices.extend(now.game.to_move().map(Notice::MoveHeld));
    }
    notices
}

/// Whether `now` can be the next view after `before`, with no view missed in between.
pub(super) fn follows(before: &Match, now: &Match) -> bool {
    let old = before.score();
    let new = now.score();
    let keeps_score =
        old.draws <= new.draws && Seat::ALL.iter().all(|&seat| old.wins[seat] <= new.wins[seat]);
    keeps_score && (is_same_round(before, now) || now.round() - 1 == before.round())
}

/// What an undo has done, if `now` is an earlier position of the round in `before`.
pub(super) fn taken_back(before: &Match, now: &Match) -> Option<Vec<Notice>> {
    let old = before.board();
    let new = now.board();
    let gone = old
        .moves()
        .strip_prefix(new.moves())
        .filter(|gone| !gone.is_empty() && before.round() == now.round())?;
    let notices = gone.iter().rev().filter_map(|&square| {
        Some(Notice::TakenBack(before.seat_of(old.mark_at(square)?), square))
    });
    Some(notices.chain([Notice::Position(new)]).collect())
}

fn is_same_round(before: &Match, now: &Match) -> bool {
    before.round() == now.round() && now.board().moves().starts_with(before.board().moves())
}

fn play(before: Option<&Match>, now: &Match, players: &Players) -> Vec<Notice> {
    let mut notices = Vec::new();
    let known = before.filter(|before| is_same_round(before, now));
    let comes_in_late = before.is_none() && players.here.0 == [false; 2];
    let mut board = match known {
        Some(known) => known.board(),
        // A watcher is shown the board as it stands, without the moves that led to it.
        None if comes_in_late => now.board(),
        None => Board::EMPTY,
    };
    if known.is_none() {
        notices.extend(before.into_iter().flat_map(|before| missed_rounds(before, now)));
        notices.push(Notice::RoundStarted(*now, board));
    }
    for &square in &now.board().moves()[board.moves().len()..] {
        if let (Some(mark), Ok(next)) = (board.to_move(), board.play(square)) {
            board = next;
            notices.push(Notice::Played(now.seat_of(mark), square, board));
        }
    }
    if let Some(result) = now.result()
        && known.is_none_or(|before| before.result().is_none())
    {
        let point = TurningPoint::of(now.board());
        notices.push(Notice::RoundEnded(result, now.ending()));
        notices.extend(point.map(|point| Notice::TurningPoint(now.seat_of(point.loser), point)));
        notices.push(Notice::Score(now.score()));
        notices.extend(players.all_time(now.score()).map(Notice::AllTime));
    }
    if known.is_none_or(|before| before.phase() != now.phase()) {
        notices.extend(phase(now, players));
    }
    notices
}

/// Rounds that ended while the link was down. Their boards are unknown, but the score tells who won.
fn missed_rounds(before: &Match, now: &Match) -> Vec<Notice> {
    let old = before.score();
    let mut new = now.score();
    match now.result().map(RoundResult::winner) {
        Some(Some(seat)) => new.wins[seat] -= 1,
        Some(None) => new.draws -= 1,
        None => {}
    }
    let mut notices =
        Vec::from_iter((now.round() <= before.round()).then_some(Notice::RoundVoided));
    if new.rounds() < old.rounds() {
        notices.push(Notice::ResultsLost(old.rounds() - new.rounds()));
    }
    if new.rounds() == old.rounds() + 1 {
        notices.push(Notice::RoundEnded(one_round_between(old, new), None));
    }
    notices.extend((new != old).then_some(Notice::Score(new)));
    notices
}

fn one_round_between(old: Score, new: Score) -> RoundResult {
    let winner = Seat::ALL.into_iter().find(|&seat| new.wins[seat] > old.wins[seat]);
    winner.map_or(RoundResult::Draw, RoundResult::Won)
}

fn phase(game: &Match, players: &Players) -> Vec<Notice> {
    let elsewhere = |seat: &Seat| !players.here[*seat];
    match (game.phase(), game.result()) {
        (Phase::Playing, _) => vec![],
        (Phase::Asking { ready: Some(seat) }, _) if elsewhere(&seat) => {
            vec![Notice::WantsRematch(seat)]
        }
        (Phase::Asking { ready: Some(seat) }, _) if elsewhere(&seat.other()) => {
            vec![Notice::Undecided(seat.other())]
        }
        (Phase::Asking { .. } | Phase::Over(Ending::Completed), _) => vec![],
        (Phase::Over(Ending::OutOfTime(seat)), None) => vec![Notice::OutOfTime(seat)],
        (Phase::Over(Ending::OutOfTime(_)), Some(RoundResult::WonByForfeit(_))) => vec![],
        (Phase::Over(ending), _) => Seat::ALL
            .into_iter()
            .filter(|&seat| ending.seat().is_none_or(|cause| cause == seat))
            .filter_map(|seat| {
                if elsewhere(&seat) {
                    return Some(Notice::Left(seat));
                }
                let has_timed_out = !matches!(ending, Ending::Left(_)) && game.result().is_some();
                has_timed_out.then_some(Notice::NoAnswer)
            })
            .collect(),
    }
}
