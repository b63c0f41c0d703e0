//! Finds what happened by comparing two views, so that playing, resuming and watching share a path.

use tictactoe_protocol::rules::{Board, Ending, Match, Phase, RoundResult, Seat};

use super::{Notice, Players};
use crate::solver::TurningPoint;

pub(super) fn tell(before: Option<&Match>, now: &Match, players: &Players) -> Vec<Notice> {
    let mut story = Vec::new();
    let known = before.filter(|before| {
        before.round() == now.round() && now.board().moves().starts_with(before.board().moves())
    });
    let mut board = known.map_or(Board::EMPTY, Match::board);
    if known.is_none() {
        story.push(Notice::RoundStarted(*now, board));
    }
    for &square in &now.board().moves()[board.moves().len()..] {
        if let (Some(mark), Ok(next)) = (board.to_move(), board.play(square)) {
            board = next;
            story.push(Notice::Played(now.seat_of(mark), square, board));
        }
    }
    if let Some(result) = now.result()
        && known.is_none_or(|before| before.result().is_none())
    {
        let point = TurningPoint::of(now.board());
        story.push(Notice::RoundEnded(result, now.ending()));
        story.extend(point.map(|point| Notice::TurningPoint(now.seat_of(point.loser), point)));
        story.push(Notice::Score(now.score()));
    }
    if known.is_none_or(|before| before.phase() != now.phase()) {
        story.extend(phase(now, players));
    }
    story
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
        (Phase::Asking { .. }, _) => vec![],
        (Phase::Over(Ending::OutOfTime(seat)), None) => vec![Notice::OutOfTime(seat)],
        (Phase::Over(Ending::OutOfTime(_)), Some(RoundResult::WonByForfeit(_))) => vec![],
        (Phase::Over(ending), _) => Seat::ALL
            .into_iter()
            .filter(|&seat| ending.seat().is_none_or(|cause| cause == seat))
            .filter_map(|seat| match ending {
                _ if elsewhere(&seat) => Some(Notice::Left(seat)),
                Ending::Left(_) => None,
                _ => Some(Notice::NoAnswer),
            })
            .collect(),
    }
}
